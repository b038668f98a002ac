import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { eventually, sampleProject, titles, World, type Editor, type Sample } from './rig';
import { answer, chooseInMenu, openSample, press, stepsIn } from './rig/gestures';

let world: World;
let sample: Sample;
let editor: Editor;
const step = stepsIn(() => editor);

before(async () => {
  world = await World.start();
  sample = await sampleProject(world);
  editor = await openSample(world, sample, { GH_HOST: undefined, GH_ENTERPRISE_TOKEN: undefined });
});

after(() => world.close());

const page = () => editor.webview.locator('body');
const tick = (name: string | RegExp) => page().getByRole('checkbox', { name });
const shows = (text: string | RegExp) => page().getByText(text).first().waitFor();

async function theComment(): Promise<string> {
  const [comment = '', ...others] = await world.comments();
  assert.deepEqual(others, []);
  return comment;
}

step('an unknown host is named, a token is pasted, and the preview carries on', async () => {
  await editor.run('Backstory: Attach to PR');
  await press(page(), 'Name This Host…');
  await editor.pick('GitHub Enterprise');
  await page().getByRole('button', { name: 'Paste a Token…' }).waitFor();
  assert.ok(await page().getByRole('button', { name: 'Post Comment' }).isDisabled());
  await editor.screenshot('attach-no-token');
  await press(page(), 'Paste a Token…');
  await answer(editor, 'Token for', world.env.GH_ENTERPRISE_TOKEN ?? '');
  await page()
    .getByRole('link', { name: `#${sample.pullRequest}` })
    .waitFor();
  await shows('3 chats · 4 turns');
});

step('a preview is made again when its token goes', async () => {
  await editor.run('Backstory: Forget Saved Tokens and Keys');
  await press(editor.dialog, 'Forget');
  await shows('A token or a setting changed');
  await press(page(), 'Paste a Token…');
  await answer(editor, 'Token for', world.env.GH_ENTERPRISE_TOKEN ?? '');
  await page()
    .getByRole('link', { name: `#${sample.pullRequest}` })
    .waitFor();
  await shows('3 chats · 4 turns');
});

step('what is unticked stays out, and what is posted is what was previewed', async () => {
  await tick(titles.cause).uncheck();
  await tick(/Could the retries/).uncheck();
  await shows('2 chats · 2 turns');
  await press(page(), 'Expand All');
  await editor.screenshot('attach-ticks', ['high-contrast', 'dark', 'light']);
  await press(page(), 'Markdown');
  const previewed = await page().locator('.source').textContent();
  await sample.chats.docs.turn('Added after the preview.', { say: 'Noted.' });
  await editor.row(new RegExp(`${titles.docs}.*2 turns`)).waitFor();

  await press(page(), 'Post Comment');
  await editor.toast('Attached 2 chats').waitFor();
  const comment = await theComment();
  assert.equal(comment, previewed);
  assert.doesNotMatch(comment, /Could the retries|webhooks get lost|after the preview/);
  await editor.row(new RegExp(`${titles.docs}.*has newer turns than the comment`)).waitFor();
  await editor.screenshot('attached');
});

step('the ticks are remembered, and a pattern of the user’s is redacted', async () => {
  await editor.run('Backstory: Edit Redaction Patterns');
  await editor.pick('Add a pattern');
  await answer(editor, 'regular expression', 'exponential (');
  await editor.page.locator('.quick-input-message', { hasText: /missing closing/ }).waitFor();
  await answer(editor, 'missing closing', 'exponential \\w+');
  await editor.page.locator('.quick-input-list', { hasText: 'choose to remove' }).waitFor();
  await editor.quickInput.press('Escape');

  await editor.run('Backstory: Attach to PR');
  await page().getByRole('radio', { name: 'Full' }).check();
  await shows(/2 chats · 3 turns · [1-9]\d* redaction/);
  assert.equal(await tick(/Could the retries/).isChecked(), false);
  await press(page(), 'Update Comment');
  await editor.toast('Updated the comment').waitFor();
  assert.match(await theComment(), /after the preview/);
  assert.doesNotMatch(await theComment(), /exponential/);
});

step('one chat is detached, and then all', async () => {
  await chooseInMenu(editor, titles.docs, 'Detach from PR');
  await press(editor.dialog, 'Detach');
  await editor.toast('now has 1 chat').waitFor();
  assert.doesNotMatch(await theComment(), /after the preview/);
  await editor.run('Backstory: Detach All Chats from PR');
  await press(editor.dialog, 'Detach All');
  await eventually(async () => assert.deepEqual(await world.comments(), []));
  await editor.clearMessages();
});

step('with no pull request it offers to create one, keeps the ticks, and asks which of several', async () => {
  await sample.repo.git('switch', '--create', 'alerts');
  const chat = await world.chat('Alert on failures', sample.repo.root);
  await chat.turn('Alert us after the last attempt.', { say: 'Done.' });
  await chat.turn('An aside.', { say: 'Sure.' });
  await editor.row(/Alert on failures.*2 turns/).waitFor();
  await editor.run('Backstory: Attach to PR');
  await page().getByRole('button', { name: 'Create Pull Request' }).waitFor();
  await tick('An aside.').uncheck();
  await shows('1 chat · 1 turn');
  await editor.screenshot('attach-no-pull-request');

  await sample.repo.openPullRequest('alerts');
  const second = await sample.repo.openPullRequest('alerts');
  await press(page(), 'Try Again');
  await page()
    .getByRole('button', { name: `#${second}` })
    .click();
  await press(page(), 'Post Comment');
  await editor.toast(`#${second}`).waitFor();
  assert.doesNotMatch(await theComment(), /An aside/);
});
