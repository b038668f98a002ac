import * as vscode from 'vscode';
import { answered, askUntil, confirmLoss, inform, warn } from '../common/dialogs';
import { whileBusy } from '../common/progress';
import { withoutIcons } from '../common/text';
import type { Privacy, SetPrivacyParams } from '../protocol';
import type { Services } from '../services';
import { failure } from '../sidecar/errors';
import { describeMatches } from './patternWording';
import type { Targets } from './targets';

export async function setLocalOnly({ sidecar, listings }: Services, targets: Targets): Promise<void> {
  const listing = listings.repositories.length > 0 ? await targets.repository() : undefined;
  const folder = listing?.folder;
  const before = await sidecar.request('privacy/get', { folder });
  const repository = {
    label: 'This repository',
    description: withoutIcons(listing?.name ?? ''),
    picked: before.repositoryLocalOnly,
  };
  const machine = { label: 'This machine', description: 'every repository', picked: before.machineLocalOnly };
  const options = {
    title: 'Local-Only',
    placeHolder: 'Tick where Backstory must refuse to attach, sync or answer agents',
    canPickMany: true,
  } as const;
  const ticked = await answered(vscode.window.showQuickPick(listing ? [repository, machine] : [machine], options));
  await sidecar.request('privacy/set', {
    folder,
    machineLocalOnly: ticked.includes(machine),
    repositoryLocalOnly: listing && ticked.includes(repository),
  });
  await listings.refresh();
  const scope = ticked.includes(machine) ? 'on this machine' : 'of this repository';
  inform(
    ticked.length > 0
      ? `Chats ${scope} are local-only.`
      : 'Local-only is off. Chats leave this machine only when you ask.',
  );
}

/** Lists the user's patterns, and comes back to the list after each change. */
export async function editRedactionPatterns(services: Services): Promise<void> {
  const { sidecar } = services;
  const title = 'Redaction Patterns';
  let { patterns } = await sidecar.request('privacy/get', {});
  for (;;) {
    const items = [
      { label: '$(add) Add a pattern…', pattern: undefined, alwaysShow: true },
      ...patterns.map((pattern) => ({
        label: `$(regex) ${withoutIcons(pattern)}`,
        description: 'choose to remove',
        pattern,
      })),
    ];
    const placeHolder = 'Text that matches is redacted from everything that leaves this machine';
    const { pattern } = await answered(vscode.window.showQuickPick(items, { title, placeHolder }));
    if (pattern === undefined) {
      const question = { title, prompt: 'A regular expression, in Go’s syntax', placeHolder: 'ACME-[0-9]{6}' };
      ({ patterns } = await askUntil(question, (added) => addPattern(services, { addPatterns: [added] })));
    } else {
      await confirmLoss('Stop redacting this pattern?', pattern, 'Remove');
      ({ patterns } = await sidecar.request('privacy/set', { removePatterns: [pattern] }));
    }
  }
}

/** Takes the selection of the preview or of a transcript. */
export function redactSelection(services: Services, { selection }: Targets): Promise<void> {
  return redactText(services, selection?.text ?? '', selection?.chatIds);
}

/** Hides text, as a page showed it, in all that leaves from now on. */
export async function redactText(services: Services, text: string, chatIds: string[] = []): Promise<void> {
  if (!text) {
    throw failure('Select the text to hide in the preview or in a transcript, and try again.', 'invalid');
  }
  await whileBusy('Redacting', addPattern(services, { addTexts: [text], chatIds }));
}

/** Says how much the pattern matches, since one that matches nothing would otherwise pass for protection. */
async function addPattern({ sidecar, listings }: Services, params: SetPrivacyParams): Promise<Privacy> {
  const before = await sidecar.request('privacy/get', {});
  const privacy = await sidecar.request('privacy/set', { ...params, folder: listings.active?.folder });
  const [matches] = privacy.added ?? [];
  const removePatterns = privacy.patterns.filter(
    (pattern) => pattern === matches?.pattern && !before.patterns.includes(pattern),
  );
  const undo = { title: 'Undo', run: () => sidecar.request('privacy/set', { removePatterns }) };
  const tell = matches?.places ? inform : warn;
  tell(describeMatches(matches), ...(removePatterns.length > 0 ? [undo] : []));
  return privacy;
}
