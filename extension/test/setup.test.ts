import assert from 'node:assert/strict';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { addMcpServer, removeMcpServer } from '../src/setup/mcpConfig';
import { PathLink } from '../src/setup/pathLink';
import { StableCopy } from '../src/setup/stableCopy';
import { needsSymlinks, scratchFolder } from './support';

const server = { command: '/data/bin/backstory', args: ['mcp'] };
const read = (file: string) => readFileSync(file, 'utf8');

function fileWith(t: TestContext, text: string): string {
  const file = join(scratchFolder(t), 'file');
  writeFileSync(file, text, { mode: 0o600 });
  return file;
}

test('mcp.json is made where it is missing or empty, and one entry is kept', async (t) => {
  for (const file of [join(scratchFolder(t), '.cursor', 'mcp.json'), fileWith(t, ' \n'), fileWith(t, '\uFEFF{}')]) {
    await addMcpServer(file, { command: 'old', args: [] });
    await addMcpServer(file, server);
    assert.deepEqual(JSON.parse(read(file)), { mcpServers: { backstory: server } });
  }
});

test('other servers and comments in mcp.json outlive adding and removing', async (t) => {
  const original =
    '{\n\t// Mine\n\t"mcpServers": {\n\t\t"other": {\n\t\t\t"url": "http://localhost:1"\n\t\t}\n\t}\n}\n';
  const file = fileWith(t, original);
  await addMcpServer(file, server);
  assert.match(read(file), /\/\/ Mine[^]*"other"[^]*\t\t"backstory"/);
  await removeMcpServer(file, server.command);
  assert.equal(read(file), original);
});

test('an mcp.json that cannot be understood is left alone', async (t) => {
  for (const text of ['{\n"mcpServers": {', '[]', '{"mcpServers": []}', '{"mcpServers": null}', 'servers']) {
    const file = fileWith(t, text);
    await assert.rejects(addMcpServer(file, server), /has a mistake on line \d/);
    await removeMcpServer(file, server.command);
    assert.equal(read(file), text);
  }
});

test('an entry that points at another program is not removed', async (t) => {
  const file = fileWith(t, '{}');
  await addMcpServer(file, server);
  await removeMcpServer(file, '/elsewhere/backstory');
  assert.match(read(file), /backstory/);
});

test('an mcp.json that is a link stays one, and stays private', needsSymlinks, async (t) => {
  const target = fileWith(t, '{}');
  const link = join(dirname(target), 'mcp.json');
  symlinkSync(target, link);
  await addMcpServer(link, server);
  assert.ok(lstatSync(link).isSymbolicLink());
  assert.match(read(target), /backstory/);
  assert.equal(statSync(target).mode & 0o777, 0o600);
});

test('the stable copy follows updates, but is neither made unasked nor downgraded', async (t) => {
  const copy = new StableCopy(scratchFolder(t));
  await copy.refresh(fileWith(t, 'first'), '0.9.0');
  assert.equal(existsSync(copy.path), false);
  await copy.install(fileWith(t, 'first'), '0.9.0');
  await copy.refresh(fileWith(t, 'second'), '0.10.0');
  await copy.refresh(fileWith(t, 'first'), '0.9.0');
  assert.equal(read(copy.path), 'second');
  await copy.remove();
  assert.equal(existsSync(copy.path), false);
});

test('the command goes in a folder that is on the PATH, and can be removed later', needsSymlinks, async (t) => {
  const home = scratchFolder(t);
  const link = new PathLink(server.command, { platform: 'linux', home, env: { PATH: `/usr/bin:${home}/bin/` } });
  await link.create();
  await link.create();
  assert.equal(readlinkSync(join(home, 'bin/backstory')), server.command);
  assert.equal(link.isOnPath, true);

  const later = new PathLink(server.command, { platform: 'linux', home, env: { PATH: '/usr/bin' } });
  assert.equal(later.isOnPath, false);
  await later.remove();
  assert.throws(() => lstatSync(link.path), { code: 'ENOENT' });
});

test('somebody else’s command is neither replaced nor removed', async (t) => {
  const link = new PathLink(server.command, { platform: 'linux', home: scratchFolder(t), env: {} });
  mkdirSync(dirname(link.path), { recursive: true });
  writeFileSync(link.path, 'mine');
  await assert.rejects(link.create(), /already exists/);
  await link.remove();
  assert.equal(read(link.path), 'mine');
});

test('on Windows the command is a script that does not spell out the user’s name', async (t) => {
  const home = join(scratchFolder(t), 'Zoë');
  const link = new PathLink(`${home}\\100%\\backstory.exe`, { platform: 'win32', home, env: {} });
  await link.create();
  assert.equal(read(link.path), '@"%USERPROFILE%\\100%%\\backstory.exe" %*\r\n');
  await link.remove();
  assert.equal(existsSync(link.path), false);
});
