import type { PreviewComment } from '../../protocol';
import { element } from '../dom';
import { selectedText } from '../selection';
import { prose } from '../transcript/prose';
import { button, send } from './host';

/** The comments as the forge will show them, or as the Markdown that is sent. */
export class Comments {
  readonly element = element('section', { className: 'comments', ariaLabel: 'Comment preview' });
  private comments: PreviewComment[] = [];
  private asMarkdown = false;
  private expanded = false;
  private readonly redact = button('Redact This', 'text-button', () => send({ kind: 'redact', text: selectedText() }));

  constructor() {
    this.redact.title = 'Hides the selected text in everything that leaves this machine';
    this.redact.onmousedown = (event) => event.preventDefault(); // A click would end the selection.
    document.addEventListener('selectionchange', () => this.followSelection());
  }

  show(comments: PreviewComment[]): void {
    const text = (some: PreviewComment[]) => some.map(({ markdown }) => markdown).join();
    if (!this.element.hasChildNodes() || text(comments) !== text(this.comments)) {
      this.comments = comments;
      this.draw();
    }
  }

  private draw(): void {
    const summaryOf = (details: HTMLDetailsElement) => details.querySelector('summary')?.firstChild?.textContent;
    const opened = new Set([...this.element.querySelectorAll<HTMLDetailsElement>('details[open]')].map(summaryOf));
    const cards = this.comments.map((comment, index) => this.card(comment, index));
    const nothing = element('p', { className: 'empty' }, 'Tick a chat to see its comment here.');
    this.element.replaceChildren(...(cards.length > 0 ? [this.toolbar(), ...cards] : [nothing]));
    for (const details of this.element.querySelectorAll('details')) {
      details.open ||= this.expanded || opened.has(summaryOf(details));
    }
    this.followSelection();
  }

  private followSelection(): void {
    this.redact.disabled = selectedText() === '';
  }

  private card({ html, markdown }: PreviewComment, index: number): HTMLElement {
    const part =
      this.comments.length > 1 &&
      element('p', { className: 'part' }, `Comment ${index + 1} of ${this.comments.length}`);
    return element(
      'article',
      {},
      part,
      this.asMarkdown ? element('pre', { className: 'source' }, markdown) : prose(html, markdown),
    );
  }

  private toolbar(): HTMLElement {
    const tab = (title: string, asMarkdown: boolean) => {
      const made = button(title, 'tab', () => {
        this.asMarkdown = asMarkdown;
        this.draw();
        document.getElementById(title)?.focus();
      });
      made.ariaPressed = String(asMarkdown === this.asMarkdown);
      return made;
    };
    const copy = button('Copy as Markdown', 'text-button', () => send({ kind: 'copy' }));
    return element(
      'div',
      { className: 'toolbar' },
      tab('Preview', false),
      tab('Markdown', true),
      element('span'),
      this.redact,
      !this.asMarkdown && this.expander(),
      copy,
    );
  }

  private expander(): HTMLElement {
    const title = () => (this.expanded ? 'Collapse All' : 'Expand All');
    const made = button(title(), 'text-button', () => {
      this.expanded = !this.expanded;
      made.textContent = title();
      for (const details of this.element.querySelectorAll('details')) {
        details.open = this.expanded;
      }
    });
    return made;
  }
}
