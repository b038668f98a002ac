import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, before } from 'node:test';
import { Editor, sampleProject, titles, World, type Sample } from './rig';
import { answer, chooseInMenu, expand, press, pressOnMessage, stepsIn } from './rig/gestures';
import { branch } from './rig/sample';

let world: World;
let sample: Sample;
let editor: Editor;
const step = stepsIn(() => editor);

before(async () => {
  world = await World.start();
  sample = await sampleProject(world);
  await world.claudeTurn('Cap the wait', sample.repo, 'Cap the wait.', { name: 'cap.ts', text: 'export {};\n' });
  editor = await Editor.start(world, { folder: sample.repo.root, serverFolder: '.cursor-server' });
});

after(() => world.close());

const page = () => editor.webview.locator('body');

step('installed in Cursor’s remote server, it says so, and still reads the other agents', async () => {
  const warning = 'installed on the remote machine';
  await editor.toast(warning).waitFor();
  await editor.row('Cap the wait').waitFor();
  await editor.screenshot('remote-side');
  await pressOnMessage(editor, warning, 'Don’t Show Again');
  await editor.clearMessages();
});

step('under GitButler the branches are listed, and none is the current one', async () => {
  await sample.repo.git('switch', '--create', 'gitbutler/workspace');
  await (await world.chat('Something private', sample.repo.root)).turn('Draft my resignation.', { say: 'Drafted.' });
  await editor.row(/GitButler checks out none/).waitFor();
  await expand(editor, `Branch ${branch}`, titles.retries);
  await expand(editor, 'Not on a Branch', 'Something private');
  assert.equal(await editor.row(/gitbutler\/workspace|No branch is checked out/).count(), 0);
  await editor.screenshot('gitbutler');
});

step('an SSH host is told its forge, and a branch’s row attaches that branch', async () => {
  // The second remote is what lets the stand-in be called over http.
  await sample.repo.git('remote', 'rename', 'origin', 'web');
  const address = new URL(await sample.repo.git('remote', 'get-url', 'web'));
  await sample.repo.git('remote', 'add', 'origin', `ssh://git@shell.invalid:2222${address.pathname}`);
  await sample.repo.git('remote', 'set-url', 'web', `http://${address.host}/nobody/nothing.git`);
  await chooseInMenu(editor, `Branch ${branch}`, 'Attach to PR');
  await press(page(), 'Name This Host…');
  await answer(editor, 'git reaches at shell.invalid', address.host);
  await editor.pick('GitHub Enterprise');
  await page()
    .getByRole('link', { name: `#${sample.pullRequest}` })
    .waitFor();
  await press(page(), 'Post Comment');
  await editor.toast('Attached').waitFor();
  const [comment = ''] = await world.comments();
  assert.ok(comment.includes(titles.retries) && !comment.includes('resignation'), comment);
});

step('a jj workspace with no .git is not offered git init', async () => {
  const folder = world.scratchFolder('jj');
  mkdirSync(join(folder, '.jj'));
  await editor.openFolder(folder);
  await editor.openView();
  await editor.sidebar.getByText('jj git colocation enable').waitFor();
  assert.equal(await editor.sidebar.getByRole('button', { name: /Initialize/ }).count(), 0);
  await editor.screenshot('jj-without-git');
});
