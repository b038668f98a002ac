import type { FindEditParams } from '../../protocol';
import { describeCall } from './call';
import { host } from './host';
import { contentKey, stepKey, subagentKey, subagentsKey, turnKey } from './keys';
import type { Spot } from './spotlight';

/** Finds where the page shows the edit that wrote a line. Undefined if the turn has no edit to show. */
export async function findWrittenLine(params: FindEditParams): Promise<Spot | undefined> {
  const edit = (await host.request('chats/findEdit', params)).result?.edit;
  const last = edit?.route.at(-1);
  if (!edit || !last) {
    return undefined;
  }
  const { result } = await host.request('chats/turns', { id: last.chatId, turnIds: [last.turnId] });
  const tool = result?.turns[0]?.steps[last.step ?? -1]?.tool;
  if (!tool) {
    return undefined;
  }
  const fold = edit.route.reduce((outer, { chatId, turnId, step }) => {
    const chat = outer ? subagentKey(outer, chatId) : params.id;
    return step === null ? subagentsKey(chat) : stepKey(turnKey(chat, turnId), step);
  }, '');
  const call = describeCall(tool);
  const lines = edit.inCommand ? call.command.split(/(?<=\n)/) : call.diff.map(({ text }) => text);
  const start = lines.slice(0, edit.line ?? 0).join('').length;
  const text = lines[edit.line ?? -1]?.replace(/\r?\n$/, '') ?? '';
  return { key: contentKey(fold, edit.inCommand ? 'command' : 'diff'), start, end: start + text.length, text };
}
