import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { checkPublishable } from '../scripts/manifest';
import { goComponents, notices, npmComponents } from '../scripts/notices';
import { publish } from '../scripts/publish';
import { targetNamed, targets } from '../scripts/targets';

test('publishing needs a publisher, a token and a matching tag', () => {
  const manifest = { name: 'backstory', version: '1.2.3', publisher: 'someone' };
  const env = { OVSX_PAT: 'x' };
  assert.throws(() => checkPublishable({ ...manifest, publisher: 'unpublished' }, env), /Open VSX namespace/);
  assert.throws(() => checkPublishable(manifest, {}), /OVSX_PAT/);
  assert.throws(() => checkPublishable(manifest, { ...env, RELEASE_TAG: 'v1.2.4' }), /Make them agree/);
  checkPublishable(manifest, { ...env, RELEASE_TAG: 'v1.2.3' });
});

test('packages are uploaded one at a time, up to the first that fails', () => {
  const uploads: string[][] = [];
  const ovsx = (_: string, args: string[]) => {
    uploads.push(args.filter((arg) => arg.endsWith('.vsix')));
    assert.ok(!args.includes('b.vsix'), 'refused');
  };
  assert.throws(() => publish(['a.vsix', 'b.vsix', 'c.vsix'], ovsx), /refused/);
  assert.deepEqual(uploads, [['a.vsix'], ['b.vsix']]);
});

test('each of six platforms has a sidecar of its own', () => {
  assert.equal(new Set(targets.map(({ goEnv }) => `${goEnv.GOOS}/${goEnv.GOARCH}`)).size, 6);
  assert.equal(targetNamed('win32-arm64').binary, 'backstory.exe');
  assert.throws(() => targetNamed('aix-ppc64'), /no package for aix-ppc64/);
});

test('the notices name the Go modules that are linked, and none that only tests use', () => {
  const text = notices(goComponents(targetNamed(`${process.platform}-${process.arch}`)));
  assert.match(text, /^modernc\.org\/sqlite v/m);
  assert.match(text, /^Go standard library/m);
  assert.doesNotMatch(text, /^pgregory\.net\/rapid/m);
});

test('the notices hold the licence of each bundled npm package, or packaging stops', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'notices-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const files = {
    'main.js': 'require("@scope/used");',
    'node_modules/@scope/used/index.js': 'console.log(1);',
    'node_modules/@scope/used/package.json': '{"name": "@scope/used", "version": "1.0.0"}',
    'node_modules/@scope/used/License.txt': 'The terms of the used one',
    'node_modules/unused/LICENSE': 'The terms of the unused one',
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const options = { entryPoints: [join(folder, 'main.js')], bundle: true, outdir: join(folder, 'dist') };
  const collect = () => notices(npmComponents(options.outdir));

  await build(options);
  assert.match(collect(), /@scope\/used 1\.0\.0[^=]*The terms of the used one/);
  assert.doesNotMatch(collect(), /unused/);
  rmSync(join(folder, 'node_modules/@scope/used/License.txt'));
  assert.throws(collect, /no licence file/);
  await build({ ...options, minify: true });
  assert.throws(collect, /Do not minify/);
});
