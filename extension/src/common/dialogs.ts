import * as vscode from 'vscode';
import { Cancelled, failure, problemOf } from '../sidecar/errors';
import { withoutLinks } from './text';

// Every question here throws Cancelled when it is dismissed, so that a command reads as its happy path.

/** A button, and what pressing it does. */
export interface Action {
  title: string;
  run(): unknown;
}

export function commandAction(title: string, command: string, ...args: unknown[]): Action {
  return { title, run: () => vscode.commands.executeCommand(command, ...args) };
}

export async function answered<T>(question: Thenable<T | undefined>): Promise<T> {
  const answer = await question;
  if (answer === undefined) {
    throw new Cancelled();
  }
  return answer;
}

export async function confirm(question: string, detail: string, verb: string): Promise<void> {
  await answered(vscode.window.showInformationMessage(question, { modal: true, detail }, verb));
}

/** Asks before something is lost. The editor focuses the first button, and never its own Cancel, so that is Keep. */
export async function confirmLoss(question: string, detail: string, verb: string): Promise<void> {
  if ((await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Keep', verb)) !== verb) {
    throw new Cancelled();
  }
}

/** Shows a notification, without waiting for it to be closed. */
export function inform(message: string, ...actions: Action[]): void {
  void vscode.window.showInformationMessage(withoutLinks(message), ...actions).then((action) => action?.run());
}

export function warn(message: string, ...actions: Action[]): void {
  void vscode.window.showWarningMessage(withoutLinks(message), ...actions).then((action) => action?.run());
}

/** Opens a web page. Addresses come from servers, so no other scheme is followed. */
export async function openPage(url: string): Promise<void> {
  if (!/^https?:\/\//i.test(url)) {
    throw failure(`Backstory opens only web pages, and ${url} is not one.`, 'invalid');
  }
  // Given as text, the address is opened as it is. A Uri would decode the escapes in its query.
  await vscode.commands.executeCommand('vscode.open', url);
}

type Question = Pick<vscode.InputBoxOptions, 'title' | 'prompt' | 'value' | 'placeHolder' | 'password'>;

/** Asks for text until `accept` takes it. A refusal is shown under the box, with the text still there to mend. */
export function askUntil<T>(
  question: Question,
  accept: (text: string, token: vscode.CancellationToken) => T | Promise<T>,
): Promise<T> {
  const { placeHolder, ...rest } = question;
  const box = Object.assign(vscode.window.createInputBox(), rest, { placeholder: placeHolder, ignoreFocusOut: true });
  const closed = new vscode.CancellationTokenSource();
  return new Promise<T>((resolve, reject) => {
    box.onDidChangeValue(() => (box.validationMessage = undefined));
    box.onDidHide(() => reject(new Cancelled()));
    box.onDidAccept(async () => {
      if (box.busy) {
        return;
      }
      box.busy = true;
      try {
        resolve(await accept(required(box.value), closed.token));
      } catch (error) {
        box.validationMessage = withoutLinks(problemOf(error).message);
        box.busy = false;
      }
    });
    box.show();
  }).finally(() => {
    closed.cancel();
    box.dispose();
  });
}

export function ask(question: Question): Promise<string> {
  return askUntil(question, (text) => text);
}

function required(text: string): string {
  if (!text.trim()) {
    throw failure('Type a value, or press Escape to cancel.', 'invalid');
  }
  return text.trim();
}
