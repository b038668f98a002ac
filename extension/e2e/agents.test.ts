import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { branch, eventually, sampleProject, World, type Editor, type Sample } from './rig';
import { openSample, press, stepsIn } from './rig/gestures';

const title = 'Cap the delay';
let world: World;
let sample: Sample;
let editor: Editor;
const step = stepsIn(() => editor);

before(async () => {
  world = await World.start();
  sample = await sampleProject(world);
  editor = await openSample(world, sample);
  await world.reachPresent();
});

after(() => world.close());

const currentBranch = (chats: string) => editor.row(`Current branch ${branch}, ${chats}`);
const picker = () => editor.page.locator('.quick-input-widget');

function claudeTurn(prompt: string, name: string): Promise<void> {
  const text = `export function ${name}(delay: number): number {\n  return Math.min(delay, limits.${name});\n}\n`;
  return world.claudeTurn(title, sample.repo, prompt, { name: `src/webhooks/${name}.ts`, text });
}

async function toggleClaudeCode(): Promise<void> {
  await editor.run('Backstory: Choose Agents');
  await editor.pick('Claude Code');
  await press(picker(), 'OK');
}

async function agree(): Promise<void> {
  await press(editor.dialog, 'Turn On');
  await editor.toast('Automatic sync is on').waitFor();
  await editor.clearMessages();
}

step('a Claude Code chat appears as it is written, with its mark', async () => {
  await claudeTurn('Cap the delay at a minute.', 'cap');
  await editor.row(new RegExp(`${title}.*1 turn.*From Claude Code`)).waitFor();
  await claudeTurn('Give it a floor too.', 'floor');
  const row = editor.row(new RegExp(`${title}.*2 turns`));
  await row.getByText(/^Claude Code · /).waitFor();
  await row.click();
  await editor.webview.locator('header').getByText('Claude Code', { exact: true }).waitFor();
  await editor.webview.getByText('(400 cached)').first().waitFor();
  await editor.widenSidebar(140);
  await editor.screenshot('agents');
});

step('turning it off hides the chat, and offers to erase it', async () => {
  await toggleClaudeCode();
  await currentBranch('3 chats').waitFor();
  await editor.webview.getByText('its agent is turned off').waitFor();
  await editor.toast('no longer reads Claude Code').getByRole('button', { name: 'Erase Them…' }).waitFor();
  await editor.screenshot('agent-off');
  await editor.clearMessages();
});

step('automatic sync takes it in only when asked, and from then on', async () => {
  await editor.run('Backstory: Turn On Automatic Sync');
  await editor.dialog.getByText('each Cursor and Codex turn goes').waitFor();
  await agree();
  await claudeTurn('Add jitter.', 'jitter');
  await toggleClaudeCode();
  await editor.row(new RegExp(`${title}.*3 turns`)).waitFor();

  const earlier = await world.now();
  await eventually(() => assert.ok(Date.now() > earlier));
  await editor.row('Add Claude Code to Auto-Sync').click();
  await editor.pick('Claude Code');
  await editor.screenshot('agent-sync', ['dark']);
  await press(picker(), 'OK');
  await agree();
  await editor.row('Add Claude Code to Auto-Sync').waitFor({ state: 'detached' });
  await claudeTurn('Round it to seconds.', 'round');
  const prompts = async () => (await world.traces()).map(({ prompt }) => prompt);
  await eventually(async () => assert.deepEqual(await prompts(), ['Round it to seconds.']));
});
