import { drawn, uncover } from './covers';
import { mark, unmark, type Stretch } from './ranges';
import type { Scroller } from './scroller';

/** A stretch of a passage. If it is empty, the passage is shown with nothing marked. */
export interface Spot extends Stretch {
  key: string;
  /** What the stretch reads, so that other text is never marked in its place. */
  text: string;
}

/** The part of the screen's height in which a mark needs no scrolling. */
const comfortable = { top: 0.08, bottom: 0.88 };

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
    if (!inPlainSight(target)) {
      target.scrollIntoView({ block: 'center', inline: 'nearest' });
    }
    this.scroller.hold({ element: target, top: target.getBoundingClientRect().top, firm: true });
  }
}

/** Asks what is at its two ends, since a box that scrolls or the find widget may hide it. */
function inPlainSight(target: HTMLElement): boolean {
  const box = target.getClientRects()[0];
  return (
    box !== undefined &&
    box.top > window.innerHeight * comfortable.top &&
    box.bottom < window.innerHeight * comfortable.bottom &&
    [box.left + 1, box.right - 1].every((x) => target.contains(document.elementFromPoint(x, box.top + box.height / 2)))
  );
}
