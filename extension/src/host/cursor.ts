import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Problem } from '../protocol';
import { cursorDirSetting, userPath } from './settings';
import { isFarFromCursor } from './side';

export const openComposerCommand = 'composer.openComposer';

/** Cursor's User folder. Outside Cursor it is left to the sidecar, which knows the usual places. */
export function cursorDir(context: vscode.ExtensionContext): string | undefined {
  const isBesideCursor = /cursor/i.test(vscode.env.appName) && !remoteSideProblem(context);
  return userPath(cursorDirSetting) ?? (isBesideCursor ? ownUserDir(context) : undefined);
}

/** Set when Backstory was installed in Cursor's SSH, WSL or container server, unless the user has named a folder to read. */
export function remoteSideProblem({ extension, extensionPath }: vscode.ExtensionContext): Problem | undefined {
  const { appName, uiKind } = vscode.env;
  const inServer = extension.extensionKind === vscode.ExtensionKind.Workspace;
  const isFar = isFarFromCursor({ appName, inServer, inBrowser: uiKind === vscode.UIKind.Web, extensionPath });
  const message =
    'Backstory is installed on the remote machine, but Cursor keeps its chats on your own. To see them, install Backstory from a local window, and reload this one. ' +
    'Here it reads only the chats of Claude Code, Codex and the Cursor CLI on the remote machine.';
  return isFar && !userPath(cursorDirSetting) ? { kind: 'noCursor', message } : undefined;
}

/** Our storage is User/globalStorage/<id>, or User/profiles/<profile>/globalStorage/<id>. */
function ownUserDir(context: vscode.ExtensionContext): string | undefined {
  const candidates = ['../../../..', '../..'].map((up) => join(context.globalStorageUri.fsPath, up));
  return candidates.find((dir) => existsSync(join(dir, 'globalStorage')) && existsSync(join(dir, 'workspaceStorage')));
}

export async function canOpenInCursor(): Promise<boolean> {
  return (await vscode.commands.getCommands(true)).includes(openComposerCommand);
}
