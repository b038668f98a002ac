import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { branch, Editor, eventually, sampleProject, titles, World, type Sample } from './rig';

// One user's story: each test goes on from where the one before it stopped.
let world: World;
let sample: Sample;
let editor: Editor;

before(async () => {
  world = await World.start();
  sample = await sampleProject(world);
  editor = await Editor.start(world, { folder: sample.repo.root });
});
after(() => world.close());

async function listed(...wanted: string[]): Promise<void> {
  await eventually(async () => {
    const rows = await editor.sidebar.getByRole('treeitem').locator('.label-name').allInnerTexts();
    const chats = rows.filter((row) => Object.values(titles).includes(row));
    assert.deepEqual(chats, wanted);
  });
}

async function attachFromViewTitle(): Promise<void> {
  await editor.sidebar.hover();
  await editor.sidebar.getByRole('toolbar').getByRole('button', { name: 'Attach to PR' }).first().click();
}

async function promptsInOpik(): Promise<Record<string, string[]>> {
  const threads: Record<string, string[]> = {};
  for (const { threadId, prompt } of await world.traces()) {
    (threads[threadId] ??= []).push(prompt.split(' ', 2).join(' '));
  }
  return threads;
}

test('lists the branch’s chats with no set-up', async () => {
  await editor.openView();
  await listed(titles.docs, titles.retries, titles.cause);
  await editor.screenshot('sidebar');
});

test('opens a transcript with a click', async () => {
  await editor.clearMessages();
  await editor.row(titles.retries).click();
  await editor.webview.getByRole('heading', { level: 1, name: titles.retries }).waitFor();
  await editor.webview.getByText('survives a deploy').waitFor();
  await editor.closeTabs();
});

test('follows a new turn', async () => {
  await sample.chats.cause.turn('How many were lost?', { say: 'The logs show 214 failed deliveries.' });
  await editor.row(`${titles.cause}, `).filter({ hasText: '2 turns' }).waitFor();
  await listed(titles.cause, titles.docs, titles.retries);
});

test('follows git switch', async () => {
  await sample.repo.git('switch', 'main');
  await listed(titles.rounding);
  await sample.repo.git('switch', branch);
  await listed(titles.cause, titles.docs, titles.retries);
});

test('attaches the chats as one comment, after a preview', async () => {
  await attachFromViewTitle();
  const post = editor.webview.getByRole('button', { name: 'Post Comment', disabled: false });
  await post.waitFor();
  await editor.screenshot('attach');
  assert.deepEqual(await world.comments(), [], 'a preview posts nothing');

  await post.click();
  await editor.toast('Attached 3 chats').waitFor();
  const [comment = '', ...others] = await world.comments();
  assert.deepEqual(others, []);
  for (const title of [titles.cause, titles.retries, titles.docs]) {
    assert.ok(comment.includes(title), `the comment holds “${title}”`);
  }
  assert.ok(!comment.includes(titles.rounding), 'a chat of another branch stays out');
  assert.ok(!comment.includes(world.home), 'no path gives the home folder away');
});

test('attaching again edits that comment', async () => {
  await sample.chats.docs.turn('Mention the jitter too.');
  await editor.row(titles.docs).filter({ hasText: 'outdated' }).waitFor();
  await editor.run('Backstory: Attach to PR');
  await editor.webview.getByRole('button', { name: 'Update Comment' }).click();
  await editor.toast('Updated the comment').waitFor();
  const comments = await world.comments();
  assert.equal(comments.length, 1);
  assert.match(comments.join(), /Mention the jitter too/);
});

test('syncs each turn to Opik once, however often it is run', async () => {
  const { cause, retries, docs } = sample.chats;
  await editor.clearMessages();
  await editor.run('Backstory: Sync to Opik');
  await editor.dialog.getByText('Send 6 turns of 3 chats to Opik?').waitFor();
  assert.deepEqual(await world.traces(), [], 'nothing is sent before the user agrees');
  await editor.dialog.getByRole('button', { name: 'Sync' }).click();
  await editor.toast('6 turns sent').waitFor();
  const first = await world.traces();
  assert.deepEqual(await promptsInOpik(), {
    [cause.id]: ['Merchants say', 'How many'],
    [retries.id]: ['A webhook', 'Could the'],
    [docs.id]: ['Tell merchants', 'Mention the'],
  });

  await editor.run('Backstory: Sync to Opik');
  await editor.toast('is up to date').waitFor();
  assert.deepEqual(await world.traces(), first);
  await editor.screenshot('synced');
});

// Its picture is the one in the README.
test('shows where each chat stands, beside a transcript', async () => {
  await editor.clearMessages();
  await editor.widenSidebar(190);
  const row = editor.row(titles.retries).filter({ hasText: /#1.*synced/ });
  await row.locator('.monaco-tl-twistie').click();
  await editor.row('Other Branches').click();
  await row.click();
  await editor.webview
    .locator('summary', { hasText: /Edit.*deliver\.ts/ })
    .locator('.icon-chevron')
    .click();
  await editor.webview.locator('ins', { hasText: 'queue.schedule' }).waitFor();
  await editor.webview.getByRole('heading', { level: 1 }).hover();
  await editor.screenshot('overview');
});
