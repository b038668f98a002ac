import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

const pages = readdirSync('docs', { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.md'))
  .map((name) => join('docs', name));

const prose = (page: string) => readFileSync(page, 'utf8').replaceAll(/^```[^]*?^```/gm, '');

/** The anchors that GitHub gives to a page's headings. */
const anchors = (page: string) =>
  [...prose(page).matchAll(/^#+ (.+)/gm)].map(([, heading = '']) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const relativeLinks = (page: string) =>
  [...prose(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    page,
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));

test('every relative link and anchor in the manual resolves', () => {
  const links = ['README.md', 'extension/README.md', ...pages].flatMap(relativeLinks);
  assert.ok(links.some(({ anchor }) => anchor));
  assert.deepEqual(
    links.filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchors(file).includes(anchor))),
    [],
  );
});

test('the README leads to every page', () => {
  const linked = relativeLinks('README.md').map(({ file }) => file);
  assert.deepEqual(
    pages.filter((page) => !linked.includes(page)),
    [],
  );
});
