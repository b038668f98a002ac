import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { Editor, eventually, sampleProject, titles, World, type Sample } from './rig';
import { answer, chooseInMenu, press, stepsIn } from './rig/gestures';

let world: World;
let sample: Sample;
let editor: Editor;
const step = stepsIn(() => editor);

before(async () => {
  world = await World.start();
  sample = await sampleProject(world);
  const env = { OPIK_URL_OVERRIDE: undefined, OPIK_API_KEY: undefined, OPIK_WORKSPACE: undefined };
  editor = await Editor.start(world, { folder: sample.repo.root, env });
  await editor.openView();
  await editor.row(titles.retries).waitFor();
  await editor.clearMessages();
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
