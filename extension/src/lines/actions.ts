import * as vscode from 'vscode';
import { attachTurn } from '../attach/commands';
import { openPage, type Action } from '../common/dialogs';
import type { Writer } from '../protocol';
import { findPull } from '../review/pulls';
import type { Services } from '../services';
import type { Sight } from '../viewer/messages';
import type { Source } from './source';

/** A line of a document, and the turn that wrote it. */
export interface WrittenLine {
  source: Source;
  edit: Sight['edit'];
  writer: Writer;
}

const neighbours = 3;

/** Describes a line, counted from 0, well enough to find it among a turn's edits. The path is from the checkout's root. */
export function editAt({ document }: Source, path: string, line: number): Sight['edit'] {
  const texts = (from: number, to: number) =>
    document
      .getText(new vscode.Range(Math.max(from, 0), 0, to, 0))
      .split(/\r?\n/)
      .slice(0, to - Math.max(from, 0));
  const [text = '', ...below] = texts(line, line + 1 + neighbours);
  return { path, line: text, above: texts(line - neighbours, line), below };
}

/** Opens the turn beside the file, at the edit that wrote the line. */
export function openTurn({ viewer }: Services, { edit, writer }: WrittenLine): Promise<void> {
  return viewer.open(writer.chatId, { turnId: writer.turnId, edit, beside: true });
}

/** What else can be done from a line. */
export function actionsFor(services: Services, { source, writer }: WrittenLine): Action[] {
  const { chatId, turnId, pullRequest, pullRequestUrl } = writer;
  const listing = services.listings.holding(source.file);
  const actions: Action[] = [];
  if (pullRequest !== null && (pullRequestUrl || listing)) {
    const address = async () => pullRequestUrl ?? (await findPull(services, listing?.folder ?? '', pullRequest)).url;
    actions.push({ title: `Pull Request #${pullRequest}`, run: () => address().then(openPage) });
  }
  if (listing && !listing.localOnly && writer.author === null) {
    actions.push({ title: 'Attach This Turn', run: () => attachTurn(services, listing, chatId, turnId) });
  }
  return actions;
}
