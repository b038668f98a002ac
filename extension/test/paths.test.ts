import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isUri, withinRepo } from '../src/viewer/paths';

test('a path in a chat is placed within its repository', () => {
  const remote = 'vscode-remote://ssh-remote%2Bbox/srv/my%20shop';
  const cases: [path: string, repo: string | null, want: string | undefined][] = [
    ['/srv/shop/src/a.ts', '/srv/shop', 'src/a.ts'],
    ['/srv/shop', '/srv/shop', '.'],
    ['/srv/shopping/a.ts', '/srv/shop', undefined],
    ['./src/a.ts', null, 'src/a.ts'],
    ['/srv/shop/a.ts', null, undefined],
    ['~/.zshrc', '/srv/shop', undefined],
    ['c:\\shop\\src\\a.ts', 'C:\\shop', 'src/a.ts'],
    ['/C:/shop/a.ts', 'C:\\shop', 'a.ts'],
    ['file:///c%3A/shop/a.ts', 'C:\\shop', 'a.ts'],
    ['\\\\elsewhere\\share\\a.ts', 'C:\\shop', undefined],
    ['/srv/my shop/a.ts', remote, 'a.ts'],
    [`${remote}/100%`, '/srv', 'my%20shop/100%'],
  ];
  for (const [path, repo, want] of cases) {
    assert.equal(withinRepo(path, repo), want, `${path} in ${String(repo)}`);
  }
});

test('a drive is not a scheme', () => {
  assert.deepEqual(['C://shop', '/srv/shop', 'vscode-remote://wsl/srv'].map(isUri), [false, false, true]);
});
