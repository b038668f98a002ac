const slack = 8;

/** An element and its distance from the top of the screen, or the end of the page. A firm pin outlasts new messages. */
type Pin = { element: Element; top: number; firm?: boolean } | 'end';

/**
 * Holds the page at an element, or at its end, while content is built around it, until the reader does something.
 * The rest of the time the browser's scroll anchoring keeps the reader's place.
 */
export class Scroller {
  private pin?: Pin;
  private pinnedAt = 0;

  constructor(content: HTMLElement) {
    new ResizeObserver(() => this.settle()).observe(content);
    window.addEventListener('scroll', () => this.scrolled());
    // A fold that the reader opens must stay where it is.
    for (const type of ['pointerdown', 'click']) {
      window.addEventListener(type, () => this.hold(undefined), { capture: true });
    }
  }

  get atEnd(): boolean {
    return this.pin === 'end' || window.scrollY + window.innerHeight >= document.documentElement.scrollHeight - slack;
  }

  get following(): boolean {
    return this.atEnd && (this.pin === 'end' || !this.pin?.firm);
  }

  hold(pin: Pin | undefined): void {
    this.pin = pin;
    document.documentElement.classList.toggle('pinned', pin !== undefined);
    this.settle();
  }

  /** Lets go if the page is held at an element that is gone. */
  releaseIfGone(): void {
    if (this.pin && this.pin !== 'end' && !this.pin.element.isConnected) {
      this.hold(undefined);
    }
  }

  private settle(): void {
    if (this.pin === 'end') {
      window.scrollTo(window.scrollX, document.documentElement.scrollHeight);
    } else if (this.pin?.element.isConnected) {
      window.scrollBy(0, this.pin.element.getBoundingClientRect().top - this.pin.top);
    }
    this.pinnedAt = window.scrollY;
  }

  private scrolled(): void {
    if (this.pin && Math.abs(window.scrollY - this.pinnedAt) <= 1) {
      return;
    }
    const { pin, pinnedAt } = this;
    this.pin = undefined;
    // Content that shrinks pushes the page up against its end, which is not the reader's doing.
    const room = document.documentElement.scrollHeight - window.innerHeight - window.scrollY;
    this.hold(room > 1 ? undefined : pin && window.scrollY < pinnedAt ? pin : 'end');
  }
}
