import { homedir } from 'node:os';
import { posix } from 'node:path';
import * as vscode from 'vscode';
import { uriOf } from '../host/files';
import { failure } from '../sidecar/errors';
import type { FileReference } from './messages';
import { isUri, slashed, withinRepo } from './paths';

const maxNamesakes = 50;

/** Opens a file that a chat names. `repo` is the chat's checkout, as a path or a URI. */
export async function openChatFile(
  file: FileReference,
  repo: string | null,
  column = vscode.ViewColumn.Active,
): Promise<void> {
  const root =
    repo === null ? vscode.workspace.workspaceFolders?.[0]?.uri : isUri(repo) ? uriOf(repo) : vscode.Uri.file(repo);
  const relative = withinRepo(file.path, repo);
  const exact = relative === undefined ? outsideRepo(file.path, root) : root && vscode.Uri.joinPath(root, relative);
  const type = exact && (await typeOf(exact));
  if (type && type & vscode.FileType.Directory) {
    await vscode.commands.executeCommand('revealInExplorer', exact);
    return;
  }
  const found = type ? [exact] : root && relative ? await filesEndingIn(relative, root) : [];
  if (found.length === 0) {
    throw failure(
      `${file.path} was not found. It may have been moved or deleted, or be on another branch.`,
      'notFound',
    );
  }
  const uri = found.length === 1 ? found[0] : await choose(found);
  if (uri) {
    await vscode.commands.executeCommand('vscode.open', uri, { viewColumn: column, selection: selectionOf(file) });
  }
}

/** Takes the path to be on the repository's machine: chat text never chooses a scheme or a host. */
function outsideRepo(location: string, root = vscode.Uri.file('/')): vscode.Uri | undefined {
  const path = slashed(location);
  if (path.startsWith('~/')) {
    return root.scheme === 'file' ? vscode.Uri.joinPath(vscode.Uri.file(homedir()), path.slice(2)) : undefined;
  }
  return path.startsWith('//') ? undefined : root.with({ path });
}

async function typeOf(uri: vscode.Uri): Promise<vscode.FileType | undefined> {
  try {
    return (await vscode.workspace.fs.stat(uri)).type;
  } catch {
    return undefined;
  }
}

/** Replies often name a file without its folder. */
async function filesEndingIn(relative: string, root: vscode.Uri): Promise<vscode.Uri[]> {
  const pattern = new vscode.RelativePattern(root, `**/${posix.normalize(relative).replace(/[[\]{}*]/g, '?')}`);
  return vscode.workspace.findFiles(pattern, '**/{node_modules,.git}/**', maxNamesakes);
}

async function choose(files: vscode.Uri[]): Promise<vscode.Uri | undefined> {
  const items = files.map((uri) => ({ label: vscode.workspace.asRelativePath(uri), uri }));
  items.sort((a, b) => a.label.localeCompare(b.label));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Several files have that name. Which one?' }))?.uri;
}

function selectionOf({ line, endLine }: FileReference): vscode.Range | undefined {
  if (!line) {
    return undefined;
  }
  return new vscode.Range(line - 1, 0, endLine && endLine > line ? endLine : line - 1, 0);
}
