import * as vscode from 'vscode';
import { webviewOptions, webviewPage } from '../common/page';
import type { Services } from '../services';
import { stepCommands } from './steps';

let shown: vscode.WebviewPanel | undefined;

/** A page of our own, since Cursor has no walkthroughs. */
export function getStarted({ context: { extensionUri } }: Services): void {
  if (shown) {
    shown.reveal();
    return;
  }
  shown = vscode.window.createWebviewPanel('backstory.start', 'Get Started with Backstory', vscode.ViewColumn.Active, {
    ...webviewOptions(extensionUri),
    enableCommandUris: stepCommands,
  });
  shown.onDidDispose(() => (shown = undefined));
  shown.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
  shown.webview.html = webviewPage(shown.webview, extensionUri, 'start');
}
