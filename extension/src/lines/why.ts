import * as vscode from 'vscode';
import { agentOf } from '../common/agents';
import { answered, inform } from '../common/dialogs';
import { cancellably, whileBusy } from '../common/progress';
import { count, dotted, titleOf, withoutIcons } from '../common/text';
import type { BlameRange } from '../protocol';
import { remedied } from '../remedies';
import { fetchChats } from '../review/fetch';
import type { Services } from '../services';
import { failure } from '../sidecar/errors';
import { actionsFor, editAt, openTurn } from './actions';
import { Source } from './source';
import { describeMiss, describeWriter, nameLines, requestOf } from './wording';

/** Some lines of a document, counted from 1. */
interface Question {
  source: Source;
  first: number;
  last: number;
}

/** Opens the turn that wrote the line under the cursor, or the selected lines. */
export async function why(services: Services): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const source = editor && Source.of(editor.document);
  if (!source) {
    throw failure('Put the cursor on a line of a file in the repository, and ask again.', 'invalid');
  }
  const { start, end } = editor.selection;
  const first = start.line + 1;
  await answer(services, { source, first, last: Math.max(first, end.character === 0 ? end.line : end.line + 1) });
}

/** `fetchWarnings` is given once the pull request has been looked in. */
async function answer(services: Services, question: Question, fetchWarnings?: string[]): Promise<void> {
  const { source, first, last } = question;
  const blamed = await whileBusy('Looking for the chat', source.blame(services.sidecar));
  const { path, ranges, outdated } = blamed;
  const [only, ...others] = firstOfEachTurn(ranges.filter(({ start, end }) => start <= last && end >= first));
  if (!only) {
    const look = async () => answer(services, question, await lookInPullRequest(services, question));
    const offer = fetchWarnings ? [] : [remedied(services, { title: 'Look in the Pull Request', run: look })];
    const warnings = [...new Set([...(blamed.warnings ?? []), ...(fetchWarnings ?? [])])];
    inform(describeMiss(nameLines(first, last), { warnings, outdated }), ...offer);
    return;
  }
  const writer = others.length === 0 ? only : await pickWriter([only, ...others], question);
  const number = Math.max(first, writer.start);
  const line = { source, edit: editAt(source, path, number - 1), writer };
  await openTurn(services, line);
  inform(describeWriter(number, writer), ...actionsFor(services, line).map((action) => remedied(services, action)));
}

function firstOfEachTurn(ranges: BlameRange[]): BlameRange[] {
  return ranges.filter(
    (range) => range === ranges.find(({ chatId, turnId }) => chatId === range.chatId && turnId === range.turnId),
  );
}

/** Loads the chats of the pull request that brought the lines, and resolves with the reasons why there may be none. */
async function lookInPullRequest(services: Services, { source, first, last }: Question): Promise<string[]> {
  const folder = services.listings.holding(source.file)?.folder;
  if (folder !== undefined && source.pullRequest !== undefined) {
    return (await fetchChats(services, { folder, pullRequest: source.pullRequest })).warnings;
  }
  // To git, the empty line after the last line end is none.
  const { document } = source;
  const endLine = Math.min(last, document.lineCount - Number(document.lineAt(document.lineCount - 1).text === ''));
  if (endLine < first) {
    return [];
  }
  const params = { ...source.params, line: first, endLine, fetch: true };
  const { warnings = [] } = await cancellably('Looking in the pull request', (token) =>
    services.sidecar.request('links/why', params, token),
  );
  return warnings;
}

async function pickWriter(writers: BlameRange[], { first, last }: Question): Promise<BlameRange> {
  const items = writers.map((writer) => ({
    label: withoutIcons(requestOf(writer, 200)),
    description: `line ${Math.max(first, writer.start)}`,
    detail: withoutIcons(dotted(titleOf(writer), agentOf(writer.agent).name, writer.author && `by ${writer.author}`)),
    writer,
  }));
  const options = {
    title: `${count(writers.length, 'turn')} wrote lines ${first} to ${last}`,
    placeHolder: 'Choose one to open',
    matchOnDetail: true,
  };
  return (await answered(vscode.window.showQuickPick(items, options))).writer;
}
