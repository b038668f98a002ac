import { attachTurn } from '../attach/commands';
import { openPage, type Action } from '../common/dialogs';
import type { Writer } from '../protocol';
import { findPull } from '../review/pulls';
import type { Services } from '../services';
import type { Source } from './source';

/** A line of a document, and the turn that wrote it. */
export interface WrittenLine {
  source: Source;
  /** From the checkout's root. */
  path: string;
  text: string;
  writer: Writer;
}

/** Opens the turn beside the file, at the edit that wrote the line. */
export function openTurn({ viewer }: Services, { path, text, writer }: WrittenLine): Promise<void> {
  return viewer.open(writer.chatId, { turnId: writer.turnId, edit: { path, line: text }, beside: true });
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
