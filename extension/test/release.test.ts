import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { archive, checksums } from '../scripts/archive';
import { checkPublishable } from '../scripts/manifest';
import { goComponents, notices, npmComponents } from '../scripts/notices';
import { publish } from '../scripts/publish';
import { outputOf } from '../scripts/run';
import { inTemporaryFolder } from '../scripts/stage';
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
  assert.equal(targetNamed('win32-arm64').archiveSuffix, '.zip');
  assert.throws(() => targetNamed('aix-ppc64'), /no package for aix-ppc64/);
});

test('an archive holds the command, its terms and its completions', { skip: process.platform === 'win32' }, () =>
  inTemporaryFolder(async (folder) => {
    const binary = join(folder, 'compiled');
    writeFileSync(binary, '#!/bin/sh\necho ran\n', { mode: 0o755 });
    const manifest = { name: 'backstory', version: '1.2.3', publisher: 'someone' };
    const path = await archive(manifest, targetNamed('linux-x64'), binary, new Map([['_backstory', '#compdef']]), folder);
    assert.equal(basename(path), 'backstory-1.2.3-linux-x64.tar.gz');

    outputOf('tar', ['-xzf', path, '-C', folder]);
    const unpacked = (name: string) => join(folder, 'backstory-1.2.3-linux-x64', name);
    assert.equal(outputOf(unpacked('backstory'), []), 'ran');
    assert.equal(readFileSync(unpacked('LICENSE'), 'utf8'), readFileSync('LICENSE', 'utf8'));
    assert.match(readFileSync(unpacked('ThirdPartyNotices.txt'), 'utf8'), /^modernc\.org\/sqlite v/m);
    assert.equal(readFileSync(unpacked('completions/_backstory'), 'utf8'), '#compdef');
  }),
);

test('checksums name each file without its folder', () =>
  inTemporaryFolder((folder) => {
    writeFileSync(join(folder, 'a.zip'), 'abc');
    assert.equal(checksums([join(folder, 'a.zip')]), 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  a.zip\n');
  }));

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
