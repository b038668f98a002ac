import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before } from 'node:test';
import { briefly, Editor, eventually, World } from './rig';
import { chooseInMenu, press, stepsIn } from './rig/gestures';

const title = 'Cache the catalogue';
const prompt = 'Keep the catalogue in memory for a minute.';
let world: World;
let editor: Editor;
const step = stepsIn(() => editor);

before(async () => {
  world = await World.start();
  const repo = await world.repo('catalogue', { isPublic: true });
  await repo.git('commit', '--allow-empty', '--message', 'Start');
  await repo.git('switch', '--create', 'cache');
  await (await world.chat(title, repo.root)).turn(prompt, { say: 'Done.' });
  await repo.openPullRequest('cache');
  editor = await Editor.start(world, { folder: repo.root });
  await editor.openView();
  await editor.row(title).waitFor();
  await editor.clearMessages();
});

after(() => world.close());

step('a public repository gets a warning, and link mode syncs first and posts no chat text', async () => {
  const page = editor.webview.locator('body');
  await editor.run('Backstory: Attach to PR');
  await page
    .getByText(/cannot be undone/)
    .first()
    .waitFor();
  await page.getByRole('radio', { name: 'Link' }).check();
  await page
    .getByText(/access to/)
    .first()
    .waitFor();
  await editor.screenshot('attach-public-link');
  assert.deepEqual(await world.traces(), []);

  await press(page, 'Post Comment');
  await editor.toast('Attached 1 chat').waitFor();
  const [comment = ''] = await world.comments();
  assert.match(comment, /Cache the catalogue.*thread=/s);
  assert.ok(!comment.includes(prompt));
  assert.equal((await world.traces()).length, 1);
  await editor.clearMessages();
});

step('a chat is exported to a file', async () => {
  await chooseInMenu(editor, title, 'Export');
  const file = await eventually(async () => {
    const offered = await editor.quickInput.inputValue();
    assert.match(offered, /catalogue\/chat-\w{8}\.md$/);
    return offered;
  });
  // The dialog ignores Enter while it lists a folder.
  await eventually(async () => {
    if (await editor.quickInput.isVisible()) {
      await editor.quickInput.press('Enter', briefly);
    }
    await editor.toast('Exported').waitFor(briefly);
  });
  assert.ok(readFileSync(file, 'utf8').includes(prompt));
});
