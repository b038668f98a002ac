import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { ListResult, ProblemKind } from '../src/protocol';
import { age, groupByAge } from '../src/sidebar/ages';
import { nearestAbove } from '../src/sidebar/folders';
import { failedList, viewState, warningsOf } from '../src/sidebar/state';
import { linesChanged, menuFlags, rowDescription, standing } from '../src/sidebar/wording';
import { summary } from './support';

const now = new Date(2026, 2, 10, 0, 30);
const at = (month: number, day: number, hour = 12) => new Date(2026, month, day, hour).toISOString();
const problem = (kind: ProblemKind) => ({ kind, message: kind });
const listWith = (kind: ProblemKind): ListResult => failedList(problem(kind));

test('an age is given in its largest whole unit, and a clock that is ahead says now', () => {
  const ago = (minutes: number) => age(new Date(now.getTime() - minutes * 60_000).toISOString(), now);
  assert.deepEqual(
    [-5, 0.5, 59, 60, 1440, 20_160, 600_000].map((minutes) => ago(minutes).short),
    ['now', 'now', '59m', '1h', '1d', '2w', '1y'],
  );
  assert.equal(ago(180).long, '3 hours ago');
});

test('groups follow the calendar, not the hours that have passed', () => {
  const times = [at(2, 10, 0), at(2, 9, 23), at(2, 8), at(2, 3), at(2, 2), at(0, 5), null];
  const groups = groupByAge(
    times.map((updatedAt) => ({ updatedAt })),
    now,
  );
  const sizes = [...groups].map(([name, members]) => `${name}: ${members.length}`);
  assert.deepEqual(sizes, [
    'Today: 1',
    'Yesterday: 1',
    'Previous 7 Days: 2',
    'Previous 30 Days: 1',
    'January 2026: 1',
    'Undated: 1',
  ]);
});

test('a row shows what is known, and no zeros', () => {
  assert.equal(rowDescription(summary(), now), '1 turn');
  const chat = summary({
    updatedAt: at(2, 9, 21),
    turnCount: 4,
    linesAdded: 12,
    linesRemoved: 3,
    attached: { number: 7, repo: 'acme/shop', url: '', stale: true },
    sync: { state: 'failed', reason: 'over quota' },
  });
  assert.equal(rowDescription(chat, now), '3h · 4 turns · +12 −3 lines · #7 outdated · failed');
  assert.deepEqual(
    standing(chat).map(({ text }) => text),
    ['From Cursor', 'Attached to #7, and has newer turns than the comment', 'Sync to Opik failed: over quota'],
  );
});

test('a row names its own agent, and offers nothing of Cursor’s for another’s chat', () => {
  const chat = summary({ agent: 'claude-code', source: 'cli', removed: true });
  assert.equal(rowDescription(chat, now), 'Claude Code · 1 turn');
  assert.deepEqual(
    standing(chat).map(({ text }) => text),
    ['From Claude Code', 'Claude Code no longer has this chat; this is Backstory’s copy'],
  );
  assert.doesNotMatch(menuFlags({ ...chat, removed: false }, { onBranch: true, localOnly: false }), /inCursor/);
  assert.equal(standing(summary({ source: 'cli' }))[0]?.text, 'From Cursor CLI');
  assert.equal(rowDescription(summary({ agent: 'next-year', author: 'ana' }), now), 'next-year · by ana · 1 turn');
});

test('a chat that Opik still has says where, and can be removed', () => {
  const inOpik = [{ url: 'http://localhost:5173/api', workspace: 'default', project: 'alpha' }];
  for (const sync of [null, { state: 'excluded', reason: null } as const]) {
    const chat = summary({ sync, inOpik });
    assert.match(rowDescription(chat, now), /still in Opik$/);
    assert.equal(standing(chat).at(-1)?.text, 'Still in Opik, in the project “alpha” on localhost:5173');
    assert.match(menuFlags(chat, { onBranch: true, localOnly: false }), /\binOpik\b/);
  }
});

test('local-only takes sending off a row’s menu, and leaves the ways to take things back', () => {
  const chat = summary({
    attached: { number: 7, repo: 'acme/shop', url: '', stale: false },
    sync: { state: 'synced', reason: null },
  });
  assert.equal(menuFlags(chat, { onBranch: true, localOnly: true }), 'chat linked attached included inOpik inCursor');
  assert.equal(
    menuFlags(summary({ removed: true }), { onBranch: false, localOnly: false }),
    'chat unplaced sendable included',
  );
});

test('every reason for an empty view has a state', () => {
  const running = { kind: 'running', version: '', dataDir: '' } as const;
  const stopped = (kind: ProblemKind) => ({ kind: 'stopped', problem: problem(kind) }) as const;
  assert.equal(viewState({ kind: 'starting' }, false, undefined), 'starting');
  assert.equal(viewState(stopped('other'), false, []), 'failed');
  assert.equal(viewState(stopped('other'), true, []), 'off');
  assert.equal(viewState(stopped('newerIndex'), false, []), 'newerIndex');
  assert.equal(viewState(running, false, [listWith('newerIndex')]), 'newerIndex');
  assert.equal(viewState(running, false, []), 'noFolder');
  assert.equal(viewState(running, false, [listWith('noRepository')]), 'noRepository');
  assert.equal(viewState(running, false, [listWith('noRepository'), listWith('noCursor')]), 'noCursor');
  assert.equal(viewState(running, false, [{ ...listWith('noCursor'), chats: [summary()] }]), 'ready');
  assert.equal(viewState(running, false, [{ ...listWith('noCursor'), hasOtherChats: true }]), 'ready');
  assert.equal(viewState(running, false, [{ ...listWith('noCursor'), hasFetched: true }]), 'ready');
  assert.equal(viewState(running, false, 'stale'), 'stalled');
  assert.equal(viewState(stopped('other'), false, 'stale'), 'failed');
  assert.equal(viewState({ kind: 'starting' }, false, [listWith('noChats')]), 'ready', 'a restart keeps the tree');
});

test('a problem that every folder reports is shown once', () => {
  const lists = [listWith('unreadableChats'), listWith('unreadableChats'), listWith('noRepository')];
  assert.deepEqual(warningsOf(lists), [problem('unreadableChats')]);
});

test('a fetched chat names its author, and offers nothing that sends it', () => {
  const chat = summary({ author: 'dev' });
  assert.equal(rowDescription(chat, now), 'by dev · 1 turn');
  assert.equal(standing(chat)[0]?.text, 'By dev, fetched from a pull request');
  assert.equal(menuFlags(chat, { onBranch: true, localOnly: false }), 'chat fetched');
});

test('changed lines have their unit', () => {
  assert.equal(linesChanged({ linesAdded: 241, linesRemoved: 0 }), '+241 lines');
  assert.equal(linesChanged({ linesAdded: 0, linesRemoved: 1 }), '−1 line');
  assert.equal(linesChanged({ linesAdded: 0, linesRemoved: 0 }), '');
});

test('a file belongs to the nearest folder above it', () => {
  const uri = (path: string, scheme = 'file') => ({ scheme, authority: '', path });
  const folders = ['/code', '/code/web', '/code/web-old', '/c:/app'].map((path) => ({ uri: uri(path) }));
  const holder = (path: string, scheme?: string) => nearestAbove(uri(path, scheme), folders)?.uri.path;
  assert.equal(holder('/code/web/a.ts'), '/code/web');
  assert.equal(holder('/code/website/a.ts'), '/code');
  assert.equal(holder('/C:/app/a.ts'), '/c:/app');
  assert.equal(holder('/elsewhere/a.ts'), undefined);
  assert.equal(holder('/code/web/a.ts', 'untitled'), undefined);
});
