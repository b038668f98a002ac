import { agentOf } from '../../common/agents';
import type { Outline, Problem, TurnOutline } from '../../protocol';
import { element, present } from '../dom';
import { cover } from './covers';
import { drawSubagents } from './header';
import { host } from './host';
import { icon } from './icons';
import { subagentKey, turnKey } from './keys';
import { whenNear } from './lazy';
import { button } from './parts';
import type { ChatContext } from './step';
import { TurnView } from './turn';

const maxShortChatMessages = 400;
const turnsPerRequest = 25;
const noCopy =
  'Backstory has no copy of this chat to show. It was forgotten, has not been read yet, or its agent is turned off.';

export interface ChatListener {
  /** Called just before the turns are brought into line with an outline, which is null for a chat that is gone. */
  willUpdate(outline: Outline | null): void;
  didUpdate(): void;
}

/** The turns of a chat or a subagent, kept in step with the sidecar. A turn is fetched when it comes near. */
export class ChatView implements ChatContext {
  repo: string | null;
  agentName = 'The agent';
  short = false;
  private readonly notice = element('div', { className: 'notice', role: 'alert' });
  private readonly list = element('div', { className: 'turns', ariaBusy: 'true' });
  /** Lists a subagent's own subagents. The page's header does that for the chat itself. */
  private readonly nested = element('div');
  private nestedIds = '';
  readonly element = element('div', {}, this.notice, this.nested, this.list);

  private turns = new Map<string, TurnView>();
  /** Turns that came near, or that are loaded and have changed. */
  private readonly wanted = new Set<TurnView>();
  private readonly subagents = new Map<string, ChatView>();
  private outlineWanted = false;
  private working = false;

  constructor(
    readonly chatId: string,
    private readonly key: string,
    private readonly listener?: ChatListener,
    private readonly parentRepo: string | null = null,
  ) {
    this.repo = parentRepo;
  }

  get turnViews(): ReadonlyMap<string, TurnView> {
    return this.turns;
  }

  refresh(): void {
    this.outlineWanted = true;
    void this.work();
    for (const subagent of this.subagents.values()) {
      subagent.refresh();
    }
  }

  subagent(chatId: string, foldKey: string): HTMLElement {
    const key = subagentKey(foldKey, chatId);
    let view = this.subagents.get(key);
    if (!view) {
      view = new ChatView(chatId, key, undefined, this.repo);
      view.element.className = 'aside subagent';
      this.subagents.set(key, view);
      view.refresh();
    }
    return view.element;
  }

  /** One request is in flight at a time, so a burst of changes costs one more round and answers cannot cross. */
  private async work(): Promise<void> {
    if (this.working) {
      return;
    }
    this.working = true;
    await Promise.resolve(); // Lets the turns that came near together share a request.
    try {
      let problem: Problem | undefined;
      while (this.outlineWanted || (this.wanted.size > 0 && !problem)) {
        problem = (await this.loadOutline()) ?? (await this.loadTurns());
      }
      this.report(problem);
    } finally {
      this.working = false;
    }
  }

  private async loadOutline(): Promise<Problem | undefined> {
    if (!this.outlineWanted) {
      return undefined;
    }
    this.outlineWanted = false;
    const { result, problem } = await host.request('chats/outline', { id: this.chatId });
    if (result || problem.kind === 'notFound') {
      this.agentName = result ? agentOf(result.agent).name : this.agentName;
      this.listener?.willUpdate(result ?? null);
      this.apply(result ?? { repo: null, turns: [] });
      this.listNested(this.listener ? [] : (result?.subagents ?? []));
      this.listener?.didUpdate();
    }
    return problem;
  }

  private listNested(ids: string[]): void {
    if (ids.join() !== this.nestedIds) {
      this.nestedIds = ids.join();
      this.nested.replaceChildren(...present([drawSubagents(ids, this.key, this)]));
    }
  }

  private apply({ repo, turns }: Pick<Outline, 'repo' | 'turns'>): void {
    this.repo = repo ?? this.parentRepo;
    this.short = turns.reduce((sum, turn) => sum + 1 + turn.stepCount, 0) <= maxShortChatMessages;
    this.list.classList.toggle('long', !this.short);
    const before = this.turns;
    this.turns = new Map(turns.map((turn) => [turn.id, before.get(turn.id) ?? this.addTurn(turn)]));
    for (const [id, view] of before) {
      if (!this.turns.has(id)) {
        view.element.remove();
        this.wanted.delete(view);
      }
    }
    let next = this.list.firstElementChild;
    turns.forEach((turn, i) => {
      const view = this.turns.get(turn.id);
      if (!view) {
        return;
      }
      view.outline = turn;
      view.position = i + 1;
      if (view.element === next) {
        next = next.nextElementSibling;
      } else {
        this.list.insertBefore(view.element, next);
      }
      if (view.requested !== turn.revision && (view.requested !== undefined || this.short)) {
        this.wanted.add(view);
      } else if (!before.has(turn.id)) {
        whenNear(view.element, () => this.want(view));
      }
    });
  }

  private addTurn(outline: TurnOutline): TurnView {
    const key = turnKey(this.key, outline.id);
    const view = new TurnView(outline, key, this);
    cover(view.element, key, () => this.want(view));
    return view;
  }

  private want(view: TurnView): void {
    if (view.requested === undefined && !this.wanted.has(view)) {
      this.wanted.add(view);
      void this.work();
    }
  }

  private async loadTurns(): Promise<Problem | undefined> {
    // After a fast scroll, the last turns to come near are the ones on the screen.
    const batch = this.short ? [...this.wanted].slice(0, turnsPerRequest) : [...this.wanted].slice(-turnsPerRequest);
    if (batch.length === 0) {
      return undefined;
    }
    const { result, problem } = await host.request('chats/turns', {
      id: this.chatId,
      turnIds: batch.map((view) => view.outline.id),
    });
    if (problem) {
      return problem;
    }
    // An answer may hold only the first few turns. An empty one means that all are gone, which the next outline will show.
    const answers = new Map(result.turns.map((turn) => [turn.id, turn]));
    for (const view of batch) {
      const turn = answers.get(view.outline.id);
      if (turn || answers.size === 0) {
        view.requested = view.outline.revision;
        this.wanted.delete(view);
      }
      if (turn) {
        view.show(turn);
      }
    }
    return undefined;
  }

  private report(problem?: Problem): void {
    this.list.ariaBusy = 'false';
    const retry = button('Try again', () => this.refresh());
    const message = problem?.kind === 'notFound' ? noCopy : problem?.message;
    this.notice.replaceChildren(...(message ? [icon('warning'), element('span', {}, message), retry] : []));
  }
}
