import type { Turn } from '../../protocol';
import { element } from '../dom';
import { diffBlock } from './code';
import { diffLines } from './diff';
import { fileLink, linkedFile } from './parts';

const lowerHeadings: Partial<Record<string, 'h3' | 'h4' | 'h5'>> = { h1: 'h3', h2: 'h4', h3: 'h5' };

// These two functions are the only places where the page takes markup, and the sidecar wrote it.

/** Shows a prompt as it was typed, with links to the lines that it names. */
export function promptText({ prompt, promptHtml }: Pick<Turn, 'prompt' | 'promptHtml'>): HTMLElement {
  const content = promptHtml ? { innerHTML: promptHtml } : { textContent: prompt.trim() };
  return element('div', { className: 'prompt-text', ...content });
}

/** Shows text that was rendered from Markdown. */
export function prose(html: string | undefined, text: string | null, repo: string | null = null): HTMLElement {
  if (!html) {
    return element('div', { className: 'prose plain' }, text);
  }
  const block = element('div', { className: 'prose', innerHTML: html });
  for (const code of block.querySelectorAll('pre > .language-diff')) {
    code.parentElement?.replaceWith(diffBlock(diffLines(code.textContent)));
  }
  // Cursor cites files by their absolute paths.
  for (const link of block.querySelectorAll<HTMLElement>('figcaption > a')) {
    link.replaceWith(fileLink(linkedFile(link), repo), '\n');
  }
  // A screen reader moves from turn to turn by the second level of headings.
  for (const heading of block.querySelectorAll('h1, h2, h3, h4, h5, h6')) {
    heading.replaceWith(element(lowerHeadings[heading.localName] ?? 'h6', {}, ...heading.childNodes));
  }
  for (const scroller of block.querySelectorAll<HTMLElement>('pre, table')) {
    scroller.tabIndex = 0;
  }
  return block;
}
