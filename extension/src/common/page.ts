import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';

/** Lets a webview run our bundles and nothing else: no other file, no form and no command link. */
export function webviewOptions(extensionUri: vscode.Uri): vscode.WebviewOptions {
  return {
    enableScripts: true,
    enableForms: false,
    enableCommandUris: false,
    localResourceRoots: [bundles(extensionUri)],
  };
}

/**
 * An empty page that loads src/webview/<name>/main.ts and the CSS that it imports.
 * Its content policy allows no inline script or style, and no image, font or connection.
 */
export function webviewPage(webview: vscode.Webview, extensionUri: vscode.Uri, name: string): string {
  const nonce = randomBytes(16).toString('hex');
  const address = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(bundles(extensionUri), file)).toString();
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="UTF-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Backstory</title>
<link rel="stylesheet" href="${address(`${name}.css`)}">
</head>
<body><script nonce="${nonce}" src="${address(`${name}.js`)}"></script></body>
</html>`;
}

function bundles(extensionUri: vscode.Uri): vscode.Uri {
  return vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
}
