import { count } from '../common/text';
import type { OpikConnection, SyncResult } from '../protocol';

export function destination({ project, host }: OpikConnection): string {
  return `the project “${project}” on ${host}`;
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
