import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withoutHome } from '../src/common/home';
import { asMarkdown, withoutIcons, withoutLinks } from '../src/common/text';
import { describeSync } from '../src/opik/outcome';

test('chat text makes no command link and no icon', () => {
  assert.doesNotMatch(withoutLinks('[a](command:x) and [b](command:y)'), /\]\(/);
  assert.doesNotMatch(withoutIcons('cd $(pwd) && $(bug)'), /\$\(/);
});

test('text in a tooltip stays text, and can wrap', () => {
  assert.equal(asMarkdown(' [a](b)\n\n# *c* '), '\\[a\\]\\(b\\) \\# \\*c\\*');
  assert.equal(asMarkdown('$(bug) <b>'), '\\$\u200b\\(bug\\) \\<b\\>');
});

test('only the home folder itself becomes ~', () => {
  assert.equal(withoutHome('/home/al/x, /home/alice and /home/al', '/home/al'), '~/x, /home/alice and ~');
  assert.equal(withoutHome('C:\\Users\\A (work)\\x', 'C:\\Users\\A (work)'), '~\\x');
  assert.equal(withoutHome('/etc/', '/'), '/etc/');
});

test('a sync says what it did, and never calls a refusal up to date', () => {
  const nothing = { project: 'cursor', chats: 2, sent: 0, updated: 0, unchanged: 5, refused: [], skipped: 0 };
  assert.equal(describeSync(nothing), 'The Opik project “cursor” is up to date.');
  assert.equal(
    describeSync({ ...nothing, sent: 2, updated: 1 }),
    'Synced to the Opik project “cursor”: 2 turns sent, 1 turn updated.',
  );
  assert.equal(
    describeSync({ ...nothing, refused: [{ chatId: '', turnId: '', reason: 'too large' }] }),
    'Opik refused 1 turn: too large',
  );
  assert.match(describeSync({ ...nothing, chats: 0, skipped: 1 }), /no chats to sync\. Skipped 1 chat /);
});
