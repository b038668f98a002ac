import { count } from '../../common/text';
import type { Attachment, Tokens, Turn, TurnOutline } from '../../protocol';
import { element } from '../dom';
import { cover, findable } from './covers';
import { rounded } from './format';
import { attachmentKey, contentKey } from './keys';
import { reserveSteps } from './lazy';
import { button, facts, fileLink, fold, iconFact, redraw, timeOf } from './parts';
import { promptText, prose } from './prose';
import { verb, type ChatContext } from './step';
import { StepList } from './stepList';

const longPrompt = { lines: 14, letters: 1500 };

/** One turn. Until it is loaded, it shows the start of its prompt and keeps room for the rest. */
export class TurnView {
  readonly element = element('article', { className: 'turn unbuilt', tabIndex: -1 });
  /** The revision that was last asked for. */
  requested?: string;
  private readonly heading = element('h2');
  private head = element('div');
  private headJson = '';
  private steps?: StepList;
  private wholePrompt = false;

  constructor(
    public outline: TurnOutline,
    private readonly key: string,
    private readonly chat: ChatContext,
  ) {
    this.head.append(
      element('div', { className: 'turn-facts' }, this.heading),
      element('div', { className: 'prompt' }, outline.prompt),
    );
    this.element.append(this.head);
    reserveSteps(this.element, outline.stepCount);
  }

  /** Counts from 1. A rewind may move a turn. */
  set position(position: number) {
    const label = `Turn ${position}`;
    if (this.element.ariaLabel !== label) {
      this.element.ariaLabel = this.heading.textContent = label;
    }
  }

  show({ steps, ...head }: Turn): void {
    const json = JSON.stringify(head);
    if (json !== this.headJson) {
      this.headJson = json;
      this.head = redraw(this.head, this.drawHead(head));
    }
    if (!this.steps) {
      this.steps = new StepList(this.key, this.chat);
      this.element.append(this.steps.element);
      this.element.classList.remove('unbuilt');
    }
    this.steps.update(steps);
  }

  private drawHead(turn: Omit<Turn, 'steps'>): HTMLDivElement {
    const known = facts(
      turn.removed &&
        iconFact(
          'warning',
          'Kept here',
          `No longer in ${this.chat.agentName}`,
          'It may have been taken back, so it is shared only if you tick it',
        ),
      timeOf(turn.startedAt),
      turn.branch && iconFact('branch', 'Branch', turn.branch),
      ...turn.commits.map((hash) =>
        iconFact('commit', 'Commit', hash.slice(0, 7), `Commit ${hash} holds lines that this turn wrote`),
      ),
      turn.model,
      turn.mode,
      turn.tokens && drawTokens(turn.tokens),
    );
    const plan = contentKey(this.key, 'plan');
    return element(
      'div',
      {},
      element('div', { className: 'turn-facts' }, this.heading, known),
      this.drawPrompt(turn),
      turn.plan &&
        fold(plan, 'plan', [verb('Plan')], () => [
          element('div', { className: 'aside' }, findable(plan, prose(turn.planHtml, turn.plan, this.chat.repo))),
        ]),
    );
  }

  private drawPrompt(turn: Omit<Turn, 'steps'>): HTMLElement {
    const { prompt, attachments } = turn;
    const text = prompt.trim()
      ? findable(contentKey(this.key, 'prompt'), promptText(turn))
      : element('div', { className: 'quiet' }, `${this.chat.agentName} kept no text of this prompt.`);
    const long = prompt.length > longPrompt.letters || prompt.split('\n').length > longPrompt.lines;
    const attached = attachments.map((each, i) =>
      findable(attachmentKey(this.key, i), drawAttachment(each, this.chat.repo)),
    );
    return element(
      'div',
      { className: 'prompt' },
      text,
      long && this.clamp(text),
      attached.length > 0 && element('ul', { className: 'attachments', ariaLabel: 'Attachments' }, ...attached),
    );
  }

  /** Cuts a long prompt short, and returns the button that shows all of it. */
  private clamp(text: HTMLElement): HTMLElement {
    const settle = () => {
      text.classList.toggle('clamped', !this.wholePrompt);
      toggle.textContent = this.wholePrompt ? 'Show less' : 'Show all';
      toggle.ariaExpanded = String(this.wholePrompt);
    };
    const showWhole = (whole: boolean) => {
      this.wholePrompt = whole;
      settle();
    };
    const toggle = button('', () => {
      showWhole(!this.wholePrompt);
      toggle.scrollIntoView({ block: 'nearest' });
    });
    cover(text, contentKey(this.key, 'prompt'), (_, undo) => {
      if (!this.wholePrompt) {
        showWhole(true);
        undo(() => showWhole(false));
      }
    });
    settle();
    return toggle;
  }
}

export function drawAttachment({ kind, path, name, startLine, endLine }: Attachment, repo: string | null): HTMLElement {
  const lines = { line: startLine ?? undefined, endLine: endLine ?? undefined };
  return element('li', {}, path ? fileLink({ path, ...lines }, repo) : (name ?? kind));
}

function drawTokens({ input, output, cacheRead, cacheWrite }: Tokens): HTMLElement {
  const title = [
    count(input, 'input token'),
    cacheRead && `${cacheRead.toLocaleString('en-US')} of them read from the cache`,
    cacheWrite && `${cacheWrite.toLocaleString('en-US')} of them written to the cache`,
    count(output, 'output token'),
  ];
  const cached = cacheRead ? ` (${rounded(cacheRead)} cached)` : '';
  const text = `${rounded(input)} in${cached}, ${rounded(output)} out`;
  return element('span', { title: title.filter(Boolean).join(', ') }, text);
}
