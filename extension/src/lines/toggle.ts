import * as vscode from 'vscode';
import { commandId } from '../common/commandNames';
import { commandAction, inform, warn } from '../common/dialogs';
import { whileBusy } from '../common/progress';
import type { Services } from '../services';
import { describeMiss } from './wording';

/** Shows or hides the annotations of every editor, and says why if the active one has none. */
export async function toggleAnnotations({ annotations }: Services): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  await whileBusy('Looking for the chats', annotations.toggle());
  if (!annotations.areShown) {
    return;
  }
  const authorship = document && annotations.tracker.authorshipOf(document);
  const problem = document && annotations.tracker.problemOf(document);
  const areOn = 'Prompt annotations are on';
  if (problem) {
    warn(`${areOn}, but not here: ${problem.message}`);
  } else if (authorship?.marked.writers.some(Boolean) === false) {
    inform(
      `${areOn}. ${describeMiss('a line of this file', authorship)}`,
      commandAction('Load Chats from Pull Request…', commandId('fetch')),
    );
  } else if (!authorship) {
    inform(`${areOn}. They show beside the files of a repository.`);
  }
}
