import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { briefly, eventually, sampleProject, World, type Editor } from './rig';
import { chooseAt, openSample, press, stepsIn } from './rig/gestures';

const elsewhere = 'Tune the invoice outage alert';
let world: World;
let editor: Editor;
const step = stepsIn(() => editor);

before(async () => {
  world = await World.start();
  const billing = await world.repo('billing');
  await (await world.chat(elsewhere, billing.root)).turn('Page us sooner in an outage.', { say: 'Done.' });
  editor = await openSample(world, await sampleProject(world));
});

after(() => world.close());

const found = (text: string) => editor.page.locator('.quick-input-list .monaco-list-row', { hasText: text });

async function search(words: string): Promise<void> {
  await editor.run('Backstory: Search Chats');
  await editor.page.getByPlaceholder('Search titles').pressSequentially(words);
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

step('a line that no chat matches gets that answer', async () => {
  await askWhy('deliver.ts', 'await post');
  await editor.toast('No chat matches line 5').waitFor();
  await editor.clearMessages();
});

step('a line opens the turn that wrote it, which can be attached alone', async () => {
  await askWhy('backoff.ts', 'Math.random');
  await editor.webview.locator('.turn.marked', { hasText: 'after an outage' }).waitFor();
  await editor.screenshot('why');
  // The message may have left the corner by now.
  await editor.run('Notifications: Show Notifications');
  const message = editor.page.locator('.notifications-center .notification-list-item', { hasText: 'turn 2 of' });
  await press(message, 'Attach This Turn');
  await editor.tab('Attach to PR').waitFor();
  await editor.webview.getByText('1 chat · 1 turn').waitFor();
  assert.ok(await editor.webview.getByRole('checkbox', { name: /Could the retries/ }).isChecked());
});
