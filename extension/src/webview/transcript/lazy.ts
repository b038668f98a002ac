const builders = new WeakMap<Element, () => void>();

// Inside a frame, a margin counts only when the root is named.
const observer = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) {
        observer.unobserve(target);
        builders.get(target)?.();
        builders.delete(target);
      }
    }
  },
  { root: document, rootMargin: '150% 0px' },
);

/** Calls build once, when an element comes near the screen. A second call for an element replaces the first. */
export function whenNear(target: Element, build: () => void): void {
  builders.set(target, build);
  observer.observe(target);
}

/** Tells the style sheet how much room to keep for steps that are not built yet. */
export function reserveSteps(target: HTMLElement, count: number): void {
  target.style.setProperty('--steps', String(count));
}
