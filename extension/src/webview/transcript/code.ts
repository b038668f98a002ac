import { count } from '../../common/text';
import { element } from '../dom';
import { cover, findable } from './covers';
import type { DiffLine } from './diff';
import { button } from './parts';

const linesAtOnce = 500;

/** Text in a box that scrolls, by keyboard too. */
export function codeBlock(label: string, text: string): HTMLElement {
  return element('pre', { className: 'output', tabIndex: 0, role: 'group', ariaLabel: label }, text);
}

export function diffBlock(lines: DiffLine[]): HTMLElement {
  return diffFrame(element('code', {}, ...lines.map(diffRow)));
}

/** A diff that may be huge, and is drawn in portions. */
export function longDiffBlock(key: string, lines: DiffLine[]): HTMLElement {
  const rows = findable(key, element('code'));
  const block = diffFrame(rows);
  const more = button('', () => {
    showMore();
    rows.parentElement?.focus({ preventScroll: true });
  });
  let shownLength = 0;
  const showMore = () => {
    for (const line of lines.slice(rows.childElementCount, rows.childElementCount * 2 + linesAtOnce)) {
      rows.append(diffRow(line));
      shownLength += line.text.length;
    }
    const left = lines.length - rows.childElementCount;
    more.textContent = `Show more (${count(left, 'line')} left)`;
    more.hidden = left === 0;
  };
  cover(block, key, (upTo) => {
    while (shownLength < upTo && !more.hidden) {
      showMore();
    }
  });
  showMore();
  block.append(more);
  return block;
}

function diffFrame(rows: HTMLElement): HTMLElement {
  return element('div', { className: 'diff' }, element('pre', { tabIndex: 0, role: 'group', ariaLabel: 'Diff' }, rows));
}

function diffRow({ kind, text }: DiffLine): HTMLElement {
  return element(kind === 'added' ? 'ins' : kind === 'removed' ? 'del' : 'span', { className: kind }, text);
}
