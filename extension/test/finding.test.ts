import assert from 'node:assert/strict';
import { test } from 'node:test';
import { contentKey, keysDownTo, rowKey, runKey, stepKey, turnKey } from '../src/webview/transcript/keys';
import { literalMatcher, Matches, type Passage } from '../src/webview/transcript/matches';

const found = (needle: string, text: string) =>
  literalMatcher(needle)(text).map(({ start, end }) => text.slice(start, end));

test('typed text is matched as it stands, in any case', () => {
  assert.deepEqual(found('tax', 'Tax, syntax, TAX'), ['Tax', 'tax', 'TAX']);
  assert.deepEqual(found('a.b(c)[*]\\-/', 'axb a.b(c)[*]\\-/'), ['a.b(c)[*]\\-/']);
  assert.deepEqual(found('a b', 'a  b a\u00a0b a\nb ab'), ['a  b', 'a\u00a0b']);
  assert.deepEqual(found('café', 'İ🧾 CAFÉ cafe\u0301 cafe'), ['CAFÉ', 'cafe\u0301']);
  assert.deepEqual(found('', 'anything'), []);
});

function matchesOf(words: string[], ...passages: [key: string, text: string, more?: Partial<Passage>][]): Matches {
  return new Matches(
    passages.map(([key, text, more]) => ({ key, text, turnIds: [key], ...more })),
    ({ text }) =>
      words
        .flatMap((each, word) => literalMatcher(each)(text).map((span) => ({ ...span, word })))
        .sort((a, b) => a.start - b.start),
  );
}

test('matches are numbered down the page, and a row that repeats its fold does not count', () => {
  const matches = matchesOf(['x'], ['a', 'x x'], ['row', 'x', { echo: true }], ['b', 'none'], ['c', '.x'], ['d', '']);
  assert.equal(matches.count, 3);
  assert.deepEqual(
    [0, 1, 2, 3].map((number) => matches.at(number)).map((match) => match && `${match.passage.key}${match.start}`),
    ['a0', 'a2', 'c1', undefined],
  );
  assert.equal(matches.in('row')?.spans.length, 1);
  assert.deepEqual(
    [matches.from('a'), matches.from('a', 1), matches.from('row', 9), matches.from('d'), matches.from('gone')],
    [0, 1, 2, 0, undefined],
  );
});

test('a search result opens at the rarest word, in the passage of its turn that has the most words', () => {
  const matches = matchesOf(
    ['the', 'zeppelin'],
    ['first', 'the zeppelin'],
    ['second', 'the'],
    ['subagent', 'the the zeppelin', { turnIds: ['second', 'its own'] }],
  );
  assert.deepEqual(
    [matches.best('second'), matches.best('its own'), matches.best('gone'), matches.best()],
    [5, 5, 1, 1],
  );
});

test('a fold hides its content, but not its own line', () => {
  const turn = turnKey('chat', 'turn');
  const step = stepKey(turn, 85);
  assert.deepEqual(keysDownTo(contentKey(step, 'diff')).slice(1, -1), [turn, runKey(turn, 2), step]);
  assert.ok(!keysDownTo(rowKey(step, 'subject')).includes(step));
});
