import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import type { Summary } from '../src/protocol';
import { briefly, eventually, sampleProject, World, type Editor } from './rig';
import { chooseAt, chooseInMenu, openSample, press, pressOnMessage, stepsIn } from './rig/gestures';
import { branch, titles } from './rig/sample';

const elsewhere = 'Tune the invoice outage alert';
let world: World;
let editor: Editor;
const step = stepsIn(() => editor);

before(async () => {
  world = await World.start();
  const billing = await world.repo('billing');
  await (await world.chat(elsewhere, billing.root)).turn('Page us sooner in an outage.', { say: 'Done.' });
  const sample = await sampleProject(world);
  const chat = sample.chats.cause;
  const helper = await chat.subagent('Look for callers');
  await chat.turn('Is the database up?', { shell: 'make ping', output: 'connect \x1b[4mECONNREFUSED\x1b[0m' });
  await helper.turn('Find them.', { say: 'Only applyWinterCoupon does.' });
  await chat.turn('Who reads coupons?', { task: 'Look for callers', subagent: helper.id });
  await sample.repo.git('branch', 'spring-sale');
  editor = await openSample(world, sample);
});

after(() => world.close());

const found = (text: string) => editor.page.locator('.quick-input-list .monaco-list-row', { hasText: text });
const marked = (text: string) => editor.webview.locator('mark.match', { hasText: text });

async function search(words: string): Promise<void> {
  await editor.run('Backstory: Search Chats');
  // All at once: the rows for a word's first letters would pass for the answer, and then be replaced.
  await editor.page.getByPlaceholder('Search titles').fill(words);
}

async function undo(message: string): Promise<void> {
  await pressOnMessage(editor, message, 'Undo');
  await editor.clearMessages();
}

function untilLinks(...expected: string[]): Promise<void> {
  return eventually(async () => {
    const chats = JSON.parse(await editor.server.backstory(world.home, 'list', '--all', '--json')) as Summary[];
    const links = chats.find(({ title }) => title === titles.cause)?.branches;
    assert.deepEqual(
      links?.map(({ name, evidence }) => `${name}: ${evidence.join(' ')}`),
      expected,
    );
  });
}

async function askWhy(file: string, text: string): Promise<void> {
  const line = editor.page.locator('.view-line', { hasText: text });
  // The list of files is drawn anew as results arrive, which can lose the click.
  await eventually(async () => {
    await editor.quickOpen(file, file);
    await line.waitFor(briefly);
  });
  await chooseAt(editor, line, 'Why Is This Line Here?');
}

step('search answers as you type, and opens the matching turn', async () => {
  await search('outage');
  await found('after an outage').waitFor();
  assert.equal(await found(elsewhere).count(), 0);
  await editor.screenshot('search');
  await editor.quickInput.press('Enter');
  await editor.webview.locator('.turn.marked', { hasText: 'after an outage' }).waitFor();
  await editor.closeTabs();
});

step('search widens to the whole machine', async () => {
  await search('invoice');
  await found('No chat holds').waitFor();
  await editor.pick('every chat on this machine');
  await found(elsewhere).waitFor();
  await editor.quickInput.press('Escape');
});

step('search finds part of a name, in quotation marks, in a subagent', async () => {
  await search('“winter”');
  await found('In a subagent: Only applyWinterCoupon').waitFor();
  await editor.quickInput.press('Enter');
  await editor.webview.locator('.turn.marked', { hasText: 'Who reads coupons?' }).waitFor();
  await marked('Winter').waitFor();
  await editor.screenshot('search-subagent');
  await editor.closeTabs();
});

step('a miss offers to search tool output too', async () => {
  await search('econnrefused');
  await found('No chat holds').waitFor();
  await editor.screenshot('search-miss');
  await editor.pick('tool output and diffs too');
  await found('connect ECONNREFUSED').waitFor();
  await editor.quickInput.press('Enter');
  await editor.webview.locator('.turn.marked', { hasText: 'Is the database up?' }).waitFor();
  await marked('ECONNREFUSED').waitFor();
  await editor.webview.locator('.output', { hasText: /^connect ECONNREFUSED$/ }).waitFor();
  await editor.closeTabs();
});

step('a chat is linked to a branch that has no chats, and that is undone', async () => {
  await chooseInMenu(editor, titles.cause, 'Link to Branch');
  await found('spring-sale').filter({ hasText: 'no chats' }).waitFor();
  assert.deepEqual([await found('main').count(), await found(branch).count()], [1, 0]);
  await editor.screenshot('link-branches');
  await editor.pick('spring-sale');
  await untilLinks(`${branch}: checkout`, 'spring-sale: manual');
  await undo('Linked');
  await untilLinks(`${branch}: checkout`);
});

step('an unlink is undone, and leaves no link by hand', async () => {
  await chooseInMenu(editor, titles.cause, 'Unlink from Branch');
  await editor.row(titles.cause).waitFor({ state: 'detached' });
  await undo('Unlinked');
  await editor.row(titles.cause).waitFor();
  await untilLinks(`${branch}: checkout`);
});

step('Enter forgets nothing, and forgetting is undone', async () => {
  await chooseInMenu(editor, titles.docs, 'Forget Chat');
  await editor.dialog.locator('.monaco-button:focus', { hasText: 'Keep' }).waitFor();
  await editor.screenshot('forget');
  await editor.page.keyboard.press('Enter');
  await editor.dialog.waitFor({ state: 'detached' });
  await chooseInMenu(editor, titles.docs, 'Forget Chat');
  await press(editor.dialog, 'Forget');
  await editor.row(titles.docs).waitFor({ state: 'detached' });
  await undo('Forgot');
  await editor.row(titles.docs).waitFor();
});

step('a line that no chat matches gets that answer', async () => {
  await askWhy('deliver.ts', 'await post');
  await editor.toast('No chat matches line 5').waitFor();
  await editor.clearMessages();
});

step('a line opens the turn that wrote it, which can be attached alone', async () => {
  await askWhy('backoff.ts', 'Math.random');
  await editor.webview.locator('.turn.marked', { hasText: 'after an outage' }).waitFor();
  await editor.screenshot('why');
  await pressOnMessage(editor, 'turn 2 of', 'Attach This Turn');
  await editor.tab('Attach to PR').waitFor();
  await editor.webview.getByText('1 chat · 1 turn').waitFor();
  assert.ok(await editor.webview.getByRole('checkbox', { name: /Could the retries/ }).isChecked());
});
