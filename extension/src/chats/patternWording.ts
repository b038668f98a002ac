import { count } from '../common/text';
import type { AddedPattern } from '../protocol';

/** It never repeats the pattern, which may be a secret. */
export function describeMatches(matches: AddedPattern | undefined): string {
  if (!matches) {
    return 'The pattern was saved, but the chats could not be searched for it. Check the preview before you post.';
  }
  const { places, chats, searched } = matches;
  return places === 0
    ? `The pattern was saved, but matches nothing in the ${count(searched, 'chat')} searched. Check it, or try a shorter piece of the text.`
    : `The pattern matches ${count(places, 'place')} in ${count(chats, 'chat')}. It is redacted from now on; what was already posted or synced is unchanged.`;
}
