import { count, nameChats } from '../common/text';
import type { OpikRemoval, OpikSettings, Summary, SyncPlan, SyncResult } from '../protocol';

export function destination({ project = '', url = '' }: OpikSettings): string {
  return `the project “${project}” on ${url.split('/')[2] ?? url}`;
}

export function destinations(places: readonly OpikSettings[]): string {
  return new Intl.ListFormat('en').format(places.map(destination));
}

/** What a sync would take from the quota. */
export function describeSpans({ spans, toolSpans, large }: SyncPlan): string {
  const size = `That is up to ${count(spans, 'span')}`;
  if (!large) {
    return `${size}.`;
  }
  const lean = toolSpans > 0 ? `, or ${(spans - toolSpans).toLocaleString('en-US')} without tool spans` : '';
  return `${size}${lean}. Opik Cloud’s monthly quota counts spans, and once it is spent the workspace takes no traces, production included.`;
}

export function describeRemoval({ deleted, absent, from, warnings }: OpikRemoval, chats: readonly Summary[]): string {
  const named = (ids: string[]) => nameChats(chats.filter(({ id }) => ids.includes(id)));
  const one = absent.length === 1;
  const subject = chats.length === 1 ? 'It' : named(absent);
  const sentences = [
    deleted.length > 0 && `Removed ${named(deleted)} from ${destinations(from)}.`,
    absent.length > 0 && `${subject} ${one ? 'was' : 'were'} not in Opik, and ${one ? 'is' : 'are'} now excluded.`,
    ...warnings,
  ];
  return sentences.filter(Boolean).join(' ');
}

/** What a sync did, in a sentence or three. */
export function describeSync({ project, chats, sent, updated, refused, skipped }: SyncResult): string {
  const changes = [
    sent > 0 && `${count(sent, 'turn')} sent`,
    updated > 0 && `${count(updated, 'turn')} updated`,
  ].filter(Boolean);
  const [firstRefused] = refused;
  const nothingNew = chats > 0 ? `The Opik project “${project}” is up to date.` : 'There are no chats to sync.';
  const sentences = [
    changes.length > 0
      ? `Synced to the Opik project “${project}”: ${changes.join(', ')}.`
      : !firstRefused && nothingNew,
    skipped > 0 && `Skipped ${count(skipped, 'chat')} (excluded, local-only or removed).`,
    firstRefused && `Opik refused ${count(refused.length, 'turn')}: ${firstRefused.reason}`,
  ];
  return sentences.filter(Boolean).join(' ');
}
