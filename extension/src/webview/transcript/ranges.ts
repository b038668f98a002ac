import { element } from '../dom';

export interface Stretch {
  start: number;
  end: number;
}

/** Turns stretches of an element's text, in order, into ranges: one for each text node that a stretch touches. */
export function rangesIn(target: Element, stretches: Stretch[]): Range[] {
  const ranges: Range[] = [];
  const walker = document.createTreeWalker(target, NodeFilter.SHOW_TEXT);
  let [from, next] = [0, 0];
  for (let node = walker.nextNode(); node && next < stretches.length; node = walker.nextNode()) {
    const to = from + (node.nodeValue?.length ?? 0);
    for (let stretch = stretches[next]; stretch && stretch.start < to; stretch = stretches[++next]) {
      const range = new Range();
      range.setStart(node, Math.max(stretch.start - from, 0));
      range.setEnd(node, Math.min(stretch.end, to) - from);
      ranges.push(range);
      if (stretch.end > to) {
        break;
      }
    }
    from = to;
  }
  return ranges.filter((range) => !range.collapsed);
}

/** Where the selection starts, if that is in a passage. */
export function selectionStart(): { key: string; start: number } | undefined {
  const selection = getSelection();
  const selected = selection?.isCollapsed === false ? selection.getRangeAt(0) : undefined;
  const passage = selected?.startContainer.parentElement?.closest<HTMLElement>('[data-passage]');
  if (!selected || !passage) {
    return undefined;
  }
  const before = new Range();
  before.setStart(passage, 0);
  before.setEnd(selected.startContainer, selected.startOffset);
  return { key: passage.dataset.passage ?? '', start: before.toString().length };
}

/** Wraps a stretch of an element's text in marks. The text stays the same. */
export function mark(target: Element, stretch: Stretch, className: string): HTMLElement[] {
  return rangesIn(target, [stretch]).map((range) => {
    const wrapper = element('mark', { className });
    range.surroundContents(wrapper);
    return wrapper;
  });
}

export function unmark(marks: HTMLElement[]): void {
  for (const wrapper of marks) {
    const parent = wrapper.parentNode;
    wrapper.replaceWith(...wrapper.childNodes);
    parent?.normalize();
  }
}
