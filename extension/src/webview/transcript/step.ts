import type { Step, Tool } from '../../protocol';
import { element, present, type Child } from '../dom';
import { codeBlock, diffBlock, diffLines } from './code';
import { firstLine } from './format';
import { icon, type IconName } from './icons';
import { fileLink, fold, lineCounts } from './parts';
import { prose } from './prose';

/** What the parts of a chat need to know of the whole. */
export interface ChatContext {
  readonly repo: string | null;
  readonly agentName: string;
  /** Short chats are built whole, so that the editor's Find sees all of them. */
  readonly short: boolean;
  /** The transcript of a subagent, to go inside the fold with that key. */
  subagent(chatId: string, foldKey: string): HTMLElement;
}

const toolKinds: Partial<Record<string, { verb: string; icon: IconName }>> = {
  read: { verb: 'Read', icon: 'file' },
  edit: { verb: 'Edit', icon: 'edit' },
  delete: { verb: 'Delete', icon: 'delete' },
  shell: { verb: 'Run', icon: 'shell' },
  search: { verb: 'Search', icon: 'search' },
  web: { verb: 'Web', icon: 'web' },
  task: { verb: 'Subagent', icon: 'task' },
};

export function drawStep(step: Step, key: string, chat: ChatContext): HTMLElement {
  if (step.tool) {
    return drawTool(step.tool, key, chat);
  }
  switch (step.kind) {
    case 'thinking':
      return fold(key, 'thinking', [verb('Thinking'), subject(firstLine(step.text ?? '').replaceAll('**', ''))], () => [
        element('div', { className: 'aside' }, prose(step.html, step.text, chat.repo)),
      ]);
    case 'error':
      return errorNote(step.text ?? `${chat.agentName} reported an error.`);
    default:
      return prose(step.html, step.text, chat.repo);
  }
}

function drawTool(tool: Tool, key: string, chat: ChatContext): HTMLElement {
  const kind = toolKinds[tool.kind] ?? { verb: tool.name, icon: 'tool' };
  const given = parseArguments(tool.arguments);
  const diff = tool.diff ? diffLines(tool.diff) : [];
  const count = (wanted: string) => diff.filter((line) => line.kind === wanted).length;
  const summary = [
    verb(kind.verb),
    toolSubject(tool, given, chat),
    lineCounts(count('added'), count('removed')),
    outcome(tool),
  ];
  return fold(key, kind.icon, summary, () => {
    const content = present([
      tool.command && codeBlock('Command', `$ ${tool.command}`),
      !tool.command && !tool.diff && !tool.subagentId && argumentList(given),
      diff.length > 0 && diffBlock(diff),
      tool.subagentId ? chat.subagent(tool.subagentId, key) : null,
      tool.output && codeBlock('Output', tool.output),
      tool.error && errorNote(tool.error),
    ]);
    return content.length > 0
      ? content
      : [element('p', { className: 'quiet' }, `${chat.agentName} kept no details of this call.`)];
  });
}

function toolSubject(tool: Tool, given: Record<string, unknown>, chat: ChatContext): Child {
  if (tool.command) {
    return subject(element('code', {}, firstLine(tool.command)));
  }
  const file = tool.path && fileLink({ path: tool.path }, chat.repo);
  const texts = Object.entries(given).flatMap(([name, value]) =>
    typeof value === 'string' && value !== tool.path ? [{ name, value }] : [],
  );
  const telling =
    texts.find(({ name }) => /description|query|pattern|term|url/i.test(name)) ?? (file ? undefined : texts[0]);
  return subject((tool.kind === 'search' || !file) && telling ? firstLine(telling.value) : file);
}

function outcome({ decision, status, exitCode }: Tool): Child {
  const badge = (text: string, tone = '') => element('span', { className: `badge ${tone}` }, text);
  if (decision === 'rejected' || status === 'cancelled') {
    return badge(decision === 'rejected' ? 'rejected' : 'cancelled');
  }
  if (exitCode || status === 'error') {
    return badge(exitCode ? `exit ${exitCode}` : 'failed', 'failed');
  }
  return status === 'loading' && badge('unfinished');
}

function parseArguments(json: string | null): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(json ?? '{}');
    return typeof value === 'object' ? { ...value } : { arguments: value };
  } catch {
    return { arguments: json };
  }
}

function argumentList(given: Record<string, unknown>): Child {
  const lines = Object.entries(given).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return lines.length > 0 && codeBlock('Arguments', lines.join('\n'));
}

function errorNote(text: string): HTMLElement {
  return element(
    'p',
    { className: 'error', role: 'note', ariaLabel: 'Error' },
    icon('warning'),
    element('span', {}, text),
  );
}

export function verb(text: string): HTMLElement {
  return element('span', { className: 'verb' }, text);
}

function subject(content: Child): HTMLElement {
  return element('span', { className: 'subject' }, content);
}
