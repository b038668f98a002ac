import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, before } from 'node:test';
import { eventually, sampleProject, titles, World, type Editor, type Sample } from './rig';
import { openSample, press, stepsIn } from './rig/gestures';

let world: World;
let sample: Sample;
let editor: Editor;
const step = stepsIn(() => editor);

before(async () => {
  world = await World.start();
  sample = await sampleProject(world);
  editor = await openSample(world, sample);
});

after(() => world.close());

const other = { command: 'other', args: [] };
const mcpFile = () => join(world.home, '.cursor/mcp.json');
const command = () => join(world.home, '.local/bin/backstory');
const servers = () =>
  (JSON.parse(readFileSync(mcpFile(), 'utf8')) as { mcpServers: Record<string, typeof other> }).mcpServers;

async function setUpMcp(existing: string): Promise<void> {
  mkdirSync(dirname(mcpFile()), { recursive: true });
  writeFileSync(mcpFile(), existing);
  await editor.run('Backstory: Set Up MCP');
  await press(editor.dialog, 'Set Up');
}

step('MCP set-up refuses a broken file, and keeps the entries of a sound one', async () => {
  await setUpMcp('{ "mcpServers": ');
  await editor.toast('has a mistake on line 1').waitFor();
  await setUpMcp(JSON.stringify({ mcpServers: { other } }));
  await editor.toast('one of Cursor’s MCP servers').waitFor();
  assert.deepEqual(servers().other, other);
  assert.deepEqual(servers().backstory?.args, ['mcp', '--folder', '${workspaceFolder}']);
  assert.match(execFileSync(servers().backstory?.command ?? '', ['mcp', '--help'], { encoding: 'utf8' }), /--folder/);
});

step('the installed command lists the same chats', async () => {
  await editor.run("Backstory: Install 'backstory' Command in PATH");
  await editor.toast('installed as ~/.local/bin/backstory').waitFor();
  const listed = execFileSync(command(), ['list'], { cwd: sample.repo.root, env: world.env, encoding: 'utf8' });
  assert.ok(listed.includes(titles.retries));
  await editor.clearMessages();
});

step('a problem report holds the doctor’s findings, and no chat text or home path', async () => {
  await editor.run('Backstory: Report a Problem');
  const report = editor.page.locator('.part.editor .view-lines', { hasText: 'Doctor' });
  await report.waitFor();
  const text = (await report.innerText()).replaceAll('\u00a0', ' ');
  assert.match(text, /state\.vscdb/);
  assert.ok(!text.includes(world.home) && !text.includes(titles.retries));
  await editor.screenshot('problem-report');
});

step('Remove All Data leaves nothing, and Backstory stays off until it is started', async () => {
  const dataDir = join(servers().backstory?.command ?? '', '../..');
  const leftOver = () => (existsSync(dataDir) ? readdirSync(dataDir) : []);
  assert.notDeepEqual(leftOver(), []);
  await editor.run('Backstory: Remove All Data');
  await editor.dialog.waitFor();
  await editor.screenshot('remove-all-data');
  await press(editor.dialog, 'Remove All Data');
  await editor.toast('data is removed').waitFor();
  assert.deepEqual(servers(), { other });
  assert.deepEqual(readdirSync(dirname(command())), []);

  await editor.reload();
  await editor.openView();
  await editor.sidebar.getByText('it is turned off').waitFor();
  await eventually(() => assert.deepEqual(editor.sidecarPids(), []));
  assert.deepEqual(leftOver(), []);
  await press(editor.sidebar, 'Start Backstory');
  await editor.row(titles.retries).waitFor();
});

step('Get Started opens once, and its buttons work', async () => {
  await editor.run('View: Show Explorer');
  await editor.run('Backstory: Get Started');
  await editor.webview.getByRole('heading', { name: 'Share chats on a pull request' }).waitFor();
  await editor.webview.getByRole('link', { name: 'Show Chats' }).click();
  await editor.row(titles.retries).waitFor();
  await editor.run('Backstory: Get Started');
  await editor.clearMessages();
  await editor.screenshot('get-started', ['dark', 'light', 'high-contrast']);
  assert.equal(await editor.tab('Get Started with Backstory').count(), 1);
});
