import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { eventually, patienceMs, sampleProject, titles, World, type Editor, type Sample } from './rig';
import { answer, chooseInMenu, openSample, press, stepsIn } from './rig/gestures';

let world: World;
let sample: Sample;
let editor: Editor;
const step = stepsIn(() => editor);

before(async () => {
  world = await World.start();
  sample = await sampleProject(world);
  const env = { OPIK_URL_OVERRIDE: undefined, OPIK_API_KEY: undefined, OPIK_WORKSPACE: undefined };
  editor = await openSample(world, sample, env);
});

after(() => world.close());

const prompts = async () => (await world.traces()).map(({ prompt }) => prompt);
const row = (title: string, state: string) => editor.row(new RegExp(`${title}.*${state}`));

step('a first sync connects, refuses a wrong key, counts, and sends', async () => {
  const { OPIK_URL_OVERRIDE = '', OPIK_API_KEY = '', OPIK_WORKSPACE = '' } = world.env;
  await editor.run('Backstory: Sync to Opik');
  await editor.page.getByPlaceholder('Where is your Opik?').waitFor();
  await editor.screenshot('opik-connect');
  await editor.pick('Self-hosted');
  await answer(editor, 'Opik’s address', OPIK_URL_OVERRIDE.replace(/api\/?$/, ''));
  await answer(editor, 'workspace’s name', OPIK_WORKSPACE);
  await answer(editor, 'API key', 'wrong');
  await editor.page.locator('.quick-input-box .error').waitFor();
  await editor.screenshot('opik-wrong-key');
  await answer(editor, 'Connect to Opik', OPIK_API_KEY);
  await answer(editor, 'Which project', 'shop');

  await editor.dialog.getByText('Send 4 turns of 3 chats').waitFor();
  assert.deepEqual(await prompts(), []);
  await editor.screenshot('opik-count');
  await press(editor.dialog, 'Sync');
  await editor.toast('“shop”: 4 turns sent').waitFor();
  assert.equal((await prompts()).length, 4);
  await row(titles.retries, 'Synced to Opik').waitFor();
});

step('automatic sync sends new turns, but not those of an excluded chat', async () => {
  await chooseInMenu(editor, titles.cause, 'Exclude from Opik');
  await row(titles.cause, 'Excluded from Opik').waitFor();
  await editor.run('Backstory: Turn On Automatic Sync');
  await press(editor.dialog, 'Turn On');
  await editor.toast('Automatic sync is on').waitFor();

  // A turn has certainly finished once another follows it.
  for (const [chat, prompt] of [
    [sample.chats.cause, 'Kept here.'],
    [sample.chats.docs, 'Sent by itself.'],
  ] as const) {
    await chat.turn(prompt, { say: 'Done.' });
    await chat.turn('Thanks.', { say: 'Welcome.' });
  }
  await eventually(async () => assert.ok((await prompts()).includes('Sent by itself.')));
  assert.ok(!(await prompts()).includes('Kept here.'));
  await editor.screenshot('opik-states');
});

step('a chat is removed from Opik after asking', async () => {
  await chooseInMenu(editor, titles.retries, 'Remove from Opik');
  await press(editor.dialog, 'Remove');
  await row(titles.retries, 'Excluded from Opik').waitFor();
  assert.ok((await world.traces()).every(({ threadId }) => threadId !== sample.chats.retries.id));
});

step('older chats go on request, with the key that was saved', async () => {
  await editor.run('Backstory: Restart');
  await editor.run('Backstory: Sync Older Chats to Opik');
  await editor.pick('storefront');
  await press(editor.dialog, 'Sync');
  await eventually(async () => assert.ok((await prompts()).some((prompt) => prompt.includes('off by a cent'))));
});

step('a chat’s thread opens in the browser', async () => {
  const opened = editor.page.context().waitForEvent('page', { timeout: patienceMs });
  await chooseInMenu(editor, titles.docs, 'Open in Opik');
  // Of an address on loopback, code-server keeps only the port.
  const page = await opened;
  await page.waitForURL(new RegExp(`/${new URL(world.env.OPIK_URL_OVERRIDE ?? '').port}/`));
  await page.close();
});

step('a sync that takes long shows progress, and can be cancelled', async () => {
  await editor.run('Backstory: Turn Off Automatic Sync');
  await editor.toast('Automatic sync is off').waitFor();
  await editor.clearMessages();
  await sample.chats.docs.turn('Never sent.', { say: 'Done.' });
  await sample.chats.docs.turn('Nor this.', { say: 'Done.' });
  await world.throttleOpik();
  await editor.run('Backstory: Sync to Opik');
  await press(editor.dialog, 'Sync');
  const progress = editor.toast('Syncing to Opik');
  await progress.waitFor();
  await editor.screenshot('opik-progress');
  await press(progress, 'Cancel');
  await progress.waitFor({ state: 'detached' });
  assert.ok(!(await prompts()).includes('Never sent.'));
  assert.equal(await editor.page.locator('.notification-toast .codicon-error').count(), 0);
});
