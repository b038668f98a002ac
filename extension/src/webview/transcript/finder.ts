import { selectedText } from '../selection';
import { ChatText } from './chatText';
import { drawnNearby } from './covers';
import { FindWidget, type FindActions } from './findWidget';
import { Matches, type Match, type Passage } from './matches';
import { rangesIn, selectionStart } from './ranges';
import type { Scroller } from './scroller';
import { Search } from './search';
import { Spotlight, type Spot } from './spotlight';

type Choice = (matches: Matches) => number | undefined;

const typingPauseMs = 120;
const maxMarksInPassage = 5000;
const contextLetters = 60;
const noMatches = new Matches([], () => []);

/** Finds text in the whole chat, drawn or not, and takes the reader from match to match. */
export class Finder implements FindActions {
  readonly widget = new FindWidget(this);
  private readonly text: ChatText;
  private readonly spotlight: Spotlight;
  /** Undefined when the chat has changed since it was read. */
  private passages?: Promise<Passage[]>;
  private search = new Search('', false);
  private matches = noMatches;
  private current?: Match & { number: number };
  /** Chooses the match to go to, once the search has run. If it chooses none, the current one stays. */
  private choose?: Choice;
  /** A turn to search ahead of the rest, since a long chat takes seconds to read. */
  private firstTurn?: string;
  /** The current match was only met while typing, so what was unfolded for it need not stay. */
  private passing = false;
  private wanted = false;
  private working = false;
  private typing?: number;
  private painting?: number;

  constructor(chatId: string, content: HTMLElement, scroller: Scroller) {
    this.text = new ChatText(chatId);
    this.spotlight = new Spotlight(content, scroller, 'match');
    const repaint = () => this.repaint();
    new MutationObserver(repaint).observe(content, { childList: true, subtree: true, attributeFilter: ['open'] });
    window.addEventListener('scroll', repaint);
    window.addEventListener('resize', repaint);
  }

  /** Opens on the selected text, or on what was last looked for. */
  open(): void {
    const selected = this.widget.element.contains(document.activeElement) ? '' : selectedText();
    const seed = selected !== '' && !selected.includes('\n') ? selected : undefined;
    const wasOpen = this.widget.isOpen;
    const choose = this.fromHere();
    this.widget.open(seed);
    if (seed !== undefined || !wasOpen) {
      this.start(seed === undefined ? this.search : new Search(seed, false), choose);
    }
  }

  /** Goes to the match that made a search of all chats name this one. */
  showResult(query: string, turnId?: string): void {
    this.widget.open(query);
    this.passages = undefined;
    this.start(new Search(query, true), (matches) => matches.best(turnId), turnId);
  }

  typed(): void {
    this.search = new Search(this.widget.text, false);
    this.choose = this.fromHere();
    clearTimeout(this.typing);
    this.typing = setTimeout(() => this.request(), typingPauseMs);
  }

  move(by: 1 | -1): void {
    const { choose, current } = this;
    if (!this.widget.isOpen) {
      this.open();
    } else if (choose) {
      // The first match is still to be shown.
      this.request();
    } else if (current) {
      this.passing = false;
      this.goTo((current.number + by + this.matches.count) % this.matches.count);
      this.announce();
    }
  }

  /** Leaves the keyboard where the match was. */
  close(): void {
    const place = this.spotlight.marked?.parentElement?.closest<HTMLElement>('summary, [tabindex]');
    if (this.widget.element.contains(document.activeElement)) {
      place?.focus({ preventScroll: true });
    }
    this.widget.close();
    this.spotlight.clear();
    this.matches = noMatches;
    this.current = this.choose = undefined;
    CSS.highlights.delete('match');
  }

  chatChanged(): void {
    this.passages = undefined;
    this.request();
  }

  private start(search: Search, choose: Choice, firstTurn?: string): void {
    this.firstTurn = firstTurn;
    this.search = search;
    this.choose = choose;
    this.passing = false;
    this.request();
  }

  /** Starts from the selection or the current match if one is on screen, and otherwise from the top of the screen. */
  private fromHere(): Choice {
    const shown = drawnNearby(0).map(({ dataset }) => dataset.passage ?? '');
    const { current } = this;
    const here = selectionStart() ?? (current && { key: current.passage.key, start: current.start });
    const places = [...(here && shown.includes(here.key) ? [here] : []), ...shown.map((key) => ({ key, start: 0 }))];
    return (matches) => places.map(({ key, start }) => matches.from(key, start)).find((n) => n !== undefined) ?? 0;
  }

  private request(): void {
    clearTimeout(this.typing);
    this.wanted = true;
    void this.work();
  }

  /** One search runs at a time, so a burst of keys or changes costs one more round. */
  private async work(): Promise<void> {
    if (this.working) {
      return;
    }
    this.working = true;
    while (this.wanted && this.widget.isOpen) {
      this.wanted = false;
      const { search } = this;
      if (this.choose && search.text !== '') {
        this.widget.showBusy();
      }
      try {
        await this.searchFirstTurn(search);
        const matches = await search.run(search.text === '' ? [] : await (this.passages ??= this.text.read()));
        this.take(search, matches);
      } catch (error) {
        this.passages = undefined;
        this.widget.showProblem(error instanceof Error ? error.message : String(error));
      }
    }
    this.working = false;
  }

  private async searchFirstTurn(search: Search): Promise<void> {
    const { firstTurn, choose } = this;
    this.firstTurn = undefined;
    if (firstTurn === undefined || !search.isQuery) {
      return;
    }
    const matches = await search.run(await this.text.readTurn(firstTurn));
    if (matches.count > 0 && choose && choose === this.choose) {
      this.matches = matches;
      this.goTo(matches.best());
      this.widget.showBusy();
      this.choose = (all) => (this.current && all.in(this.current.passage.key) ? undefined : choose(all));
    }
  }

  private take(search: Search, matches: Matches): void {
    if (search !== this.search || !this.widget.isOpen) {
      return;
    }
    const { choose, current } = this;
    this.matches = matches;
    this.choose = undefined;
    const chosen = choose?.(matches);
    if (chosen !== undefined) {
      if (this.passing) {
        this.spotlight.retreat();
      }
      this.passing = !this.search.isQuery;
      this.goTo(chosen);
      this.announce();
      return;
    }
    // The reader's place stays.
    const same = current && (matches.from(current.passage.key, current.start) ?? matches.count - 1);
    const spot = this.select(same ?? 0);
    if (spot) {
      this.spotlight.rest(spot);
    }
    if (choose) {
      this.announce();
    }
  }

  private goTo(number: number): void {
    const spot = this.select(number);
    if (spot) {
      this.spotlight.goTo(spot);
    }
  }

  private announce(): void {
    this.widget.announce(this.current && around(this.current));
  }

  private select(number: number): Spot | undefined {
    const match = this.matches.at(number);
    this.current = match && { ...match, number };
    this.widget.showCount(number, this.matches.count);
    this.repaint();
    if (!match) {
      this.spotlight.clear();
      return undefined;
    }
    const { passage, start, end } = match;
    return { key: passage.key, start, end, text: passage.text.slice(start, end) };
  }

  private repaint(): void {
    if (this.widget.isOpen) {
      this.painting ??= requestAnimationFrame(() => {
        this.painting = undefined;
        this.paint();
      });
    }
  }

  /** Tints the other matches near the screen. A highlight changes no element, so the reader's selection stays. */
  private paint(): void {
    const highlight = new Highlight();
    for (const target of this.matches.count > 0 ? drawnNearby(1) : []) {
      const found = this.matches.in(target.dataset.passage ?? '');
      // A long diff is drawn only in part, and a reply that is streaming in may be ahead of what was read.
      if (found?.spans.length && startAlike(found.passage.text, target.textContent)) {
        const isCurrent = (start: number) => found.passage === this.current?.passage && start === this.current.start;
        const others = found.spans.slice(0, maxMarksInPassage).filter(({ start }) => !isCurrent(start));
        rangesIn(target, others).forEach((range) => highlight.add(range));
      }
    }
    CSS.highlights.set('match', highlight);
  }
}

function startAlike(a: string, b: string): boolean {
  return a.startsWith(b) || b.startsWith(a);
}

function around({ passage, start, end }: Match): string {
  return passage.text.slice(Math.max(start - contextLetters, 0), end + contextLetters);
}
