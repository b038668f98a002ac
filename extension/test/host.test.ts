import assert from 'node:assert/strict';
import { closeSync, mkdirSync, openSync, readSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { binaryName, bundledBinary, runsOn, targetOf } from '../src/host/binary';
import { isInside } from '../src/host/paths';
import { Vault } from '../src/host/vault';
import { scratchFolder } from './support';

function header(parts: Record<number, string>): Buffer {
  const bytes = Buffer.alloc(1024);
  for (const [offset, hex] of Object.entries(parts)) {
    bytes.write(hex, Number(offset), 'hex');
  }
  return bytes;
}

const headers = {
  'linux-x64': header({ 0: '7f454c46', 18: '3e00' }),
  'linux-arm64': header({ 0: '7f454c46', 18: 'b700' }),
  'darwin-x64': header({ 0: 'cffaedfe07000001' }),
  'darwin-arm64': header({ 0: 'cffaedfe0c000001' }),
  'win32-x64': header({ 0: '4d5a', 0x3c: '80', 0x80: '504500006486' }),
  'win32-arm64': header({ 0: '4d5a', 0x3c: '80', 0x80: '5045000064aa' }),
};

function packageWith(folder: string, program: Buffer): string {
  mkdirSync(join(folder, 'bin'));
  writeFileSync(join(folder, 'bin', binaryName), program, { mode: 0o644 });
  return folder;
}

test('an executable’s platform is read from its header', () => {
  for (const [target, bytes] of Object.entries(headers)) {
    assert.equal(targetOf(bytes), target);
  }
  assert.equal(targetOf(header({ 0: '4d5a', 0x3c: 'ffffffff' })), undefined);
});

test('only macOS and Windows run x64 programs on ARM', () => {
  assert.ok(runsOn('darwin-x64', 'darwin-arm64') && runsOn('win32-x64', 'win32-arm64'));
  assert.ok(!runsOn('linux-x64', 'linux-arm64') && !runsOn('darwin-arm64', 'darwin-x64'));
});

test('a missing program, or another platform’s, names the package to install', async (t) => {
  const advice = `Install the ${process.platform}-${process.arch} package`;
  const foreign = process.platform === 'linux' ? 'darwin-x64' : 'linux-x64';
  await assert.rejects(bundledBinary(scratchFolder(t)), new RegExp(`cannot be read.*${advice}`));
  await assert.rejects(
    bundledBinary(packageWith(scratchFolder(t), headers[foreign])),
    new RegExp(`for ${foreign}. ${advice}`),
  );
});

test('a lost executable bit is put back', { skip: process.platform === 'win32' && 'Windows has none' }, async (t) => {
  const native = header({});
  const node = openSync(process.execPath, 'r');
  readSync(node, native);
  closeSync(node);
  const path = await bundledBinary(packageWith(scratchFolder(t), native));
  assert.equal(statSync(path).mode & 0o111, 0o111);
});

test('a file is inside a folder only on the same machine and below it', () => {
  const folder = { scheme: 'vscode-remote', authority: 'ssh-remote+Box', path: '/src/shop' };
  for (const path of ['/src/shop', '/src/shop/.git/HEAD', '/src/shop/a/../.env']) {
    assert.ok(isInside({ ...folder, authority: 'ssh-remote+box', path }, folder), path);
  }
  for (const path of ['/src', '/src/shop2/.env', '/src/shop/../other', '/src/shop/..\\other']) {
    assert.ok(!isInside({ ...folder, path }, folder), path);
  }
  assert.ok(!isInside({ ...folder, authority: 'ssh-remote+other' }, folder));
  assert.ok(!isInside({ ...folder, scheme: 'file' }, folder));
});

test('a secret is given out only for its own kind, host and port', async () => {
  const stored = new Map<string, string>();
  const vault = new Vault({
    get: (key) => Promise.resolve(stored.get(key)),
    store: (key, value) => Promise.resolve(void stored.set(key, value)),
    delete: (key) => Promise.resolve(void stored.delete(key)),
  });
  await vault.set({ kind: 'forge', host: 'Forge.test:3000' }, 'first');
  await vault.set({ kind: 'opik', host: 'opik.test' }, 'second');
  assert.equal(await vault.get({ kind: 'forge', host: 'forge.test:3000' }), 'first');
  assert.equal(await vault.get({ kind: 'forge', host: 'forge.test' }), undefined);
  assert.equal(await vault.get({ kind: 'forge', host: 'opik.test' }), undefined);
  await vault.clear();
  assert.equal(stored.size, 0);
});
