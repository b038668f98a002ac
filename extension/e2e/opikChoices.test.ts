import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { eventually, sampleProject, titles, World, type Chat, type Editor, type Sample } from './rig';
import { answer, chooseInMenu, openSample, press, stepsIn } from './rig/gestures';

let world: World;
let sample: Sample;
let editor: Editor;
const step = stepsIn(() => editor);

before(async () => {
  world = await World.start();
  sample = await sampleProject(world);
  editor = await openSample(world, sample, { OPIK_PROJECT_NAME: 'alpha', OPIK_WORKSPACE: undefined });
});

after(() => world.close());

const row = (title: string, state: string) => editor.row(new RegExp(`${title}.*${state}`));
const tracesOf = async ({ id }: Chat) => (await world.traces()).filter(({ threadId }) => threadId === id);
const promptsOf = async (chat: Chat) => (await tracesOf(chat)).map(({ prompt }) => prompt);
const stillInAlpha = 'Still in Opik, in the project “alpha”';

async function connectTo({ url = world.env.OPIK_URL_OVERRIDE ?? '', project = 'alpha' }): Promise<void> {
  await editor.clearMessages();
  await editor.run('Backstory: Connect to Opik');
  await editor.pick('Self-hosted');
  await answer(editor, 'Opik’s address', url);
  await answer(editor, 'Which project', project);
  await editor.toast(`Connected to the project “${project}”`).waitFor();
}

async function remove(title: string): Promise<void> {
  await editor.clearMessages();
  await chooseInMenu(editor, title, 'Remove from Opik');
  await press(editor.dialog, 'Remove');
}

/** A turn has certainly finished once another follows it. */
async function finishTurn(chat: Chat, prompt: string): Promise<void> {
  await chat.turn(prompt, { say: 'Done.' });
  await chat.turn('Thanks.', { say: 'Welcome.' });
}

async function turnOnAutoSync(): Promise<void> {
  await editor.clearMessages();
  await editor.run('Backstory: Turn On Automatic Sync');
  await press(editor.dialog, 'Turn On');
  await editor.sidebar.getByText('auto-sync').waitFor();
}

step('removing a chat that was never synced says that it was not in Opik', async () => {
  await editor.run('Backstory: Remove from Opik');
  await editor.pick(titles.cause);
  await press(editor.page.locator('.quick-input-widget'), 'OK');
  await press(editor.dialog, 'Remove');
  await editor.toast('It was not in Opik').waitFor();
  await chooseInMenu(editor, new RegExp(`${titles.cause}.*Excluded`), 'Allow in Opik Again');
  await row(titles.cause, 'Excluded').waitFor({ state: 'detached' });
});

step('after a change of project or server, a chat is removed from where it went', async () => {
  await editor.run('Backstory: Sync to Opik');
  await press(editor.dialog, 'Sync');
  await row(titles.retries, 'Synced to Opik').waitFor();

  await connectTo({ project: 'beta' });
  await row(titles.retries, stillInAlpha).waitFor();
  await remove(titles.retries);
  await editor.toast(/Removed .* from the project “alpha”/).waitFor();
  assert.deepEqual(await tracesOf(sample.chats.retries), []);
  await row(titles.retries, 'Excluded from Opik$').waitFor();

  await connectTo({});
  await row(titles.cause, 'Synced to Opik').waitFor();
  await connectTo({ url: await world.anotherOpik() });
  await row(titles.cause, stillInAlpha).waitFor();
  await remove(titles.cause);
  await row(titles.cause, 'Excluded from Opik$').waitFor();
  assert.deepEqual(await tracesOf(sample.chats.cause), []);
  await connectTo({});
  await row(titles.docs, 'Synced to Opik').waitFor();
});

step('an excluded chat, and one whose removal failed, say that they are still in Opik and offer Remove', async () => {
  await editor.clearMessages();
  await chooseInMenu(editor, titles.docs, 'Exclude from Opik');
  await editor.toast('keeps what it has').waitFor();
  await row(titles.docs, `Excluded from Opik, ${stillInAlpha}`).waitFor();

  await world.setOpikDown(true);
  await remove(titles.docs);
  await editor.toast('1 chat is still in the project "alpha"').waitFor();
  await row(titles.docs, stillInAlpha).waitFor();
  await editor.widenSidebar(250);
  await editor.screenshot('opik-still-there');

  await world.setOpikDown(false);
  await remove(titles.docs);
  await row(titles.docs, 'Excluded from Opik$').waitFor();
  assert.deepEqual(await world.traces(), []);
});

step('consent ends when the project changes, and does not return with it', async () => {
  const chat = await world.chat('Tune the queue', sample.repo.root);
  await turnOnAutoSync();
  await connectTo({ project: 'beta' });
  await editor.toast('Automatic sync is off, because').waitFor();
  await chat.turn('In between.', { say: 'Done.' });
  await connectTo({});

  await editor.run('Backstory: Turn On Automatic Sync');
  await editor.dialog.getByText('Cursor, Claude Code and Codex turn goes to the project “alpha”').waitFor();
  await press(editor.dialog, 'Cancel');
  assert.equal(await editor.sidebar.getByText('auto-sync').count(), 0);
  const inBetween = await world.now();
  await eventually(() => assert.ok(Date.now() > inBetween));
  await turnOnAutoSync();
  await finishTurn(chat, 'After consent.');
  await eventually(async () => assert.equal((await promptsOf(chat))[0], 'After consent.'));
});

step('allowing a chat again sends only later turns, until the user asks for the rest', async () => {
  const { docs } = sample.chats;
  await finishTurn(docs, 'While excluded.');
  await row(titles.docs, '3 turns').waitFor();
  await editor.clearMessages();
  await chooseInMenu(editor, titles.docs, 'Allow in Opik Again');
  const allowed = editor.toast('sends only later turns');
  await allowed.waitFor();
  await allowed.hover(); // which keeps it showing
  await finishTurn(docs, 'Allowed.');
  await eventually(async () => assert.equal((await promptsOf(docs))[0], 'Allowed.'));

  await press(allowed, 'Sync Earlier Turns…');
  await press(editor.dialog, 'Sync');
  await eventually(async () => assert.ok((await promptsOf(docs)).includes('While excluded.')));
});

step('a large sync says its spans first, and can go without tool spans', async () => {
  await editor.run('Backstory: Turn Off Automatic Sync');
  await editor.toast('Automatic sync is off').waitFor();
  const chat = await world.chat('Port the tests', sample.repo.root);
  const steps = Array.from({ length: 1000 }, (_, number) => ({ shell: `port ${number}`, output: 'ok' }));
  await chat.add({ prompt: 'Port them all.', steps });
  await editor.clearMessages();
  await chooseInMenu(editor, 'Port the tests', 'Sync to Opik');
  await editor.dialog.getByText(/up to [\d,]+ spans, or [\d,]+ without tool spans/).waitFor();
  await editor.screenshot('opik-large');
  await press(editor.dialog, 'Sync Without Tool Spans');
  await row('Port the tests', 'Synced to Opik').waitFor();
  assert.deepEqual(
    (await tracesOf(chat)).map(({ toolSpans }) => toolSpans),
    [0],
  );
});
