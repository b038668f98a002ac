import * as vscode from 'vscode';
import { warn } from '../common/dialogs';
import { webviewOptions, webviewPage } from '../common/page';
import type { Outline } from '../protocol';
import { problemOf } from '../sidecar/errors';
import type { Sidecar } from '../sidecar/sidecar';
import { openChatFile } from './files';
import { pageMethods, type FileReference, type FromPage, type PageRequest, type Sight, type ToPage } from './messages';

const maxTabTitle = 40;

/** One chat's tab. It carries messages between the page and the sidecar, and opens files for the page. */
export class TranscriptPanel {
  private readonly closing = new vscode.CancellationTokenSource();
  private repo: string | null = null;
  private ready = false;
  private wanted: Sight = {};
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

  /** Brings the tab to the front of its group. Asked to be beside, it first leaves the group that the user is in. */
  reveal(beside = false): void {
    const { viewColumn, active } = this.panel;
    const inTheWay = beside && !active && viewColumn === vscode.window.tabGroups.activeTabGroup.viewColumn;
    this.panel.reveal(inTheWay ? vscode.ViewColumn.Beside : viewColumn);
    if (inTheWay) {
      // A tab that is moved arrives as a preview, which the next file would replace.
      void vscode.commands.executeCommand('workbench.action.keepEditor');
    }
  }

  show(sight: Sight): void {
    this.wanted = sight;
    if (this.ready) {
      this.post({ kind: 'show', chatId: this.chatId, sight });
      this.wanted = {};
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
        this.show(this.wanted);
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
      if ('repo' in result && 'id' in params && params.id === this.chatId) {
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
