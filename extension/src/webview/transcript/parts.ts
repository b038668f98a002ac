import type { FileReference } from '../../viewer/messages';
import { withinRepo } from '../../viewer/paths';
import { element, present, type Child } from '../dom';
import { cover } from './covers';
import { moment } from './format';
import { icon, type IconName } from './icons';

/** The keys of the open folds, so that a fold stays open when it is drawn anew. */
const openFolds = new Set<string>();

/** A line that unfolds. Its content is built when it is first opened. */
export function fold(key: string, name: IconName, summary: Child[], content: () => Child[]): HTMLDetailsElement {
  const line = element('summary', {}, icon(name), ...summary, icon('chevron'));
  const details = element('details', { className: 'fold', open: openFolds.has(key) }, line);
  const settle = () => {
    openFolds[details.open ? 'add' : 'delete'](key);
    if (details.open && details.childElementCount === 1) {
      details.append(element('div', { className: 'fold-content' }, ...content()));
    }
  };
  details.addEventListener('toggle', settle);
  cover(details, key, (_, undo) => {
    if (!details.open) {
      details.open = true;
      undo(() => (details.open = false));
    }
    settle();
  });
  settle();
  return details;
}

export function fileLabel({ path, line, endLine }: FileReference, repo: string | null): string {
  const lines = line ? `:${line}${endLine && endLine !== line ? `-${endLine}` : ''}` : '';
  return (withinRepo(path, repo) ?? path) + lines;
}

/** Has the same attributes as the links that the sidecar writes into replies. In a row, its folders give way first. */
export function fileLink(file: FileReference, repo: string | null): HTMLElement {
  const { path, line, endLine } = file;
  const label = fileLabel(file, repo);
  const nameAt = label.search(/[^/\\]*[/\\]?$/);
  const link = element(
    'a',
    { role: 'link', tabIndex: 0, title: `Open ${path}`, ariaLabel: label },
    element('span', { className: 'folders' }, element('bdi', { dir: 'ltr' }, label.slice(0, nameAt))),
    element('span', { className: 'file-name' }, label.slice(nameAt)),
  );
  Object.assign(link.dataset, { path, line: line ?? '', endLine: endLine ?? '' });
  return link;
}

export function linkedFile(link: HTMLElement): FileReference {
  const { path = '', line, endLine } = link.dataset;
  return { path, line: Number(line) || undefined, endLine: Number(endLine) || undefined };
}

export function lineCounts(added: number, removed: number): Child {
  return (
    added + removed > 0 &&
    element(
      'span',
      { className: 'counts', role: 'img', ariaLabel: `${added} added, ${removed} removed` },
      added > 0 && element('span', { className: 'added' }, `+${added}`),
      removed > 0 && element('span', { className: 'removed' }, `−${removed}`),
    )
  );
}

/** A quiet row of facts. Those that are not known are left out. */
export function facts(...items: Child[]): HTMLElement {
  return element('ul', { className: 'facts' }, ...present(items).map((item) => element('li', {}, item)));
}

/** A fact whose icon is spelt out on hover and for screen readers. */
export function iconFact(name: IconName, label: string, text: string, title = label): HTMLElement {
  return element(
    'span',
    { className: 'fact', title },
    icon(name),
    element('span', { className: 'unseen' }, `${label} `),
    text,
  );
}

export function timeOf(time: string | null): Child {
  return time !== null && element('time', { dateTime: time }, moment(time));
}

export function button(label: string, onclick: () => void): HTMLButtonElement {
  return element('button', { className: 'text-button', onclick }, label);
}

export function iconButton(name: IconName, label: string, key: string, onclick: () => void): HTMLButtonElement {
  return element(
    'button',
    { ariaLabel: label, ariaKeyShortcuts: key, title: `${label} (${key})`, onclick },
    icon(name),
  );
}

/** Swaps an element for a newer drawing of it, and keeps the keyboard's place. */
export function redraw<T extends HTMLElement>(old: HTMLElement, fresh: T): T {
  const stops = (within: HTMLElement) => [...within.querySelectorAll<HTMLElement>('summary, a, button, [tabindex]')];
  const focused = stops(old).findIndex((stop) => stop === document.activeElement);
  old.replaceWith(fresh);
  stops(fresh)[focused]?.focus({ preventScroll: true });
  return fresh;
}
