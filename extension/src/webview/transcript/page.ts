import type { Outline } from '../../protocol';
import type { Sight } from '../../viewer/messages';
import { element } from '../dom';
import { ChatView, type ChatListener } from './chatView';
import { Finder } from './finder';
import { drawHeader } from './header';
import { host } from './host';
import { iconButton, redraw } from './parts';
import { Scroller } from './scroller';
import { Spotlight } from './spotlight';
import type { TurnView } from './turn';
import { findWrittenLine } from './writtenLine';

/** A turn is the one being read once its end is this far below the top of the page. */
const readingLine = 40;

/** The whole transcript: the header, the turns, and the ways to move among them. */
export class Page implements ChatListener {
  readonly chat: ChatView;
  readonly finder: Finder;
  /** Whether the chat is the user's own, and not one that was fetched from a pull request. */
  isOwn = false;
  private readonly scroller: Scroller;
  private readonly writtenLine: Spotlight;
  private sight?: Sight;
  private readonly announcer = element('div', { className: 'unseen', role: 'status' });
  private readonly latest = iconButton('latest', 'Latest', 'End', () => this.showLatest());
  private readonly navigation = element('nav', { ariaLabel: 'Turns', hidden: true });
  private header = element('header');
  private headerJson = '';
  private last?: { id: string; revision: string };
  private goal?: { turnId: string; marked: boolean };

  constructor(chatId: string) {
    this.chat = new ChatView(chatId, chatId, this);
    const main = element('main', {}, this.header, this.chat.element);
    const previous = iconButton('up', 'Previous turn', 'K', () => this.move(-1));
    const next = iconButton('down', 'Next turn', 'J', () => this.move(1));
    this.navigation.append(previous, next, this.latest);
    this.scroller = new Scroller(main);
    this.finder = new Finder(chatId, main, this.scroller);
    this.writtenLine = new Spotlight(main, this.scroller, 'written');
    document.body.append(this.finder.widget.element, this.navigation, main, this.announcer);
    window.addEventListener('scrollend', () => this.scrolled());
  }

  /** Goes to the turn at once, and on to the match or the edit when that is found. */
  async show(sight: Sight): Promise<void> {
    const { turnId, find, edit } = (this.sight = sight);
    this.writtenLine.clear();
    if (turnId) {
      this.finder.close();
      this.showTurn(turnId);
    }
    if (find?.trim()) {
      this.finder.showResult(find.trim(), turnId);
    } else if (turnId && edit) {
      const spot = await findWrittenLine({ id: this.chat.chatId, turnId, ...edit });
      if (spot && sight === this.sight) {
        this.writtenLine.goTo(spot);
      }
    }
  }

  refresh(): void {
    this.chat.refresh();
    this.finder.chatChanged();
  }

  /** Goes to a turn, now or when the outline has it. A marked turn is highlighted, and takes the focus. */
  showTurn(turnId: string, marked = true): void {
    const turn = this.chat.turnViews.get(turnId);
    this.goal = turn ? undefined : { turnId, marked };
    if (turn) {
      this.scroller.hold({ element: turn.element, top: 0 });
    }
    if (turn && marked) {
      document.querySelector('.turn.marked')?.classList.remove('marked');
      turn.element.classList.add('marked');
      if (!this.finder.widget.element.contains(document.activeElement)) {
        turn.element.focus({ preventScroll: true });
      }
    }
  }

  /** Keeps an element where it is on the screen, while the text above it wraps anew. */
  keepInPlace(element: Element): void {
    this.scroller.hold({ element, top: element.getBoundingClientRect().top });
  }

  showLatest(): void {
    this.scroller.hold('end');
  }

  move(by: 1 | -1): void {
    const turns = [...this.chat.turnViews.values()];
    // The last turns cannot be scrolled to the top, so a focused turn on the screen counts before the topmost.
    const focused = turns.findIndex((turn) => turn.element.contains(document.activeElement) && onScreen(turn));
    const from = focused >= 0 ? focused : turns.findIndex(onScreen);
    const top = turns[from]?.element.getBoundingClientRect().top ?? 0;
    const passedOver = focused < 0 && (by > 0 ? top > readingLine : top < -readingLine);
    const turn = turns[passedOver ? from : from + by];
    if (turn) {
      this.showTurn(turn.outline.id);
    }
  }

  willUpdate(outline: Outline | null): void {
    const last = outline?.turns.at(-1);
    if (last && this.last && (last.id !== this.last.id || last.revision !== this.last.revision)) {
      if (this.scroller.following) {
        this.showLatest();
      } else {
        this.latest.classList.add('fresh');
      }
      if (last.id !== this.last.id) {
        this.announcer.textContent = `New turn: ${last.prompt}`;
      }
    }
    this.last = last;
    this.isOwn = outline?.author === null;
    this.navigation.hidden = !last;
    const json = JSON.stringify({ ...outline, turns: null, updatedAt: null });
    if (json !== this.headerJson) {
      this.headerJson = json;
      this.header = redraw(
        this.header,
        outline ? drawHeader(outline, this.chat, (id) => this.showTurn(id)) : element('header'),
      );
    }
  }

  didUpdate(): void {
    if (this.goal) {
      this.showTurn(this.goal.turnId, this.goal.marked);
    }
  }

  private scrolled(): void {
    if (this.scroller.atEnd) {
      this.latest.classList.remove('fresh');
    }
    const turn =
      this.header.getBoundingClientRect().bottom > 0 ? undefined : [...this.chat.turnViews.values()].find(onScreen);
    host.saveState({ chatId: this.chat.chatId, turnId: turn?.outline.id });
  }
}

function onScreen(turn: TurnView): boolean {
  const { top, bottom } = turn.element.getBoundingClientRect();
  return bottom > readingLine && top < window.innerHeight;
}
