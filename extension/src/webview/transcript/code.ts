import { count } from '../../common/text';
import { element } from '../dom';
import { button } from './parts';

const linesAtOnce = 500;

interface DiffLine {
  kind: 'added' | 'removed' | 'hunk' | 'same';
  text: string;
}

const kinds: Partial<Record<string, DiffLine['kind']>> = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'hunk' };

/** Text in a box that scrolls, by keyboard too. */
export function codeBlock(label: string, text: string): HTMLElement {
  return element('pre', { className: 'output', tabIndex: 0, role: 'group', ariaLabel: label }, text.trimEnd());
}

/** Reads a unified diff, less the file names above its first hunk. */
export function diffLines(diff: string): DiffLine[] {
  const lines = diff.replace(/\r?\n$/, '').split(/\r?\n/);
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  return lines.slice(Math.max(firstHunk, 0)).map((text) => ({ kind: kinds[text.charAt(0)] ?? 'same', text }));
}

export function diffBlock(lines: DiffLine[]): HTMLElement {
  const rows = element('code');
  const pre = element('pre', { tabIndex: 0, role: 'group', ariaLabel: 'Diff' }, rows);
  const more = button('', () => {
    showMore();
    pre.focus({ preventScroll: true });
  });
  const showMore = () => {
    const shown = rows.childElementCount;
    rows.append(...lines.slice(shown, shown * 2 + linesAtOnce).map(diffRow));
    const left = lines.length - rows.childElementCount;
    more.textContent = `Show more (${count(left, 'line')} left)`;
    more.hidden = left === 0;
  };
  showMore();
  return element('div', { className: 'diff' }, pre, more);
}

function diffRow({ kind, text }: DiffLine): HTMLElement {
  return element(kind === 'added' ? 'ins' : kind === 'removed' ? 'del' : 'span', { className: kind }, text || ' ');
}
