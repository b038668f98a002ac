// What the user chose in or beside a preview holds, whatever happens next.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before } from 'node:test';
import type { Locator } from 'playwright-core';
import { briefly, eventually, sampleProject, titles, World, type Editor, type Sample } from './rig';
import { answer, chooseInMenu, expand, openSample, press, stepsIn } from './rig/gestures';

let world: World;
let sample: Sample;
let editor: Editor;
const step = stepsIn(() => editor);

const planning = 'Plan the launch';
const asides = ['First aside.', 'Second aside.', 'Third aside.'] as const;

before(async () => {
  world = await World.start();
  sample = await sampleProject(world);
  const chat = await world.chat(planning, sample.repo.root);
  await chat.turn(
    `Read ${join(world.home, 'clients/vega.md')} for ACME-4821 and tell ann@example.com about it.`,
    { shell: 'git status', output: '' }, // a chat that touches nothing starts unticked
    { say: 'The **Orion** launch follows the Lyra pilot. ACME-4821 blocks it.' },
  );
  for (const aside of asides) {
    await chat.turn(aside, { say: 'Noted.' });
  }
  editor = await openSample(world, sample);
});

after(() => world.close());

const page = () => editor.webview.locator('body');
const comment = () => page().getByRole('region', { name: 'Comment preview' });
const tick = (name: string | RegExp) => page().getByRole('checkbox', { name });
const shows = (text: string | RegExp) => page().getByText(text).first().waitFor();
const backstory = (...args: string[]) => editor.server.backstory(sample.repo.root, ...args);
const postButton = () => page().getByRole('button', { name: /^(Post|Update) Comment/, disabled: false });
const posted = async () => (await world.comments()).join('\n').replaceAll('\u200b', '');

async function openPreview(): Promise<void> {
  await editor.run('Backstory: Attach to PR');
  await postButton().waitFor();
}

/** With more than three chats, their turns start folded. */
async function unfold(title: string): Promise<void> {
  await page()
    .getByRole('listitem')
    .filter({ has: editor.webview.getByRole('checkbox', { name: title }) })
    .locator('summary')
    .click();
}

async function post(): Promise<void> {
  await postButton().click();
  await editor.tab('Attach to PR').waitFor({ state: 'detached' });
  await editor.clearMessages();
}

async function untilHidden(text: RegExp): Promise<void> {
  await eventually(async () => assert.doesNotMatch((await comment().textContent()) ?? '', text));
  await postButton().waitFor();
}

/** Selects the first text that matches, across elements, and gives the point at which it starts. */
function select(within: Locator, text: RegExp): Promise<{ x: number; y: number }> {
  return within.evaluate((root, source) => {
    const found = new RegExp(source).exec(root.textContent);
    const range = document.createRange();
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const [start, end] = found ? [found.index, found.index + found[0].length] : [-1, -1];
    for (let at = 0, node = texts.nextNode(); node; at += node.textContent?.length ?? 0, node = texts.nextNode()) {
      const past = at + (node.textContent?.length ?? 0);
      if (at <= start && start < past) {
        range.setStart(node, start - at);
      }
      if (at < end && end <= past) {
        range.setEnd(node, end - at);
      }
    }
    range.startContainer.parentElement?.scrollIntoView({ block: 'center' });
    getSelection()?.removeAllRanges();
    getSelection()?.addRange(range);
    const [first] = range.getClientRects();
    const origin = root.getBoundingClientRect();
    return { x: (first?.x ?? 0) - origin.x + 4, y: (first?.y ?? 0) - origin.y + 4 };
  }, text.source);
}

async function redactFromMenu(within: Locator, text: RegExp): Promise<void> {
  await editor.untilUndisturbed(async () => {
    await within.click({ button: 'right', position: await select(within, text), ...briefly });
    await editor.page.locator('.monaco-menu').getByRole('menuitem', { name: 'Redact This' }).hover(briefly);
    await editor.page.locator('.monaco-menu .action-item.focused', { hasText: 'Redact This' }).waitFor(briefly);
  });
  await editor.page.keyboard.press('Enter');
}

async function addPattern(pattern: string): Promise<void> {
  await editor.run('Backstory: Edit Redaction Patterns');
  await editor.pick('Add a pattern');
  await answer(editor, 'regular expression', pattern);
  await editor.page.locator('.quick-input-list', { hasText: 'choose to remove' }).waitFor();
  await editor.quickInput.press('Escape');
}

step('a pattern that another process adds voids the open preview, which is made again', async () => {
  await openPreview();
  await page().getByRole('radio', { name: 'Full' }).check();
  await comment().getByText('Noted.').first().waitFor({ state: 'attached' });
  await press(page(), 'Expand All');
  await backstory('privacy', 'add-pattern', 'exponential');
  await shows('A privacy choice changed, so the preview was made again.');
  await untilHidden(/exponential/);
});

step('a new pattern says how many places it matches, and hides what the user saw', async () => {
  await addPattern('Orion launch');
  await editor.toast('matches 1 place in 1 chat').waitFor();
  await untilHidden(/Orion/);
  await addPattern('Orion lunch');
  await editor.toast('matches nothing').waitFor();
  await editor.clearMessages();
  await addPattern(/ann@\S+/.exec((await comment().textContent()) ?? '')?.[0] ?? '');
  await untilHidden(/example\.com/);
  await editor.clearMessages();
});

step('Redact This hides a selection in the preview, and can be undone', async () => {
  await select(comment(), /ACME-.?4821/);
  await press(page(), 'Redact This');
  await editor.toast('matches 2 places in 1 chat').waitFor();
  await untilHidden(/4821/);
  await editor.screenshot('attach-redact-this');
  await editor.clearMessages();

  await redactFromMenu(comment(), /~\S+vega\.md/);
  await untilHidden(/vega/);
  await editor.clearMessages();

  await redactFromMenu(comment(), /blocks it/);
  await untilHidden(/blocks it/);
  await press(editor.toast('matches 1 place'), 'Undo');
  await comment().getByText('blocks it').waitFor();
  await post();
  assert.match(await posted(), /blocks it/);
  assert.doesNotMatch(await posted(), /exponential|Orion|example\.com|4821|vega/);
});

step('Redact This works in a transcript too', async () => {
  await editor.row(planning).click();
  await shows('Lyra pilot');
  await redactFromMenu(page().getByRole('article').first(), /Lyra pilot/);
  await editor.toast('matches 1 place in 1 chat').waitFor();
  assert.doesNotMatch(await backstory('attach', '--dry-run', '--mode', 'full'), /Lyra/);
  await editor.closeTabs();
  await editor.clearMessages();
});

step('a comment that was changed by hand or by a command is not overwritten unseen', async () => {
  await openPreview();
  await world.appendToComments('Edited by hand.');
  await postButton().click();
  await shows('The comment on the pull request changed');
  assert.match(await posted(), /Edited by hand/);

  await postButton().waitFor();
  await backstory('detach', sample.chats.cause.id, '--yes');
  await tick(titles.cause)
    .and(page().getByRole('checkbox', { checked: false }))
    .waitFor();
  await post();
  assert.doesNotMatch(await posted(), /never arrive/);
});

step('a tick sticks while the forge is silent, though the preview is closed, reloaded or replaced', async () => {
  const leaveBy = {
    [asides[0]]: () => press(page(), 'Cancel'),
    [asides[1]]: () => editor.reload(),
    [asides[2]]: () => chooseInMenu(editor, titles.docs, 'Attach to PR'),
  };
  for (const [aside, leave] of Object.entries(leaveBy)) {
    await editor.row(planning).waitFor();
    await openPreview();
    await unfold(planning);
    await world.silenceGitHub(true);
    // The first click starts a preview that hangs, and the second must not wait for it.
    await page()
      .getByRole('radio', { checked: false, name: /^(Brief|Full)/ })
      .click();
    await tick(aside).uncheck();
    await leave();
    await world.silenceGitHub(false);
  }
  await editor.closeTabs();
  await openPreview();
  await post();
  assert.match(await posted(), /blocks it/);
  assert.doesNotMatch(await posted(), /aside/);
});

step('a turn that was held back stays off through Detach All', async () => {
  await openPreview();
  await unfold(titles.retries);
  await tick(titles.retries).uncheck();
  await shows('0 of 2 turns');
  await tick(/Could the retries/).check();
  await shows('1 of 2 turns');
  await post();
  for (const attachAgain of [openPreview, () => chooseInMenu(editor, titles.retries, 'Attach to PR')]) {
    await editor.run('Backstory: Detach All Chats from PR');
    await press(editor.dialog, 'Detach All');
    await editor.toast('has no Backstory comment').waitFor();
    // A row that is being redrawn loses a menu command.
    await editor
      .row(/Attached to/)
      .first()
      .waitFor({ state: 'detached' });
    await attachAgain();
    await post();
    assert.match(await posted(), /Could the retries/);
    assert.doesNotMatch(await posted(), /A webhook is lost/);
  }
});

step('a chat of another branch gets its badge, and is detached, in its own row', async () => {
  await expand(editor, 'Other Branches', 'Branch main');
  await expand(editor, 'Branch main', titles.rounding);
  await chooseInMenu(editor, titles.rounding, 'Attach to PR');
  await post();
  assert.match(await posted(), /off by a cent/);
  const attached = editor.row(new RegExp(`${titles.rounding}.*Attached to #${sample.pullRequest}`));
  const badge = () =>
    attached.locator('.monaco-icon-label').evaluate((label) => getComputedStyle(label, '::after').content);
  await eventually(async () => assert.match(await badge(), /PR/));
  await editor.screenshot('attached-from-another-branch');

  await chooseInMenu(editor, titles.rounding, 'Detach from PR');
  await press(editor.dialog, 'Detach');
  await attached.waitFor({ state: 'detached' });
  assert.match(await posted(), /Could the retries/);
  assert.doesNotMatch(await posted(), /off by a cent/);
});
