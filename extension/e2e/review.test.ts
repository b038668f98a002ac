import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before } from 'node:test';
import { branch, Editor, eventually, sampleProject, titles, World, type Sample } from './rig';
import { CodeServer } from './rig/codeServer';
import { chooseAt, openMenu, press, stepsIn } from './rig/gestures';
import { drawnAt, hoverAt, lineWith, openFile } from './rig/lines';
import { Repo } from './rig/world';

let world: World;
let sample: Sample;
/** The reviewer's clone, and their editor. They have never run an agent. */
let clone: Repo;
let editor: Editor;
let asAuthor: (...args: string[]) => Promise<string>;
const step = stepsIn(() => editor);

before(async () => {
  world = await World.start();
  sample = await sampleProject(world);
  const author = new CodeServer(world.scratchFolder('author'), world.env);
  await author.install();
  asAuthor = (...args) => author.backstory(sample.repo.root, ...args);

  const home = world.scratchFolder('reviewer');
  clone = new Repo(world, join(home, 'storefront'));
  await sample.repo.git('clone', '--no-local', '--single-branch', '--branch', 'main', sample.repo.root, clone.root);
  await clone.git('remote', 'set-url', 'origin', (await sample.repo.git('remote', 'get-url', 'origin')).trim());
  const token = await world.call<string>('reviewersToken');
  const env = { HOME: home, GH_ENTERPRISE_TOKEN: token, STAND_IN_FORGE: sample.repo.root };
  editor = await Editor.start(world, { folder: clone.root, env, withPullRequests: true });
  await editor.openView();
});

after(() => world.close());

const byAuthor = /^@me · A webhook/;
const shows = (text: string, expected: RegExp) =>
  eventually(async () => assert.match((await drawnAt(editor, text)).before, expected));

async function load(): Promise<void> {
  await editor.clearMessages();
  await editor.run('Backstory: Load Chats from Pull Request');
  await editor.pick('by me');
}

step('a reviewer is offered the pull request’s chats, and told when there are none', async () => {
  await editor.sidebar.getByText('Reviewing a pull request?').waitFor();
  await editor.screenshot('reviewer-welcome');
  await press(editor.sidebar, 'Load Chats from Pull Request');
  await editor.page.locator('.quick-input-list', { hasText: 'by me' }).waitFor();
  await editor.screenshot('choose-pull-request', ['dark']);
  await editor.quickInput.fill('#1');
  await editor.quickInput.press('Enter');
  await editor.toast('me has attached no chats to #1').waitFor();
  await editor.clearMessages();
});

step('a miss in a pull request’s diff offers to look there, and opens the author’s turn', async () => {
  await asAuthor('attach', '--yes');
  await editor.run('Stand-In: pr');
  await chooseAt(editor, lineWith(editor, 'queue.schedule'), 'Why Is This Line Here?');
  await press(editor.toast('No chat matches line 7'), 'Look in the Pull Request');
  await editor.toast('in me’s chat').waitFor();
  assert.equal(await editor.toast('Attach').count(), 0);
  await editor.webview.locator('.turn.marked', { hasText: 'A webhook is lost' }).waitFor();
  await editor.row('Pull request 1 by me').waitFor();
  await editor.row(titles.retries).waitFor();
  await editor.screenshot('reviewer-why');
  await editor.closeTabs();
});

step('a pull request’s diff is annotated though git lacks its commits', async () => {
  await load();
  await press(editor.toast('chats by me from #1'), 'Show Prompt Annotations');
  await editor.run('Stand-In: pr');
  await shows('response.status', byAuthor);
  await editor.page.locator('.statusbar [aria-label*="Git lacks the commit"]').first().waitFor();
  await editor.screenshot('reviewer-diff');
  const text = await (await hoverAt(editor, 'queue.schedule')).innerText();
  assert.match(text, /never on a 4xx[^]* me\s[^]*Pull Request #1/);
  assert.doesNotMatch(text, /Attach|Not committed/);
  await editor.closeTabs();
});

step('so is the diff of one that is checked out, with each line’s commit', async () => {
  await clone.git('fetch', sample.repo.root, `${branch}:${branch}`);
  await clone.git('switch', branch);
  await editor.run('Stand-In: review');
  await shows('response.status', byAuthor);
  const commit = (await clone.git('rev-parse', 'HEAD~2')).slice(0, 7);
  assert.ok((await (await hoverAt(editor, 'queue.schedule')).innerText()).includes(commit));
  await editor.closeTabs();
});

step('on its branch the chats are under their author, and can only be read', async () => {
  await editor.row(/chats by me, read-only/).waitFor();
  await openFile(editor, clone.path('src/webhooks/deliver.ts'), 'await post');
  await shows('response.status', byAuthor);
  await editor.clearMessages();
  await editor.screenshot('reviewer', ['dark', 'light', 'high-contrast', 'high-contrast-light']);
  const entries = await editor.untilUndisturbed(() => openMenu(editor, editor.row(titles.retries).first()));
  assert.deepEqual(await entries.allInnerTexts(), ['Open Transcript', 'Forget Chat…']);
  await editor.page.keyboard.press('Escape');
  await editor.sidebar
    .getByRole('button', { name: /Attach|Sync/ })
    .first()
    .waitFor({ state: 'detached' });
});

step('a fetched transcript names its author, and offers no redaction', async () => {
  await editor.row(titles.retries).first().click();
  await editor.webview.locator('header').getByText('By me, fetched from a pull request').waitFor();
  const prompt = editor.webview.locator('.prompt-text', { hasText: 'A webhook is lost' });
  await prompt.selectText();
  const entries = await editor.untilUndisturbed(() => openMenu(editor, prompt));
  assert.doesNotMatch((await entries.allInnerTexts()).join(), /Redact|Attach|Sync/);
  await editor.page.keyboard.press('Escape');
  await editor.tab('deliver.ts').click();
});

step('they stay in view under GitButler, which checks out no branch', async () => {
  await clone.git('switch', '--create', 'gitbutler/workspace');
  await editor.row(/GitButler checks out none/).waitFor();
  await editor.row('From Pull Requests').waitFor();
  await clone.git('switch', branch);
  await editor.row(`Current branch ${branch}`).waitFor();
});

step('what the author takes back is gone after the next load', async () => {
  await asAuthor('detach', '--yes');
  await load();
  await editor.toast('has taken the chats off').waitFor();
  await shows('response.status', /^$/);
  await editor.row(titles.retries).first().waitFor({ state: 'detached' });
});
