import type { Locator } from 'playwright-core';
import type { Editor } from './editor';
import { briefly, eventually } from './process';

/** What is drawn before and after a line's text. */
export interface Drawn {
  before: string;
  after: string;
  colour: string;
  /** The style of the bar, which an untraced line lacks. */
  bar: string;
}

/** A line on the screen. Of a diff, it is the right side's. */
export function lineWith(editor: Editor, text: string): Locator {
  return editor.page.locator('.part.editor .view-lines:not(.line-delete) > .view-line', { hasText: text }).last();
}

export function drawnAt(editor: Editor, text: string): Promise<Drawn> {
  return eventually(() => lineWith(editor, text).evaluate(readLine));
}

/** Runs in the page. */
function readLine(line: Element): Drawn {
  if (!line.isConnected) {
    throw new Error('The editor has drawn the line anew.');
  }
  const [before, after] = ['::before', '::after'].map((part) =>
    [...line.querySelectorAll('span')].map((span) => getComputedStyle(span, part)).find((s) => s.content !== 'none'),
  );
  const textOf = (style?: CSSStyleDeclaration) => style?.content.slice(1, -1).trim() ?? '';
  return {
    before: textOf(before),
    after: textOf(after),
    colour: before?.color ?? '',
    bar: before?.borderRightStyle ?? 'none',
  };
}

/** Opens a file by its path, which needs no search whose results could move under the pointer. */
export async function openFile(editor: Editor, path: string, text: string): Promise<void> {
  await editor.quickOpen(path, path.slice(path.lastIndexOf('/') + 1));
  await lineWith(editor, text).waitFor();
}

/** Puts the cursor at the end of a line. */
export async function goTo(editor: Editor, text: string): Promise<void> {
  await lineWith(editor, text).click({ position: { x: 4, y: 8 } });
  // Left on the line, the pointer brings up a hover that covers others.
  await editor.page.mouse.move(0, 0);
  await editor.page.keyboard.press('End');
}

/** Rests the pointer on a line's annotation. */
export async function hoverAt(editor: Editor, text: string): Promise<Locator> {
  const hover = editor.page.locator('.monaco-hover:visible', { hasText: 'Open Turn' });
  // An editor that is still being laid out drops the hover, and the pointer must come anew to open it.
  await eventually(async () => {
    await editor.page.mouse.move(0, 0);
    await hover.waitFor({ state: 'hidden', ...briefly });
    await lineWith(editor, text).hover({ position: { x: 40, y: 8 }, ...briefly });
    await hover.waitFor(briefly);
  });
  return hover;
}
