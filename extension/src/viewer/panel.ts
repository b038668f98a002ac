import * as vscode from 'vscode';
import { warn } from '../common/dialogs';
import { webviewOptions, webviewPage } from '../common/page';
import type { Outline } from '../protocol';
import { problemOf } from '../sidecar/errors';
import type { Sidecar } from '../sidecar/sidecar';
import { openChatFile } from './files';
import { pageMethods, type FileReference, type FromPage, type PageRequest, type ToPage } from './messages';

const maxTabTitle = 40;

/** One chat's tab. It carries messages between the page and the sidecar, and opens files for the page. */
export class TranscriptPanel {
  private readonly closing = new vscode.CancellationTokenSource();
  private repo: string | null = null;
  private ready = false;
  private wantedTurn?: string;
  /** A hidden page is not told of changes until it is seen again. */
  private stale = false;

  constructor(
    private readonly panel: vscode.WebviewPanel,
    private readonly chatId: string,
    private readonly sidecar: Sidecar,
    extensionUri: vscode.Uri,
  ) {
    const subscriptions = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message: FromPage) => this.receive(message)),
      panel.onDidChangeViewState(() => this.tellOfChanges()),
      sidecar.onDidChangeChats(() => this.noteChange()),
      // The page's next request fails, and it says why it has stopped following.
      sidecar.onDidChangeState(({ kind }) => kind === 'stopped' && this.noteChange()),
    );
    panel.onDidDispose(() => {
      this.closing.cancel();
      subscriptions.dispose();
    });
    panel.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
    panel.webview.options = webviewOptions(extensionUri);
    panel.webview.html = webviewPage(panel.webview, extensionUri, 'transcript');
  }

  reveal(turnId?: string): void {
    this.wantedTurn = turnId;
    this.panel.reveal();
    this.show();
  }

  private show(): void {
    if (this.ready) {
      this.post({ kind: 'show', chatId: this.chatId, turnId: this.wantedTurn });
      this.wantedTurn = undefined;
    }
  }

  private noteChange(): void {
    this.stale = true;
    this.tellOfChanges();
  }

  private tellOfChanges(): void {
    if (this.stale && this.panel.visible) {
      this.stale = false;
      this.post({ kind: 'changed' });
    }
  }

  private async receive(message: FromPage): Promise<void> {
    switch (message.kind) {
      case 'ready':
        this.ready = true;
        this.show();
        return;
      case 'request':
        return this.answer(message);
      case 'openFile':
        return this.openFile(message.file);
    }
  }

  private async answer({ id, method, params }: PageRequest): Promise<void> {
    if (!pageMethods.includes(method)) {
      return;
    }
    try {
      const result = await this.sidecar.request(method, params, this.closing.token);
      if ('repo' in result && params.id === this.chatId) {
        this.describe(result);
      }
      this.post({ kind: 'result', id, result });
    } catch (error) {
      this.post({ kind: 'problem', id, problem: problemOf(error) });
    }
  }

  private describe({ repo, title }: Outline): void {
    const letters = Array.from(title);
    this.repo = repo;
    this.panel.title = letters.length > maxTabTitle ? `${letters.slice(0, maxTabTitle - 1).join('')}…` : title;
  }

  private async openFile(file: FileReference): Promise<void> {
    // Beside the transcript, so that the reader keeps their place.
    const column = this.panel.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Beside : vscode.ViewColumn.One;
    try {
      await openChatFile(file, this.repo, column);
    } catch (error) {
      warn(problemOf(error).message);
    }
  }

  private post(message: ToPage): void {
    if (!this.closing.token.isCancellationRequested) {
      void this.panel.webview.postMessage(message);
    }
  }
}
