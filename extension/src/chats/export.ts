import * as vscode from 'vscode';
import { answered, commandAction, inform } from '../common/dialogs';
import { whileBusy } from '../common/progress';
import { count, nameChats } from '../common/text';
import type { Services } from '../services';
import { distinct, type Targets } from './targets';

export async function copyMarkdown(services: Services, targets: Targets): Promise<void> {
  const { markdown, summary } = await redacted(services, targets, 'Copy as Markdown');
  await vscode.env.clipboard.writeText(markdown);
  inform(`Copied ${summary}.`);
}

export async function exportMarkdown(services: Services, targets: Targets): Promise<void> {
  const { markdown, summary, name } = await redacted(services, targets, 'Export');
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const defaultUri = folder && vscode.Uri.joinPath(folder, `${name}.md`);
  const file = await answered(
    vscode.window.showSaveDialog({ title: 'Export', saveLabel: 'Export', defaultUri, filters: { Markdown: ['md'] } }),
  );
  await vscode.workspace.fs.writeFile(file, Buffer.from(markdown));
  inform(`Exported ${summary}.`, commandAction('Open', 'vscode.open', file));
}

async function redacted(
  { sidecar }: Services,
  targets: Targets,
  title: string,
): Promise<{ markdown: string; summary: string; name: string }> {
  const { ids, chats } = distinct(await targets.chats(title));
  const { markdown, redactions } = await whileBusy('Redacting', sidecar.request('chats/export', { ids }));
  const summary = `${nameChats(chats)} as Markdown, with ${count(redactions, 'redaction')}`;
  // Not the title, which is not redacted here.
  return { markdown, summary, name: ids.length === 1 ? `chat-${ids.join().slice(0, 8)}` : 'chats' };
}
