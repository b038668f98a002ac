// Stands in for the GitHub Pull Requests extension: it opens a diff of one file under the URIs that that one uses.
import { execFileSync } from 'node:child_process';
import * as vscode from 'vscode';

const fileName = 'src/webhooks/deliver.ts';

export function activate(): void {
  const root = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file('/');
  const git = (...args: string[]) => execFileSync('git', args, { cwd: root.fsPath, encoding: 'utf8' });
  const commitOf = (branch: string) => git('rev-parse', `origin/${branch}`).trim();
  const texts = new Map<string, string>();
  const side = (scheme: string, branch: string, query: object) => {
    const uri = vscode.Uri.joinPath(root, fileName).with({ scheme, query: JSON.stringify(query) });
    texts.set(uri.toString(), git('show', `origin/${branch}:${fileName}`));
    return uri;
  };
  const diff = (left: vscode.Uri, right: vscode.Uri, title: string) =>
    vscode.commands.executeCommand('vscode.diff', left, right, title);
  const pull = (headCommit: string, title: string) => {
    const query = { fileName, baseCommit: commitOf('main'), headCommit, prNumber: 1 };
    const [base, head] = [true, false].map((isBase) => ({ ...query, isBase }));
    return diff(side('pr', 'main', { ...base }), side('pr', 'retry-webhooks', { ...head }), title);
  };
  const reviewed = (branch: string) =>
    side('review', branch, { path: fileName, commit: commitOf(branch), base: branch === 'main', rootPath: root.path });

  for (const scheme of ['pr', 'review']) {
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: (uri) => texts.get(uri.toString()),
    });
  }
  vscode.commands.registerCommand('standIn.pr', () => pull(commitOf('retry-webhooks'), 'Not checked out'));
  vscode.commands.registerCommand('standIn.missing', () => pull('f'.repeat(40), 'Not fetched'));
  vscode.commands.registerCommand('standIn.review', () => diff(reviewed('main'), reviewed('retry-webhooks'), 'Review'));
}
