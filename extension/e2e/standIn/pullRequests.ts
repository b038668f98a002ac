// Stands in for the GitHub Pull Requests extension: it opens a diff of one file under the URIs that that one uses.
// Its forge is the repository that STAND_IN_FORGE names.
import { execFileSync } from 'node:child_process';
import * as vscode from 'vscode';

const fileName = 'src/webhooks/deliver.ts';
const [base, head] = ['main', 'retry-webhooks'];

export function activate(): void {
  const root = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file('/');
  const git = (...args: string[]) => execFileSync('git', args, { cwd: process.env.STAND_IN_FORGE, encoding: 'utf8' });
  const commitOf = (branch: string) => git('rev-parse', branch).trim();
  const texts = new Map<string, string>();
  const side = (scheme: string, branch: string, query: object) => {
    const uri = vscode.Uri.joinPath(root, fileName).with({ scheme, query: JSON.stringify(query) });
    texts.set(uri.toString(), git('show', `${branch}:${fileName}`));
    return uri;
  };
  const diff = (left: vscode.Uri, right: vscode.Uri, title: string) =>
    vscode.commands.executeCommand('vscode.diff', left, right, title);
  const [baseCommit, headCommit] = [commitOf(base), commitOf(head)];
  const remote = (branch: string) =>
    side('pr', branch, { fileName, baseCommit, headCommit, isBase: branch === base, prNumber: 1 });
  const reviewed = (branch: string) =>
    side('review', branch, { path: fileName, commit: commitOf(branch), base: branch === base, rootPath: root.path });

  for (const scheme of ['pr', 'review']) {
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: (uri) => texts.get(uri.toString()),
    });
  }
  vscode.commands.registerCommand('standIn.pr', () => diff(remote(base), remote(head), 'Not checked out'));
  vscode.commands.registerCommand('standIn.review', () => diff(reviewed(base), reviewed(head), 'Checked out'));
}
