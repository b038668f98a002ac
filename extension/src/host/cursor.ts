import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { cursorDirSetting, userPath } from './settings';

export const openComposerCommand = 'composer.openComposer';

/** Cursor's User folder. Outside Cursor it is left to the sidecar, which knows the usual places. */
export function cursorDir(context: vscode.ExtensionContext): string | undefined {
  return userPath(cursorDirSetting) ?? (/cursor/i.test(vscode.env.appName) ? ownUserDir(context) : undefined);
}

/** Our storage is User/globalStorage/<id>, or User/profiles/<profile>/globalStorage/<id>. */
function ownUserDir(context: vscode.ExtensionContext): string | undefined {
  const candidates = ['../../../..', '../..'].map((up) => join(context.globalStorageUri.fsPath, up));
  return candidates.find((dir) => existsSync(join(dir, 'globalStorage')) && existsSync(join(dir, 'workspaceStorage')));
}

export async function canOpenInCursor(): Promise<boolean> {
  return (await vscode.commands.getCommands(true)).includes(openComposerCommand);
}
