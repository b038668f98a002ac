import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, before } from 'node:test';
import { branch, Editor, eventually, sampleProject, titles, World, type Sample } from './rig';
import { chooseInMenu, expand, killSidecar, openMenu, press, stepsIn } from './rig/gestures';

const stray = 'A chat from a deleted folder';
let world: World;
let sample: Sample;
let editor: Editor;
const step = stepsIn(() => editor);

before(async () => {
  world = await World.start();
  await (await world.chat(stray, join(world.home, 'gone'))).turn('What is a monad?', { say: 'A pattern.' });
  sample = await sampleProject(world);
  editor = await Editor.start(world, { folder: sample.repo.root });
});

after(() => world.close());

const status = (text: string) => editor.page.locator('.statusbar-item', { hasText: text });
const found = (text: string) => editor.page.locator('.quick-input-list', { hasText: text });
const menuOf = (row: string) => editor.untilUndisturbed(() => openMenu(editor, editor.row(row)));
const currentBranch = (chats: string) => editor.row(`Current branch ${branch}, ${chats}`);

step('the first run shows the view and says where the local copy is; later, the status bar leads there', async () => {
  await editor.toast(/keeps a local copy of your Cursor, Claude Code and Codex chats in ~/).waitFor();
  await editor.row(titles.retries).waitFor();
  assert.equal(await editor.toast('installed on the remote machine').count(), 0);
  await editor.clearMessages();
  await editor.run('View: Show Explorer');
  await editor.row(titles.retries).waitFor({ state: 'hidden' });
  await status('3 chats').click();
  await editor.row(titles.retries).waitFor();
});

step('the tree shows this branch, the others, and the chats on none', async () => {
  await currentBranch('3 chats').waitFor();
  await status('3 chats').waitFor();
  await expand(editor, 'Not on a Branch', stray);
  await expand(editor, 'Other Branches', 'Branch main');
  await expand(editor, 'Branch main', titles.rounding);
  await expand(editor, titles.retries, /^Turn 2: Could the retries/);
  // A refresh of the tree closes the tooltip, and the pointer must come anew to open it.
  await eventually(async () => {
    await editor.page.mouse.move(800, 600);
    await editor.row(titles.retries).hover();
    await editor.page.locator('.monaco-hover', { hasText: /checked\sout/ }).waitFor({ timeout: 5000 });
  });
  await editor.screenshot('sidebar');
});

step('a changed file opens', async () => {
  await editor.row(/^Changed file src\/webhooks\/deliver\.ts/).click();
  await editor.tab('deliver.ts').waitFor();
});

step('a chat is linked, unlinked and forgotten from its row', async () => {
  await chooseInMenu(editor, stray, 'Link to Branch');
  await editor.pick(branch);
  await currentBranch('4 chats').waitFor();
  await chooseInMenu(editor, stray, 'Unlink from Branch');
  await currentBranch('3 chats').waitFor();
  await chooseInMenu(editor, titles.cause, 'Forget Chat');
  await press(editor.dialog, 'Forget');
  await currentBranch('2 chats').waitFor();
  await editor.clearMessages();
});

step('several selected chats are copied as Markdown', async () => {
  await editor.row(titles.docs).click();
  await editor.webview.getByRole('heading', { level: 1, name: titles.docs }).waitFor();
  await editor.row(titles.retries).click({ modifiers: ['ControlOrMeta'] });
  await menuOf(titles.retries);
  await editor.screenshot('sidebar-menu');
  await editor.page.keyboard.press('Escape');
  await chooseInMenu(editor, titles.retries, 'Copy as Markdown');
  await editor.toast('Copied 2 chats').waitFor();
  const copied = await editor.page.evaluate(() => navigator.clipboard.readText());
  assert.ok(copied.includes(titles.docs) && copied.includes(titles.retries));
  assert.ok(!copied.includes(world.home));
});

step('local-only hides the buttons that send', async () => {
  const attach = editor.sidebar.locator('.title-actions').getByRole('button', { name: 'Attach to PR' });
  const toggle = async () => {
    await editor.run('Backstory: Set Local-Only');
    await editor.pick('This repository');
    await press(editor.page.locator('.quick-input-widget'), 'OK');
  };
  await attach.waitFor();
  await toggle();
  await attach.waitFor({ state: 'detached' });
  await editor.row(titles.docs).locator('[aria-label="Attach to PR"]').waitFor({ state: 'detached' });
  assert.doesNotMatch((await (await menuOf(titles.docs)).allTextContents()).join(), /Attach|Sync/);
  await editor.screenshot('local-only');
  await editor.page.keyboard.press('Escape');
  await toggle();
  await attach.waitFor();
  await editor.clearMessages();
});

step('a killed sidecar comes back, and misses nothing', async () => {
  await killSidecar(editor);
  await sample.chats.docs.turn('Mention the jitter too.', { say: 'Done.' });
  await editor.row(new RegExp(`${titles.docs}.*2 turns`)).waitFor();
  assert.equal(editor.sidecarPids().length, 1);
});

step('a sidecar that hangs is said to, and replaced', async () => {
  const [hung = NaN] = editor.sidecarPids();
  await editor.run('Backstory: Search Chats');
  await found(titles.retries).waitFor();
  // The warnings last only until the restart, so the watch for them starts first.
  const warned = Promise.all([
    editor.sidebar.getByText('is not answering').waitFor(),
    currentBranch('2 chats').waitFor({ state: 'detached' }),
    found('is not answering').waitFor(),
  ]);
  process.kill(hung, 'SIGSTOP');
  await Promise.all([warned, sample.repo.git('switch', 'main')]);
  await editor.screenshot('sidecar-hangs', ['light']);
  await found(titles.rounding).waitFor();
  await editor.page.keyboard.press('Escape');
  await editor.row('Current branch main').waitFor();
  assert.ok(!editor.sidecarPids().includes(hung));
  await sample.repo.git('switch', branch);
  await currentBranch('2 chats').waitFor();
});

step('an action that a hung sidecar dropped is named', async () => {
  const [hung = NaN] = editor.sidecarPids();
  await expand(editor, 'Not on a Branch', stray);
  await chooseInMenu(editor, stray, 'Link to Branch');
  await editor.page.getByPlaceholder('Choose a branch').fill(branch);
  await editor.page.locator('.quick-input-list .monaco-list-row.focused', { hasText: branch }).waitFor();
  process.kill(hung, 'SIGSTOP');
  // By one key, since an action that comes after the hang is noticed waits for the restart, and is done.
  await editor.page.keyboard.press('Enter');
  await editor.row('Restart Backstory').waitFor();
  await killSidecar(editor);
  await editor.toast('Link to Branch was not done').waitFor();
  await currentBranch('2 chats').waitFor();
  await editor.screenshot('action-dropped', ['light']);
  await editor.clearMessages();
});

step('a sidecar that keeps dying is given up on, until it is restarted', async () => {
  await eventually(async () => {
    for (const pid of editor.sidecarPids()) {
      process.kill(pid, 'SIGKILL');
    }
    assert.ok(await editor.sidebar.getByText(/stopped 5 times/).isVisible());
  });
  await editor.screenshot('sidecar-stopped');
  await editor.row('Restart Backstory').click();
  await currentBranch('2 chats').waitFor();
});

step('an empty branch and a detached HEAD each say so', async () => {
  await sample.repo.git('switch', '--create', 'fresh', 'main');
  await editor.row('Link an Earlier Chat').waitFor();
  await editor.screenshot('empty-branch');
  await sample.repo.git('switch', '--detach');
  await editor.row('No branch is checked out').waitFor();
  await editor.row('Load Chats from Pull Request').waitFor();
  await sample.repo.git('switch', branch);
});

step('a window with several folders has a tree for each checkout', async () => {
  const other = await world.repo('billing');
  await (await world.chat('Add invoices', other.root)).turn('Add invoices.', { say: 'Added.' });
  const folders = [sample.repo.root, sample.repo.path('src'), other.root, world.scratchFolder('notes')];
  const workspace = join(world.home, 'both.code-workspace');
  writeFileSync(workspace, JSON.stringify({ folders: folders.map((path) => ({ path })) }));
  await editor.page.goto(new URL(`?workspace=${encodeURIComponent(workspace)}`, editor.page.url()).href);
  await editor.openView();
  await editor.row(/^billing/).waitFor();
  await currentBranch('2 chats').waitFor();
  assert.equal(await editor.row(/^Current branch/).count(), 2);
  await editor.screenshot('multi-root');
});

step('a folder of projects has a tree for each, and for one that is made later', async () => {
  const projects = dirname(sample.repo.root);
  await editor.openFolder(projects);
  await editor.openView();
  await editor.row(/^billing/).waitFor();
  await currentBranch('2 chats').waitFor();
  await world.repo('accounts');
  await editor.row(/^accounts/).waitFor();

  await editor.quickOpen('deliver.ts', 'deliver.ts');
  await status('2 chats').waitFor();
  await editor.screenshot('folder-of-projects');
  await editor.run('Backstory: Search Chats');
  await editor.page.locator('.quick-input-title', { hasText: 'accounts, billing' }).waitFor();
  await editor.quickInput.fill('invoices');
  await found('Add invoices').waitFor();
  await editor.page.keyboard.press('Escape');
});

step('a folder with no repository says what to do', async () => {
  await editor.openFolder(world.scratchFolder('plain'));
  await editor.openView();
  await editor.sidebar.getByText('not in a git repository').waitFor();
  await editor.screenshot('no-repository');
});

step('a machine with no Cursor says what to do', async () => {
  const repo = await world.repo('elsewhere');
  editor.server.configure({ 'backstory.cursorDir': join(world.home, 'nowhere') });
  await editor.openFolder(repo.root);
  await editor.openView();
  await editor.sidebar.getByRole('button', { name: 'Set Cursor’s Folder' }).waitFor();
  await editor.screenshot('no-cursor');
  await editor.sidebar.getByText('see where Backstory looked').click();
  for (const folder of ['~/nowhere', '~/.claude', '~/.codex']) {
    await editor.page.locator('.part.editor .view-line', { hasText: `Looked in ${folder}` }).waitFor();
  }
  await editor.screenshot('where-it-looked', ['light']);
});

step('without Cursor, a branch with no chats leaves those of the others in view', async () => {
  await sample.repo.git('switch', 'fresh');
  await editor.openFolder(sample.repo.root);
  await editor.openView();
  await editor.sidebar.getByText('There is no Cursor folder').waitFor();
  await expand(editor, 'Other Branches', `Branch ${branch}`);
  await expand(editor, `Branch ${branch}`, titles.retries);
  await editor.row('See Where Backstory Looked').waitFor();
  await editor.screenshot('saved-chats');
});
