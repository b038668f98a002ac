import * as vscode from 'vscode';
import { addressOf, fitsInMessage } from '../host/files';
import type { BlameParams, BlameResult } from '../protocol';
import { failure } from '../sidecar/errors';
import type { Sidecar } from '../sidecar/sidecar';
import { haveSameLines, versionOf } from './version';

/** A document that shows a file of a repository. */
export class Source {
  private constructor(
    readonly document: vscode.TextDocument,
    /** The file in the working tree, where it need not exist. */
    readonly file: vscode.Uri,
    readonly revision?: string,
    readonly pullRequest?: number,
  ) {}

  static of(document: vscode.TextDocument): Source | undefined {
    const version = versionOf(document.uri);
    return (
      version && new Source(document, onItsMachine(document.uri, version.path), version.revision, version.pullRequest)
    );
  }

  /** The sidecar can read a revision, and a saved file on this machine. Any other text is sent to it. */
  get params(): BlameParams {
    const { document, revision } = this;
    const isSaved = document.uri.scheme === 'file' && !document.isDirty;
    return revision !== undefined || isSaved ? { file: addressOf(this.file), revision } : this.paramsWithText;
  }

  /** Who wrote the lines that the document has now. */
  async blame(sidecar: Sidecar, token?: vscode.CancellationToken): Promise<BlameResult> {
    const ask = (params: BlameParams) =>
      sidecar.request('links/blame', { ...params, excerpts: true, withText: params.text === undefined }, token);
    const shown = this.document.getText();
    const revisionText = this.revision !== undefined && fitsInMessage(shown) ? shown : undefined;
    const result = await ask({ ...this.params, revisionText });
    if (typeof result.text !== 'string' || haveSameLines(result.text, shown)) {
      return result;
    }
    if (this.revision === undefined) {
      return ask(this.paramsWithText);
    }
    throw failure(
      `This editor does not show ${result.path} as git has it in ${this.revision}, so its lines cannot be matched. Open the file itself.`,
      'invalid',
    );
  }

  private get paramsWithText(): BlameParams {
    const text = this.document.getText();
    if (!fitsInMessage(text)) {
      throw failure('This file is larger than the limit of 16 MiB for unsaved or remote text.', 'invalid');
    }
    return { file: addressOf(this.file), text };
  }
}

/** In a remote window, git's documents are made on the other machine, and do not name it. */
function onItsMachine(uri: vscode.Uri, path: string): vscode.Uri {
  const remote = vscode.workspace.workspaceFolders?.find((folder) => folder.uri.scheme === 'vscode-remote')?.uri;
  const isFile = uri.scheme === 'file' || uri.scheme === 'vscode-remote';
  return isFile ? uri : (remote ?? uri.with({ scheme: 'file' })).with({ path, query: '', fragment: '' });
}
