import { agentOf, originOf } from '../common/agents';
import { count, dotted } from '../common/text';
import { destinations } from '../opik/outcome';
import type { Attached, Summary, SyncStatus } from '../protocol';
import { age } from './ages';

export interface LineCounts {
  linesAdded: number;
  linesRemoved: number;
}

export function linesChanged({ linesAdded, linesRemoved }: LineCounts): string {
  const changes = [linesAdded > 0 && `+${linesAdded}`, linesRemoved > 0 && `−${linesRemoved}`].filter(Boolean);
  return changes.length > 0 ? `${changes.join(' ')} ${linesAdded + linesRemoved === 1 ? 'line' : 'lines'}` : '';
}

export function linesInWords({ linesAdded, linesRemoved }: LineCounts): string {
  const parts = [
    linesAdded > 0 && `${count(linesAdded, 'line')} added`,
    linesRemoved > 0 && `${count(linesRemoved, 'line')} removed`,
  ];
  return parts.filter(Boolean).join(', ');
}

/** The pull requests that a chat is on, its own branch's first. */
export function attachmentsOf({ attached, alsoAttached }: Summary): Attached[] {
  return [attached, alsoAttached].filter((attachment) => !!attachment);
}

/** What follows a chat's title in its row. There is little room, so Cursor goes without saying. */
export function rowDescription(chat: Summary, now: Date): string {
  const { sync } = chat;
  return dotted(
    chat.agent !== 'cursor' && agentOf(chat.agent).name,
    chat.author && `by ${chat.author}`,
    chat.updatedAt && age(chat.updatedAt, now).short,
    count(chat.turnCount, 'turn'),
    linesChanged(chat),
    ...attachmentsOf(chat).map(({ number, stale }) => `#${number}${stale ? ' outdated' : ''}`),
    sync?.state,
    staysInOpik(chat) && 'still in Opik',
  );
}

/** Opik has the chat, though its state there does not say so: it is excluded, or in another project. */
export function staysInOpik({ sync, inOpik = [] }: Summary): boolean {
  return inOpik.length > 0 && (!sync || sync.state === 'excluded');
}

/** A chat's age and size, spelt out. */
export function sizeInWords(chat: Summary, now: Date): string[] {
  return [
    chat.updatedAt ? age(chat.updatedAt, now).long : '',
    count(chat.turnCount, 'turn'),
    linesInWords(chat),
  ].filter(Boolean);
}

export interface Fact {
  icon: string;
  text: string;
}

/** Where a chat stands, one fact a line. */
export function standing(chat: Summary): Fact[] {
  const { sync } = chat;
  const [origin, agent] = [originOf(chat), agentOf(chat.agent).name];
  const facts = [
    chat.author !== null && { icon: 'account', text: `By ${chat.author}, fetched from a pull request` },
    { icon: origin.icon, text: `From ${origin.name}` },
    chat.running && { icon: 'pulse', text: 'Running now' },
    chat.archived && { icon: 'archive', text: `Archived in ${agent}` },
    chat.removed && { icon: 'history', text: `${agent} no longer has this chat; this is Backstory’s copy` },
    ...attachmentsOf(chat).map(attachedFact),
    sync && syncFact(sync),
    placesFact(chat),
  ];
  return facts.filter((fact) => !!fact);
}

function placesFact(chat: Summary): Fact | undefined {
  const { inOpik = [] } = chat;
  if (staysInOpik(chat)) {
    return { icon: 'cloud', text: `Still in Opik, in ${destinations(inOpik)}` };
  }
  return inOpik.length > 1 ? { icon: 'cloud', text: `In ${destinations(inOpik)}` } : undefined;
}

function attachedFact({ number, stale }: Attached): Fact {
  const newer = stale ? ', and has newer turns than the comment' : '';
  return { icon: 'git-pull-request', text: `Attached to #${number}${newer}` };
}

function syncFact({ state, reason }: SyncStatus): Fact {
  const facts = {
    synced: { icon: 'check', text: 'Synced to Opik' },
    waiting: { icon: 'clock', text: 'Waiting to be sent to Opik' },
    failed: { icon: 'warning', text: 'Sync to Opik failed' },
    excluded: { icon: 'circle-slash', text: 'Excluded from Opik' },
  };
  const { icon, text } = facts[state];
  return { icon, text: reason ? `${text}: ${reason}` : text };
}

/** The words that the menus of package.json look for in a chat's row. */
export function menuFlags(chat: Summary, place: { onBranch: boolean; localOnly: boolean }): string {
  if (chat.author !== null) {
    return 'chat fetched';
  }
  const state = chat.sync?.state;
  const flags = [
    'chat',
    place.onBranch ? 'linked' : 'unplaced',
    !place.localOnly && 'sendable',
    chat.attached && 'attached',
    state === 'excluded' ? 'excluded' : 'included',
    (staysInOpik(chat) || (state && state !== 'excluded')) && 'inOpik',
    chat.source === 'ide' && !chat.removed && 'inCursor',
  ];
  return flags.filter(Boolean).join(' ');
}
