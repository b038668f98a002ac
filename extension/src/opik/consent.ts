import * as vscode from 'vscode';
import { commandId } from '../common/commandNames';
import { commandAction, inform } from '../common/dialogs';
import { withRemedies } from '../remedies';
import type { Services } from '../services';

/** The sidecar ends automatic sync when its destination changes. This tells the user who changed the setting. */
export function tellWhenConsentEnds(services: Services): vscode.Disposable {
  const { listings, session } = services;
  const automatic = () => listings.repositories.filter(({ autoSync }) => autoSync).map(({ folder }) => folder);
  return vscode.workspace.onDidChangeConfiguration(async (change) => {
    const before = automatic();
    if (!change.affectsConfiguration('backstory.opik') || before.length === 0) {
      return;
    }
    await withRemedies(services, async () => {
      await session.configure();
      await listings.refresh();
      if (before.some((folder) => !automatic().includes(folder))) {
        inform(
          'Automatic sync is off, because Opik’s server, workspace or project has changed.',
          commandAction('Turn On…', commandId('enableAutoSync')),
        );
      }
    });
  });
}
