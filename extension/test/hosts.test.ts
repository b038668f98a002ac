import assert from 'node:assert/strict';
import childProcess from 'node:child_process';
import { existsSync, promises as files, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { Account } from '../src/host/account';
import { isInside } from '../src/host/paths';
import { startProgram } from '../src/host/program';
import { proxySettings } from '../src/host/proxy';
import { isFarFromCursor } from '../src/host/side';
import { StableCopy } from '../src/setup/stableCopy';
import { scratchFolder } from './support';

test('the proxy comes with its exceptions, unless the user has turned it off for extensions', () => {
  const of = (settings: Record<string, unknown>) => proxySettings((name) => settings[name]);
  const set = { 'http.proxy': ' http://127.0.0.1:81 ', 'http.noProxy': ['.corp.test', 7] };
  assert.deepEqual(of(set), { proxy: 'http://127.0.0.1:81', noProxy: ['.corp.test'] });
  // That only stops the editor from rerouting an extension’s own requests.
  assert.deepEqual(of({ ...set, 'http.proxySupport': 'off' }), of(set));
  assert.deepEqual(of({ 'http.proxy': '', 'http.noProxy': 'no list' }), { proxy: undefined, noProxy: undefined });
});

test('signing in replaces a session that was refused', async () => {
  let sessions = 0;
  // As the editor's provider is documented to behave.
  const account = new Account(({ createIfNone, forceNewSession }) => {
    sessions += forceNewSession || (createIfNone && sessions === 0) ? 1 : 0;
    return Promise.resolve(sessions > 0 ? { accessToken: `token ${sessions}` } : undefined);
  });
  assert.equal(await account.silentToken(), undefined);
  await account.signIn();
  assert.equal(await account.silentToken(), 'token 1');
  await account.signIn();
  assert.equal(await account.silentToken(), 'token 2');
});

test('only Cursor’s remote server is the wrong side', () => {
  const local = { appName: 'Cursor', inServer: false, inBrowser: false, extensionPath: '/home/a/.cursor/extensions/b' };
  assert.ok(isFarFromCursor({ ...local, inServer: true, extensionPath: '/opt/server/extensions/b' }));
  assert.ok(isFarFromCursor({ ...local, extensionPath: 'C:\\Users\\a\\.cursor-server\\extensions\\b' }));
  assert.ok(!isFarFromCursor(local));
  assert.ok(!isFarFromCursor({ ...local, appName: 'code-server', inServer: true, inBrowser: true }));
  assert.ok(!isFarFromCursor({ ...local, appName: 'Visual Studio Code', inServer: true }));
});

test('a window under an SSH host’s encoded authority holds the files that the sidecar names plainly', () => {
  const at = (host: string) => ({ scheme: 'vscode-remote', authority: `ssh-remote+${host}`, path: '/srv/app' });
  const encoded = (text: string) => at(Buffer.from(text).toString('hex'));
  assert.ok(isInside(at('box'), encoded('{"hostName":"Box"}')));
  assert.ok(isInside(at('ann@box:2222'), encoded('{"hostName":"box","user":"ann","port":2222}')));
  const others = ['{"hostName":"box2"}', '{"hostName":"box","user":"ann"}', '{"hostName":"box","jump":"a"}', '{box'];
  for (const other of others) {
    assert.ok(!isInside(at('box'), encoded(other)), other);
    assert.ok(isInside(encoded(other), encoded(other)), other);
  }
});

test('a program that Windows blocks is named, with what may be blocking it', (t) => {
  t.mock.method(childProcess, 'spawn', () => {
    throw new Error('spawn UNKNOWN');
  });
  assert.throws(() => startProgram('C:\\b.exe', [], 'win32'), /C:\\b\.exe \(spawn UNKNOWN\)\. Smart App Control/);
  assert.throws(() => startProgram('/b', [], 'linux'), /reinstall Backstory/);
});

/** Applies Windows' rule to the files that `run` is given: they can be renamed, but not deleted or replaced. */
function onWindows(t: TestContext) {
  const { rename, rm } = files;
  const running = new Set<number>();
  const refuseIfRunning = (path: string) => {
    const stat = statSync(path, { throwIfNoEntry: false });
    if (stat?.isDirectory()) {
      readdirSync(path).forEach((name) => refuseIfRunning(join(path, name)));
    }
    assert.ok(!stat || !running.has(stat.ino), 'EPERM');
  };
  t.mock.method(files, 'rename', async (from: string, to: string) => {
    refuseIfRunning(to);
    await rename(from, to);
  });
  t.mock.method(files, 'rm', async (path: string, options?: object) => {
    refuseIfRunning(path);
    await rm(path, options);
  });
  const folder = scratchFolder(t);
  const copy = new StableCopy(folder, 'win32');
  const source = (version: string) => {
    writeFileSync(join(folder, version), version);
    return [join(folder, version), version] as const;
  };
  return { copy, source, run: () => running.add(statSync(copy.path).ino), stopAll: () => running.clear() };
}

test('the stable copy is updated under any number of running ones, which are deleted once they end', async (t) => {
  const { copy, source, run, stopAll } = onWindows(t);
  for (const version of ['1', '2', '3']) {
    await copy.install(...source(version));
    assert.equal(readFileSync(copy.path, 'utf8'), version);
    run();
  }
  stopAll();
  await copy.refresh(...source('4'));
  assert.equal(readdirSync(dirname(copy.path)).length, 2);
});

test('an update that fails leaves the old copy in its place', async (t) => {
  const { copy, source } = onWindows(t);
  await copy.install(...source('1'));
  const { rename } = files;
  t.mock.method(files, 'rename', (from: string, to: string) =>
    from.endsWith('.tmp') ? Promise.reject(new Error('EBUSY')) : rename(from, to),
  );
  await assert.rejects(copy.refresh(...source('2')), /cannot be written \(EBUSY\)/);
  assert.equal(readFileSync(copy.path, 'utf8'), '1');
});

test('a running copy that cannot be removed says what to stop, and is no longer updated', async (t) => {
  const { copy, source, run, stopAll } = onWindows(t);
  await copy.install(...source('1'));
  run();
  await assert.rejects(copy.remove(), /no chats.*MCP settings.*delete that folder/);
  await copy.refresh(...source('2'));
  assert.equal(readFileSync(copy.path, 'utf8'), '1');
  stopAll();
  await copy.remove();
  assert.equal(existsSync(copy.path), false);
});
