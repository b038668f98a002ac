import { element } from '../dom';
import { iconButton } from './parts';

export interface FindActions {
  typed(): void;
  move(by: 1 | -1): void;
  close(): void;
}

/** The box in the corner, drawn like the editor's own. */
export class FindWidget {
  private readonly input = element('input', {
    type: 'text',
    placeholder: 'Find',
    ariaLabel: 'Find in the chat',
    spellcheck: false,
    autocomplete: 'off',
  });
  private readonly count = element('span', { className: 'find-count' });
  private readonly announcer = element('span', { className: 'unseen', ariaLive: 'polite', ariaAtomic: 'true' });
  private readonly problem = element('p', { className: 'find-problem', ariaLive: 'assertive' });
  private readonly arrows: HTMLButtonElement[];
  readonly element = element('div', { className: 'find', role: 'search', ariaLabel: 'Find', hidden: true });

  constructor(actions: FindActions) {
    this.arrows = [
      iconButton('previous', 'Previous match', 'Shift+Enter', () => actions.move(-1)),
      iconButton('next', 'Next match', 'Enter', () => actions.move(1)),
    ];
    const close = iconButton('close', 'Close', 'Escape', () => actions.close());
    this.element.append(this.input, this.count, ...this.arrows, close, this.problem, this.announcer);
    this.input.addEventListener('input', () => actions.typed());
    this.input.addEventListener('keydown', (event) => {
      if (event.key === 'Enter' && !event.isComposing) {
        actions.move(event.shiftKey ? -1 : 1);
      }
    });
  }

  get isOpen(): boolean {
    return !this.element.hidden;
  }

  get text(): string {
    return this.input.value;
  }

  open(text = this.text): void {
    this.element.hidden = false;
    this.input.value = text;
    this.input.focus({ preventScroll: true });
    this.input.select();
  }

  close(): void {
    this.element.hidden = true;
  }

  showBusy(): void {
    this.show('Searching…', true);
  }

  /** `current` counts from 0. */
  showCount(current: number, total: number): void {
    const [nth, all] = [current + 1, total].map((number) => number.toLocaleString('en-US'));
    this.show(total > 0 ? `${nth} of ${all}` : 'No results', total > 0);
    this.count.classList.toggle('none', total === 0 && this.text !== '');
  }

  showProblem(message: string): void {
    this.show('', false);
    this.problem.textContent = `The chat could not be searched. ${message}`;
  }

  /** Reads out the count, and the words around the match. */
  announce(context = ''): void {
    this.announcer.textContent = this.text && `${this.count.textContent} for “${this.text}”. ${context}`;
  }

  private show(count: string, canMove: boolean): void {
    this.count.textContent = count;
    this.count.classList.remove('none');
    this.problem.textContent = '';
    // Not `disabled`, which would drop the keyboard's place.
    this.arrows.forEach((arrow) => (arrow.ariaDisabled = String(!canMove)));
  }
}
