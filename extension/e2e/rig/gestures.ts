import { test } from 'node:test';
import type { Locator } from 'playwright-core';
import { Editor } from './editor';
import { briefly, eventually } from './process';
import { titles, type Sample } from './sample';
import type { World } from './world';

/** Opens the context menu of a row or a line, and gives its entries. */
export async function openMenu(editor: Editor, target: Locator): Promise<Locator> {
  await target.click({ button: 'right', position: { x: 60, y: 8 }, ...briefly });
  const entries = editor.page.locator('.monaco-menu').getByRole('menuitem');
  await entries.first().waitFor(briefly);
  return entries;
}

/** By keyboard, since a menu ignores clicks for its first moments. */
export async function chooseAt(editor: Editor, target: Locator, title: string): Promise<void> {
  await editor.untilUndisturbed(async () => {
    await (await openMenu(editor, target)).filter({ hasText: title }).hover(briefly);
    await editor.page.locator('.monaco-menu .action-item.focused', { hasText: title }).waitFor(briefly);
  });
  await editor.page.keyboard.press('Enter');
  // Left over a row, the pointer brings up a tooltip that covers what is to be pressed next.
  await editor.page.mouse.move(0, 0);
}

export async function chooseInMenu(editor: Editor, row: string | RegExp, title: string): Promise<void> {
  await chooseAt(editor, editor.row(row), title);
}

/** Tries until the child shows: while rows are arriving, a click can miss its row. */
export async function expand(editor: Editor, name: string | RegExp, child: string | RegExp): Promise<void> {
  await eventually(async () => {
    if ((await editor.row(name).getAttribute('aria-expanded')) === 'false') {
      await editor.row(name).locator('.monaco-tl-twistie').click();
    }
    await editor.row(child).waitFor(briefly);
  });
}

export async function press(within: Locator, title: string): Promise<void> {
  await within.getByRole('button', { name: title, exact: true }).click();
}

/** Goes by the list of notifications, since a message leaves the corner after some seconds. */
export async function pressOnMessage(editor: Editor, message: string, title: string): Promise<void> {
  await editor.run('Notifications: Show Notifications');
  await press(editor.page.locator('.notifications-center .notification-list-item', { hasText: message }), title);
}

/** Types into the input box, once it shows the question. */
export async function answer(editor: Editor, question: string | RegExp, text: string): Promise<void> {
  await editor.page.locator('.quick-input-widget', { hasText: question }).waitFor();
  await editor.quickInput.fill(text);
  await editor.quickInput.press('Enter');
}

/** Kills the sidecar, waiting first for one to be there. */
export async function killSidecar(editor: Editor): Promise<number> {
  return eventually(() => {
    const [pid] = editor.sidecarPids();
    if (pid === undefined) {
      throw new Error('No sidecar is running.');
    }
    process.kill(pid, 'SIGKILL');
    return pid;
  });
}

/** Makes tests that build on one another in one editor. The first to fail is pictured, and the rest are skipped. */
export function stepsIn(editor: () => Editor): (name: string, body: () => Promise<void>) => void {
  let failed = false;
  return (name, body) => {
    test(name, async (t) => {
      if (failed) {
        t.skip('an earlier step failed');
        return;
      }
      await body().catch(async (error: unknown) => {
        failed = true;
        await editor().screenshot(`failed-${name.replace(/\W+/g, '-')}`, ['light']);
        throw error;
      });
    });
  };
}

/** Starts an editor on the sample project, with its chats in view and no message showing. */
export async function openSample(world: World, sample: Sample, env?: NodeJS.ProcessEnv): Promise<Editor> {
  const editor = await Editor.start(world, { folder: sample.repo.root, env });
  await editor.openView();
  await editor.row(titles.retries).waitFor();
  await editor.clearMessages();
  return editor;
}
