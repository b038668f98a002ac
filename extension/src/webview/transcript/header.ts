import { originOf } from '../../common/agents';
import { count } from '../../common/text';
import type { ChangedFile, ContextUsage, Outline } from '../../protocol';
import { element, type Child } from '../dom';
import { findable } from './covers';
import { cost, rounded } from './format';
import { subagentKey, subagentsKey, titleKey } from './keys';
import { button, facts, fileLink, fold, iconFact, lineCounts, timeOf } from './parts';
import { verb, type ChatContext } from './step';

const hues = 6;

export function drawHeader(outline: Outline, chat: ChatContext, showTurn: (turnId: string) => void): HTMLElement {
  return element(
    'header',
    {},
    findable(titleKey(outline.id), element('h1', {}, outline.title)),
    facts(
      originOf(outline).name,
      ...outline.branches.map((branch) => iconFact('branch', 'Branch', branch.name, branch.explanation)),
      timeOf(outline.createdAt),
      count(outline.turnCount, 'turn'),
      outline.costCents !== null &&
        element('span', { title: `What ${chat.agentName} charged for the whole chat` }, cost(outline.costCents)),
      outline.author === null
        ? outline.source === 'transcript' && 'From a transcript, with fewer details'
        : `By ${outline.author}, fetched from a pull request`,
      outline.running && element('span', { className: 'badge' }, 'running'),
      outline.archived && element('span', { className: 'badge' }, 'archived'),
      outline.removed &&
        element(
          'span',
          { className: 'badge', title: 'This is Backstory’s own copy.' },
          `no longer in ${chat.agentName}`,
        ),
    ),
    outline.context && drawContext(outline.context),
    drawFiles(outline, showTurn),
    drawSubagents(outline.subagents, outline.id, chat),
  );
}

function drawContext({ used, window, percent, categories }: ContextUsage): HTMLElement {
  const named = categories
    .filter(({ tokens }) => tokens > 0)
    .map(({ id, label, tokens }) => ({ label: label ?? id.replaceAll('_', ' '), tokens }));
  const rest = used - named.reduce((sum, { tokens }) => sum + tokens, 0);
  const hue = (i: number) => (i < named.length ? `hue-${i % hues}${i < hues ? '' : ' pale'}` : '');
  const segments = [...named, ...(rest > 0 ? [{ label: 'Used', tokens: rest }] : [])].map(({ label, tokens }, i) => {
    const segment = element('span', { className: hue(i), title: `${label}: ${count(tokens, 'token')}` });
    segment.style.width = `${(100 * tokens) / Math.max(window, used, 1)}%`;
    return segment;
  });
  const amount = window > 0 ? `${percent}% · ${rounded(used)} of ${rounded(window)} tokens` : `${rounded(used)} tokens`;
  const legend = named.map(({ label, tokens }, i) =>
    element(
      'span',
      { className: 'fact' },
      element('span', { className: `swatch ${hue(i)}` }),
      `${label} ${rounded(tokens)}`,
    ),
  );
  return element(
    'section',
    { className: 'context', ariaLabel: 'Context usage' },
    element('div', { className: 'context-title' }, element('span', {}, 'Context'), element('span', {}, amount)),
    element(
      'div',
      {
        className: 'bar',
        role: 'meter',
        ariaLabel: 'Context used',
        ariaValueNow: String(percent),
        ariaValueText: amount,
      },
      ...segments,
    ),
    legend.length > 0 && facts(...legend),
  );
}

function drawFiles({ files, repo }: Outline, showTurn: (turnId: string) => void): Child {
  const total = (key: 'linesAdded' | 'linesRemoved') => files.reduce((sum, file) => sum + file[key], 0);
  const row = (file: ChangedFile) =>
    element(
      'li',
      {},
      fileLink(file, repo),
      lineCounts(file.linesAdded, file.linesRemoved),
      button('Go to last edit', () => showTurn(file.turnId)),
    );
  const summary = [
    verb(`${count(files.length, 'file')} changed`),
    lineCounts(total('linesAdded'), total('linesRemoved')),
  ];
  return (
    files.length > 0 && fold('files', 'edit', summary, () => [element('ul', { className: 'files' }, ...files.map(row))])
  );
}

/** Early versions of Cursor did not record which call started a subagent, so all are listed here as well. */
export function drawSubagents(ids: string[], chatKey: string, chat: ChatContext): Child {
  const key = subagentsKey(chatKey);
  const one = (id: string, i: number) =>
    fold(subagentKey(key, id), 'task', [verb(`Subagent ${i + 1}`)], () => [chat.subagent(id, key)]);
  const content = () => (ids.length === 1 ? ids.map((id) => chat.subagent(id, key)) : ids.map(one));
  return ids.length > 0 && fold(key, 'task', [verb(count(ids.length, 'subagent'))], content);
}
