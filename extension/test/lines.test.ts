import assert from 'node:assert/strict';
import { test } from 'node:test';
import manifest from '../package.json';
import { cellsOf, colourCount, Palette } from '../src/lines/cells';
import { MarkedText } from '../src/lines/markedText';
import { haveSameLines, schemes, versionOf } from '../src/lines/version';
import { coverageOf, describeMiss, describeWriter, excerpt, hintOf, hoverOf, nameLines } from '../src/lines/wording';
import type { Writer } from '../src/protocol';
import { typedPull } from '../src/review/typedPull';

const now = new Date('2026-03-10T12:00:00Z');
const writer = (fields: Partial<Writer> = {}): Writer => ({
  chatId: 'tax',
  turnId: 'a',
  turn: 1,
  title: 'Tax',
  prompt: 'Round it',
  request: 'Round it',
  proposal: null,
  agent: 'codex',
  model: 'gpt-5',
  author: null,
  startedAt: '2026-03-10T09:00:00Z',
  branch: 'tax',
  commit: '4f2a9c1d00',
  pullRequest: null,
  match: 'exact',
  ...fields,
});

test('a diff editor’s document names its file and revision', () => {
  const of = (scheme: string, path: string, query: unknown) =>
    versionOf({ scheme, path, query: JSON.stringify(query) });
  const path = '/shop/tax.go';
  assert.deepEqual(of('git', path, { path, ref: 'HEAD' }), { path, revision: 'HEAD' });
  for (const ref of ['', '~', '~2', ':3']) {
    assert.deepEqual(of('git', `${path}.git`, { path, ref }), { path });
  }
  assert.deepEqual(of('git', '/c:/a.git', { path: 'c:\\a.git', ref: '' }), { path: '/c:/a.git' });
  const revised = { path, revision: 'abc' };
  assert.deepEqual(of('review', `${path}.git`, { path, commit: 'abc', rootPath: '/shop' }), revised);
  assert.deepEqual(of('review', '/commit~abc/tax.go', { path: 'tax.go', commit: 'abc', rootPath: '/shop' }), revised);
  const pull = { baseCommit: 'old', headCommit: 'abc', prNumber: 7 };
  assert.deepEqual(of('pr', path, { ...pull, isBase: false }), { ...revised, pullRequest: 7 });
  assert.deepEqual(of('pr', path, { ...pull, isBase: true }), { path, revision: 'old', pullRequest: undefined });
});

test('a document of an unknown shape has no version', () => {
  for (const scheme of ['git', 'review', 'pr', 'untitled']) {
    for (const query of ['', 'null', '7', '{', '{"ref":1,"commit":{},"headCommit":[]}']) {
      assert.equal(versionOf({ scheme, path: '/a', query }), undefined, `${scheme} ${query}`);
    }
  }
  assert.equal(versionOf({ scheme: 'git', path: '/a.diff', query: '{"ref":"wt","submoduleOf":"/"}' }), undefined);
});

test('the editor’s menus are offered for the schemes that are read', () => {
  const { menus } = manifest.contributes;
  for (const { when } of [...menus['editor/context'], ...menus['editor/title']]) {
    assert.ok(when.includes(`/^(${schemes.join('|')})$/`), when);
  }
});

test('texts have the same lines in any encoding and with any line ends', () => {
  assert.ok(haveSameLines('\ufeffcafé\r\nb\r\n', 'caf\ufffd\nb\n'));
  assert.ok(!haveSameLines('a\nb\n', 'a\n\nb\n'));
  assert.ok(!haveSameLines('a\rb', 'a\nb'));
});

test('marks follow typing', () => {
  const after = (from: [number, number], to: [number, number], text: string) => {
    const marked = new MarkedText('one\ntwo\nthree\nfour', [
      { ...writer(), start: 2, end: 2 },
      { ...writer({ turnId: 'b' }), start: 3, end: 3 },
    ]);
    const position = ([line, character]: number[]) => ({ line: line ?? 0, character: character ?? 0 });
    marked.apply({ range: { start: position(from), end: position(to) }, text });
    return marked.writers.map((w) => (w?.match === 'changed' ? w.turnId.toUpperCase() : (w?.turnId ?? '.'))).join('');
  };
  assert.equal(after([0, 0], [0, 0], 'new\r\n'), '..ab.');
  assert.equal(after([1, 0], [1, 0], '\n'), '..ab.');
  assert.equal(after([1, 3], [1, 3], '\n  '), '.a.b.');
  assert.equal(after([1, 0], [1, 0], 'two\n'), '.a.b.');
  assert.equal(after([1, 1], [1, 1], 'x'), '.Ab.');
  assert.equal(after([1, 0], [1, 0], '\t'), '.ab.');
  assert.equal(after([1, 0], [1, 3], ''), '..b.');
  assert.equal(after([1, 0], [2, 0], ''), '.b.');
  assert.equal(after([1, 3], [2, 5], ''), '.a.');
  assert.equal(after([1, 3], [2, 0], ''), '...');
  assert.equal(after([0, 0], [3, 4], 'all\nnew'), '..');
});

test('a run is labelled once, and its changed lines say so', () => {
  const [exact, changed, next] = [writer(), writer({ match: 'changed' }), { turnId: 'b', match: 'changed' } as const];
  const fetched = writer({ chatId: 'theirs', author: 'ana', startedAt: null, request: '' });
  const cells = cellsOf([undefined, exact, exact, changed, changed, exact, writer(next), fetched], 30, now);
  assert.deepEqual(
    cells.map((cell) => cell?.text),
    [undefined, '3h · Round it', '', '≈ changed since', '', '', '≈ 3h · Round it', '@ana · Tax'],
  );
  assert.equal(cellsOf(Array<Writer>(100).fill(exact), 30, now).filter((cell) => cell?.text).length, 4);
});

test('a request runs on over the lines that its run has room for', () => {
  const texts = (request: string, matches: Writer['match'][]) => {
    const writers = matches.map((match) => writer({ request, match }));
    return cellsOf(writers, 12, now).map((cell) => cell?.text);
  };
  const [request, exact] = ['Round the total half up, to cents', Array<'exact'>(4).fill('exact')];
  assert.deepEqual(texts(request, exact), ['3h · Round', 'the total', 'half up, to cents', '']);
  assert.deepEqual(texts(request, ['exact', 'changed']), [`3h · ${request}`, '≈ changed since']);
  assert.deepEqual(texts('src/tax/rates.go is wrong', exact), ['3h · src/tax/rates.go', 'is wrong', '', '']);
  assert.deepEqual(texts('合計を四捨五入する', exact), ['3h · 合計を', '四捨五入する', '', '']);
});

test('a chat keeps its colour, and shares none in a file while there are enough', () => {
  const palette = new Palette();
  const ids = Array.from({ length: colourCount + 1 }, (_, n) => `chat ${n}`);
  ids.forEach((id) => palette.coloursOf(new Set([id])));
  assert.deepEqual([...palette.coloursOf(new Set(['chat 3', 'chat 1'])).values()], [3, 1]);
  assert.deepEqual([...palette.coloursOf(new Set(['chat 0', `chat ${colourCount}`])).values()], [0, 1]);
  assert.equal(new Set(palette.coloursOf(new Set(ids)).values()).size, colourCount);
});

test('every chat’s colour can be read in every theme', () => {
  const luminance = (hex: string) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, channel) => {
      const value = parseInt(hex.slice(1 + 2 * channel, 3 + 2 * channel), 16) / 255;
      return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    }, 0.05);
  const backgrounds = { dark: '#2d2d30', light: '#ececec', highContrast: '#000000', highContrastLight: '#ffffff' };
  const colours = manifest.contributes.colors.filter(({ id }) => id.startsWith('backstory.chat'));
  assert.equal(colours.length, colourCount);
  for (const { id, defaults } of colours) {
    for (const [theme, background] of Object.entries(backgrounds)) {
      const ratio = luminance(defaults[theme as keyof typeof backgrounds]) / luminance(background);
      assert.ok(Math.max(ratio, 1 / ratio) >= 4.5, `${id} in ${theme}`);
    }
  }
});

test('a hover gives the request, the proposal and the facts', () => {
  assert.deepEqual(hoverOf(writer({ prompt: 'yes', proposal: 'Shall I round', match: 'changed' }), now), [
    '**Tax** · turn 2',
    '> Round it',
    '“yes” accepted this proposal:\n\n> Shall I round',
    '$(edit) This line was changed a little since.',
    '$(code) Codex · gpt\\-5 · $(account) You · 3 hours ago · $(git-commit) 4f2a9c1',
  ]);
  assert.deepEqual(hoverOf(writer({ author: 'ana', model: null, startedAt: null, commit: null }), now), [
    '**Tax**',
    '> Round it',
    '$(code) Codex · $(account) ana',
  ]);
  assert.match(hoverOf(writer({ commit: null }), now).join(), /Not committed$/);
});

test('chat text stays text in a hover and a hint', () => {
  const text = '[go](command:x) ![i](http://a.test/i) <b> $(zap)\n\n# h \u202e';
  const fields = {
    title: text,
    prompt: `${text}!`,
    request: text,
    proposal: text,
    agent: text,
    model: text,
    author: text,
  };
  const markdown = hoverOf(writer(fields), now).join('\n').replace(/\\./g, '');
  assert.doesNotMatch(markdown, /[[\]<#!\u202e]|\$\(zap/);
  assert.doesNotMatch(hintOf(writer({ request: text }), now), /[\n\u202e]/);
});

test('why gives the request behind a bare yes, and says when the line was changed', () => {
  assert.equal(describeWriter(5, writer()), 'Line 5 was written by Codex in turn 2 of “Tax”.');
  assert.equal(describeWriter(5, writer({ author: 'ana' })), 'Line 5 was written by Codex in ana’s chat “Tax”.');
  assert.equal(
    describeWriter(5, writer({ prompt: 'yes', match: 'changed' })),
    'Line 5 was written by Codex in turn 2 of “Tax”, and changed a little since. The request: “Round it”',
  );
});

test('a text is cut to one line, between characters', () => {
  assert.equal(excerpt(' a\n\tb ', 3), 'a b');
  assert.equal(excerpt('😀😀😀😀', 6), '😀😀…');
});

test('a miss claims only that no chat matches, and says what may be missing', () => {
  assert.equal(describeMiss(nameLines(5, 5), {}), 'No chat matches line 5.');
  assert.equal(
    describeMiss(nameLines(5, 7), { warnings: ['Git lacks history.'] }),
    'No chat matches lines 5 to 7. Git lacks history.',
  );
});

test('a miss in an index that is out of date is called unknown', () => {
  assert.equal(
    describeMiss(nameLines(5, 5), { outdated: true, warnings: ['The disk is full.'] }),
    'The index is out of date, so it is unknown whether a chat wrote line 5. The disk is full.',
  );
  assert.equal(coverageOf([undefined], true), 'Prompts unknown');
  assert.equal(coverageOf([undefined], false), 'No chat matches');
});

test('a pull request is typed as its number or its address', () => {
  for (const text of ['12', ' #12 ', '!12']) {
    assert.deepEqual(typedPull(text), { pullRequest: 12, repo: undefined });
  }
  for (const path of ['a/b/pull/12', 'a/b/pull/12/files#x', 'a/b/pulls/12', 'a/b/-/merge_requests/12?tab=diffs']) {
    assert.deepEqual(typedPull(`https://forge.test/${path}`), { pullRequest: 12, repo: 'a/b' });
  }
  for (const text of ['', '0', '12 taxes', 'https://forge.test/a/b/issues/12']) {
    assert.equal(typedPull(text), undefined);
  }
});
