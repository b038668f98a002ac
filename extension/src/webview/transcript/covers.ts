import { keysDownTo } from './keys';

/** Takes a cover off, at least as far as an offset in the text below it. It may tell `undo` how to put it back. */
type Lift = (upTo: number, undo: (putBack: () => void) => void) => void;

const lifts = new WeakMap<Element, Lift>();

/** Names an element that keeps a part out of sight: an unbuilt turn, a closed fold, a prompt that is cut short. */
export function cover(target: HTMLElement, key: string, lift: Lift): void {
  target.dataset.cover = key;
  lifts.set(target, lift);
}

/** Names an element whose text can be found. Its text must be that of the passage with this key. */
export function findable<T extends HTMLElement>(key: string, target: T): T {
  target.dataset.passage = key;
  return target;
}

/** Lifts what covers a part, as far as the page has been built. Returns the ways to put the covers back. */
export function uncover(key: string, upTo: number): (() => void)[] {
  const undoings: (() => void)[] = [];
  for (const each of keysDownTo(key)) {
    const target = drawn('cover', each);
    if (target) {
      lifts.get(target)?.(upTo, (putBack) => undoings.push(putBack));
    }
  }
  return undoings;
}

export function drawn(role: 'cover' | 'passage', key: string): HTMLElement | null {
  return document.querySelector<HTMLElement>(`[data-${role}="${CSS.escape(key)}"]`);
}

/** The findable elements that are within some screens' heights of the screen, in order. */
export function drawnNearby(screens: number): HTMLElement[] {
  const margin = screens * window.innerHeight;
  const isNear = (part: Element) => {
    const { top, bottom } = part.getBoundingClientRect();
    return bottom > -margin && top < window.innerHeight + margin;
  };
  return [...document.querySelectorAll('main > header, main > div > .turns > .turn')]
    .filter(isNear)
    .flatMap((part) => [...part.querySelectorAll<HTMLElement>('[data-passage]')])
    .filter((part) => part.checkVisibility() && isNear(part));
}
