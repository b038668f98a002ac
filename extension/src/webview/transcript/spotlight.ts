import { drawn, uncover } from './covers';
import { mark, unmark, type Stretch } from './ranges';
import type { Scroller } from './scroller';

/** A stretch of a passage. If it is empty, the passage is shown with nothing marked. */
export interface Spot extends Stretch {
  key: string;
  /** What the stretch reads, so that other text is never marked in its place. */
  text: string;
}

/** The part of the screen's height in which a mark needs no scrolling, and where it goes otherwise. */
const comfortable = { top: 0.08, bottom: 0.88, best: 0.45 };
const sideMargin = 24;

/** Marks one spot, and brings it on screen through whatever hides it. That may take several answers from the sidecar. */
export class Spotlight {
  private spot?: Spot;
  private marks: HTMLElement[] = [];
  private seeking = false;
  private recover: (() => void)[] = [];

  constructor(
    content: HTMLElement,
    private readonly scroller: Scroller,
    private readonly className: string,
  ) {
    new MutationObserver(() => this.settle()).observe(content, { childList: true, subtree: true });
    // A reader who has moved on is not pulled back.
    for (const type of ['wheel', 'pointerdown']) {
      content.addEventListener(type, () => (this.seeking = false), { passive: true });
    }
  }

  get marked(): HTMLElement | undefined {
    return this.marks.find((each) => each.isConnected);
  }

  goTo(spot: Spot): void {
    this.clear();
    this.spot = spot;
    this.seeking = true;
    this.settle();
  }

  /** Marks a spot whenever it is drawn, and leaves the page as it is. */
  rest(spot: Spot): void {
    if (JSON.stringify(spot) !== JSON.stringify(this.spot)) {
      this.clear();
      this.spot = spot;
      this.settle();
    }
  }

  clear(): void {
    unmark(this.marks);
    this.scroller.releaseIfGone();
    this.marks = [];
    this.recover = [];
    this.spot = undefined;
    this.seeking = false;
  }

  /** Folds again what was unfolded for this spot. */
  retreat(): void {
    this.recover.forEach((putBack) => putBack());
    this.clear();
  }

  private settle(): void {
    const { spot } = this;
    if (!spot || (this.marked && !this.seeking)) {
      return;
    }
    this.scroller.releaseIfGone();
    if (this.seeking) {
      this.recover.push(...uncover(spot.key, spot.end));
    }
    const passage = drawn('passage', spot.key);
    if (passage?.textContent.slice(spot.start, spot.end) !== spot.text) {
      return;
    }
    this.marks = mark(passage, spot, this.className);
    if (this.seeking) {
      this.seeking = false;
      this.bringOnScreen(this.marks[0] ?? passage.closest('details')?.querySelector('summary') ?? passage);
    }
  }

  private bringOnScreen(target: HTMLElement): void {
    scrollBoxTo(target);
    const top = inPlainSight(target) ? target.getBoundingClientRect().top : window.innerHeight * comfortable.best;
    this.scroller.hold({ element: target, top, firm: true });
  }
}

/** Scrolls the output, diff or table around an element. `scrollIntoView` would shift the editor's frame as well. */
function scrollBoxTo(target: HTMLElement): void {
  const box = target.closest('pre, table');
  const inner = target.getClientRects()[0];
  if (!box || !inner) {
    return;
  }
  const outer = box.getBoundingClientRect();
  const room = Math.max((outer.width - inner.width) / 2, sideMargin);
  box.scrollBy(
    inner.left < outer.left || inner.right > outer.right ? inner.left - outer.left - room : 0,
    inner.top < outer.top || inner.bottom > outer.bottom ? inner.top - outer.top - outer.height / 2 : 0,
  );
}

/** Asks what is at its start, since the find widget may lie over it. */
function inPlainSight(target: HTMLElement): boolean {
  const box = target.getClientRects()[0];
  return (
    box !== undefined &&
    box.top > window.innerHeight * comfortable.top &&
    box.bottom < window.innerHeight * comfortable.bottom &&
    target.contains(document.elementFromPoint(box.left + 1, box.top + box.height / 2))
  );
}
