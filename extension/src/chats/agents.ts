import * as vscode from 'vscode';
import { agents, nameAgents } from '../common/agents';
import { answered, confirmLoss, inform } from '../common/dialogs';
import { whileBusy } from '../common/progress';
import { count } from '../common/text';
import { withRemedies } from '../remedies';
import type { Services } from '../services';

export async function chooseAgents(services: Services): Promise<void> {
  const { sidecar, listings } = services;
  const before = await sidecar.request('privacy/get', {});
  const items = agents.map(({ id, name, icon }) => ({
    id,
    label: `$(${icon}) ${name}`,
    picked: !before.agentsOff.includes(id),
  }));
  const options = {
    title: 'Agents',
    placeHolder: 'Tick the agents whose chats Backstory may read on this machine',
    canPickMany: true,
  } as const;
  const ticked = await answered(vscode.window.showQuickPick(items, options));
  // Only what was changed here is sent, so that a choice made elsewhere in the meantime stands.
  const agentsOn = ticked.filter(({ picked }) => !picked).map(({ id }) => id);
  const agentsOff = items.filter((item) => item.picked && !ticked.includes(item)).map(({ id }) => id);
  await sidecar.request('privacy/set', { agentsOn, agentsOff });
  await listings.refresh();
  if (agentsOn.length > 0) {
    inform(`Backstory reads ${nameAgents(agentsOn)} again.`);
  }
  if (agentsOff.length > 0) {
    inform(
      `Backstory no longer reads ${nameAgents(agentsOff)}. Chats that it read before stay in its local copy, and are no longer shown or sent.`,
      { title: 'Erase Them…', run: () => withRemedies(services, () => erase(services, agentsOff), 'Erasing') },
    );
  }
}

async function erase({ sidecar }: Services, ids: string[]): Promise<void> {
  await confirmLoss(
    `Forget every chat of ${nameAgents(ids)}?`,
    'Backstory erases its copies and keeps those chats out. The agent’s own copies stay, and so does anything already on a pull request or in Opik.',
    'Forget',
  );
  let erased = 0;
  for (const agent of ids) {
    erased += (await whileBusy('Erasing', sidecar.request('chats/forgetAgent', { agent }))).chats;
  }
  inform(`Erased ${count(erased, 'chat')}.`);
}
