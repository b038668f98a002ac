import { test } from 'node:test';
import type { Locator } from 'playwright-core';
import type { Editor } from './editor';
import { eventually } from './process';

/** Opens a row's context menu, and gives its entries. */
export async function openMenu(editor: Editor, row: string | RegExp): Promise<Locator> {
  await editor.row(row).click({ button: 'right', position: { x: 60, y: 10 } });
  const entries = editor.page.locator('.monaco-menu').getByRole('menuitem');
  await entries.first().waitFor();
  return entries;
}

/** By keyboard, since a menu ignores clicks for its first moments. */
export async function choose(editor: Editor, entries: Locator, title: string): Promise<void> {
  await entries.filter({ hasText: title }).hover();
  await editor.page.keyboard.press('Enter');
}

export async function chooseInMenu(editor: Editor, row: string | RegExp, title: string): Promise<void> {
  await choose(editor, await openMenu(editor, row), title);
}

/** Tries until the child shows: while the tree is changing, a click can miss its row or be lost. */
export async function expand(editor: Editor, name: string | RegExp, child: string | RegExp): Promise<void> {
  await eventually(async () => {
    if ((await editor.row(name).getAttribute('aria-expanded')) === 'false') {
      await editor.row(name).locator('.monaco-tl-twistie').click();
    }
    await editor.row(child).waitFor({ timeout: 5000 });
  });
}

export async function press(within: Locator, title: string): Promise<void> {
  await within.getByRole('button', { name: title, exact: true }).click();
}

/** Types into the input box, once it shows the question. */
export async function answer(editor: Editor, question: string | RegExp, text: string): Promise<void> {
  await editor.page.locator('.quick-input-widget', { hasText: question }).waitFor();
  await editor.quickInput.fill(text);
  await editor.quickInput.press('Enter');
}

export async function clearToasts(editor: Editor): Promise<void> {
  await editor.run('Notifications: Clear All Notifications');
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
