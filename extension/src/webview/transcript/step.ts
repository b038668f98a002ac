import type { Step, Tool } from '../../protocol';
import { element, present, type Child } from '../dom';
import { describeCall, type Call } from './call';
import { codeBlock, longDiffBlock } from './code';
import { findable } from './covers';
import { firstLine } from './format';
import { icon, type IconName } from './icons';
import { contentKey, rowKey } from './keys';
import { fileLink, fold, lineCounts } from './parts';
import { prose } from './prose';

/** What the parts of a chat need to know of the whole. */
export interface ChatContext {
  readonly repo: string | null;
  readonly agentName: string;
  /** Short chats are built whole, so that a screen reader and Select All have all of them. */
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
  const text = () => findable(contentKey(key, 'text'), prose(step.html, step.text, chat.repo));
  switch (step.kind) {
    case 'thinking':
      return fold(key, 'thinking', [verb('Thinking'), subject(key, thinkingSubject(step))], () => [
        element('div', { className: 'aside' }, text()),
      ]);
    case 'error':
      return errorNote(contentKey(key, 'text'), step.text ?? `${chat.agentName} reported an error.`);
    default:
      return text();
  }
}

export function thinkingSubject({ text }: Step): string {
  return firstLine(text ?? '').replaceAll('**', '');
}

/** Whether a word of ours stands in for the tool's name. */
export function hasVerb({ kind }: Tool): boolean {
  return kind in toolKinds;
}

function drawTool(tool: Tool, key: string, chat: ChatContext): HTMLElement {
  const kind = toolKinds[tool.kind];
  const call = describeCall(tool);
  const count = (wanted: string) => call.diff.filter((line) => line.kind === wanted).length;
  const summary = [
    kind ? verb(kind.verb) : findable(rowKey(key, 'name'), verb(tool.name)),
    subject(key, callSubject(call, chat)),
    lineCounts(count('added'), count('removed')),
    outcome(tool),
  ];
  const block = (name: 'command' | 'arguments' | 'output', label: string) =>
    call[name] && findable(contentKey(key, name), codeBlock(label, call[name]));
  return fold(key, kind?.icon ?? 'tool', summary, () => {
    const content = present([
      block('command', 'Command'),
      block('arguments', 'Arguments'),
      call.diff.length > 0 && longDiffBlock(contentKey(key, 'diff'), call.diff),
      tool.subagentId ? chat.subagent(tool.subagentId, key) : null,
      block('output', 'Output'),
      call.error && errorNote(contentKey(key, 'error'), call.error),
    ]);
    return content.length > 0
      ? content
      : [element('p', { className: 'quiet' }, `${chat.agentName} kept no details of this call.`)];
  });
}

function callSubject({ file, command, subject }: Call, chat: ChatContext): Child {
  return file ? fileLink({ path: file }, chat.repo) : command ? element('code', {}, subject) : subject;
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

function errorNote(key: string, text: string): HTMLElement {
  return element(
    'p',
    { className: 'error', role: 'note', ariaLabel: 'Error' },
    icon('warning'),
    findable(key, element('span', {}, text)),
  );
}

export function verb(text: string): HTMLElement {
  return element('span', { className: 'verb' }, text);
}

function subject(fold: string, content: Child): HTMLElement {
  return findable(rowKey(fold, 'subject'), element('span', { className: 'subject' }, content));
}
