import assert from 'node:assert/strict';
import { test } from 'node:test';
import { describeMiss, describeWriter, requestOf } from '../src/chats/whyWording';

const writer = {
  agent: 'codex',
  title: 'Tax',
  turn: 1,
  prompt: 'Round it',
  request: 'Round it',
  match: 'exact',
} as const;

test('why gives the request behind a bare yes, and says when the line was changed', () => {
  assert.equal(describeWriter(5, writer), 'Line 5 was written by Codex in turn 2 of “Tax”.');
  assert.equal(
    describeWriter(5, { ...writer, prompt: 'yes', match: 'changed' }),
    'Line 5 was written by Codex in turn 2 of “Tax”, and changed a little since. The request: “Round it”',
  );
});

test('a request is cut to one line, between characters', () => {
  assert.equal(requestOf({ request: ' a\n\tb ' }, 3), 'a b');
  assert.equal(requestOf({ request: '😀😀😀😀' }, 6), '😀😀…');
});

test('a miss claims only that no chat matches, and says what may be missing', () => {
  assert.equal(describeMiss(5), 'No chat matches line 5.');
  assert.equal(describeMiss(5, ['Git lacks history.']), 'No chat matches line 5. Git lacks history.');
});
