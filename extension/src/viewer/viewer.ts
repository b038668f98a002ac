import * as vscode from 'vscode';
import type { Sidecar } from '../sidecar/sidecar';
import type { PageState, Sight } from './messages';
import { TranscriptPanel } from './panel';

export type { Sight };

const viewType = 'backstory.transcript';

/** Shows transcripts, one tab a chat, and brings them back after the window reloads. */
export class Viewer implements vscode.Disposable {
  private readonly panels = new Map<string, TranscriptPanel>();
  private readonly serializer: vscode.Disposable;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly sidecar: Sidecar,
  ) {
    this.serializer = vscode.window.registerWebviewPanelSerializer(viewType, {
      deserializeWebviewPanel: (panel, state?: PageState) => {
        if (state && !this.panels.has(state.chatId)) {
          this.adopt(panel, state.chatId);
        } else {
          panel.dispose();
        }
        return Promise.resolve();
      },
    });
  }

  /** Shows a chat, with a turn, a match or an edit in view. The page reports a chat that cannot be read. */
  open(chatId: string, sight: Sight = {}): Promise<void> {
    const existing = this.panels.get(chatId);
    existing?.reveal(sight.beside);
    (existing ?? this.create(chatId, sight.beside)).show(sight);
    return Promise.resolve();
  }

  /** Leaves the tabs open, for the editor to restore. */
  dispose(): void {
    this.serializer.dispose();
  }

  private create(chatId: string, beside = false): TranscriptPanel {
    const column = beside ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    const options = { retainContextWhenHidden: true };
    return this.adopt(vscode.window.createWebviewPanel(viewType, 'Chat', column, options), chatId);
  }

  private adopt(panel: vscode.WebviewPanel, chatId: string): TranscriptPanel {
    const transcript = new TranscriptPanel(panel, chatId, this.sidecar, this.context.extensionUri);
    this.panels.set(chatId, transcript);
    panel.onDidDispose(() => this.panels.delete(chatId));
    return transcript;
  }
}
