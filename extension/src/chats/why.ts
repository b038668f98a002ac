import * as vscode from 'vscode';
import { AttachPanel } from '../attach/panel';
import { agentOf } from '../common/agents';
import { answered, inform } from '../common/dialogs';
import { whileBusy } from '../common/progress';
import { count, dotted, titleOf, withoutIcons } from '../common/text';
import { addressOf, fitsInMessage } from '../host/files';
import type { Writer } from '../protocol';
import type { Services } from '../services';
import { failure } from '../sidecar/errors';
import { describeMiss, describeWriter, requestOf } from './whyWording';

/** Opens the chat at the turn that wrote the line under the cursor. */
export async function why(services: Services): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !['file', 'vscode-remote'].includes(editor.document.uri.scheme)) {
    throw failure('Put the cursor on a line of a file in the repository, and ask again.', 'invalid');
  }
  const { document } = editor;
  const line = editor.selection.active.line + 1;
  // The sidecar can read neither unsaved text nor a file on another machine.
  const text = document.isDirty || document.uri.scheme !== 'file' ? document.getText() : undefined;
  if (!fitsInMessage(text ?? null)) {
    throw failure(
      'This file is larger than the limit of 16 MiB for unsaved or remote text. Save it, and ask again.',
      'invalid',
    );
  }
  const request = services.sidecar.request('links/why', { file: addressOf(document.uri), line, text });
  const { writers, warnings } = await whileBusy('Looking for the chat', request);
  const [latest, ...earlier] = writers;
  if (!latest) {
    inform(describeMiss(line, warnings));
    return;
  }
  const writer = earlier.length === 0 ? latest : await pickWriter(writers, line);
  await services.viewer.open(writer.chatId, { turnId: writer.turnId });

  const listing = services.listings.holding(document.uri);
  const choices = [{ chatId: writer.chatId, turnId: writer.turnId, selected: true }];
  const attachTo = (folder: string) => AttachPanel.show(services, { folder, choices });
  const attach =
    listing && !listing.localOnly && writer.author === null
      ? [{ title: 'Attach This Turn', run: () => attachTo(listing.folder) }]
      : [];
  inform(describeWriter(line, writer), ...attach);
}

async function pickWriter(writers: Writer[], line: number): Promise<Writer> {
  const items = writers.map((writer, index) => ({
    label: withoutIcons(titleOf(writer)),
    description: dotted(agentOf(writer.agent).name, `turn ${writer.turn + 1}`, index === 0 && 'latest'),
    detail: withoutIcons(requestOf(writer, 300)),
    writer,
  }));
  const options = {
    title: `${count(writers.length, 'turn')} wrote line ${line}`,
    placeHolder: 'Choose one to open',
    matchOnDetail: true,
  };
  return (await answered(vscode.window.showQuickPick(items, options))).writer;
}
