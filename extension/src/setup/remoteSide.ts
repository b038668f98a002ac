import type * as vscode from 'vscode';
import { commandAction, warn } from '../common/dialogs';
import { remoteSideProblem } from '../host/cursor';

const acceptedKey = 'remoteSideAccepted';

/** Says so in each window until the user accepts it, since the view may look well, with only Cursor's chats missing. */
export function warnOfRemoteSide(context: vscode.ExtensionContext): void {
  const problem = remoteSideProblem(context);
  if (problem && !context.globalState.get(acceptedKey)) {
    warn(problem.message, commandAction('Show in Extensions', 'extension.open', context.extension.id), {
      title: 'Don’t Show Again',
      run: () => context.globalState.update(acceptedKey, true),
    });
  }
}
