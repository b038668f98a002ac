import * as vscode from 'vscode';
import { distinct, type Targets } from '../chats/targets';
import { agentOf, agents, nameAgents } from '../common/agents';
import { commandId } from '../common/commandNames';
import { answered, commandAction, confirm, confirmLoss, inform, openPage, warn } from '../common/dialogs';
import { cancellably, whileBusy } from '../common/progress';
import { count, nameChats, withoutIcons } from '../common/text';
import type { OpikConnection, Summary, SyncParams, SyncPlan, SyncResult } from '../protocol';
import { withRemedies } from '../remedies';
import type { Services } from '../services';
import type { Listing } from '../sidebar/listings';
import { leavesAgentsOut } from '../sidebar/state';
import { failure } from '../sidecar/errors';
import type { Sidecar } from '../sidecar/sidecar';
import { connectToOpik, warnOfOpikExtension } from './connect';
import { describeRemoval, describeSpans, describeSync, destination, destinations } from './outcome';

const whatIsSent = 'Prompts, replies, tool calls and their output are sent, with secrets redacted.';

export async function connect(services: Services): Promise<void> {
  const connection = await connectToOpik(services);
  warnOfOpikExtension();
  inform(
    `Connected to ${destination(connection)}. Nothing has been sent yet.`,
    commandAction('Sync This Branch', commandId('sync')),
    commandAction('Sync Automatically', commandId('enableAutoSync')),
  );
}

export async function syncBranch(services: Services, targets: Targets): Promise<void> {
  const { folder } = await targets.repository(({ localOnly }) => !localOnly);
  await sync(services, { folder, branch: targets.branch });
}

export async function syncChats(services: Services, targets: Targets): Promise<void> {
  const { ids } = distinct(await targets.chats('Sync to Opik'));
  await sync(services, { ids });
}

export async function syncHistory(services: Services): Promise<void> {
  const items: (vscode.QuickPickItem & { params: SyncParams })[] = [
    ...services.listings.repositories
      .filter(({ localOnly }) => !localOnly)
      .map(({ name, folder }) => ({
        label: `$(repo) ${withoutIcons(name)}`,
        description: 'every branch',
        params: { folder, repository: true },
      })),
    { label: '$(globe) Every chat on this machine', params: { all: true } },
  ];
  const options = { title: 'Sync Older Chats to Opik', placeHolder: 'You will see a count before anything is sent' };
  await sync(services, (await answered(vscode.window.showQuickPick(items, options))).params);
}

export async function enableAutoSync(services: Services, targets: Targets): Promise<void> {
  const listing = await targets.repository(({ autoSync, localOnly }) => !autoSync && !localOnly);
  const { agentsOff } = await services.sidecar.request('privacy/get', {});
  const read = agents.map(({ id }) => id).filter((id) => !agentsOff.includes(id));
  if (read.length === 0) {
    throw failure('Every agent is turned off. Run “Backstory: Choose Agents” first.', 'invalid');
  }
  await agreeToAutoSync(services, listing, read);
}

export async function extendAutoSync(services: Services, targets: Targets): Promise<void> {
  const listing = await targets.repository(leavesAgentsOut);
  const { covered = [], leftOut = [] } = listing.autoSyncAgents ?? {};
  const items = leftOut.map((id) => ({ id, label: agentOf(id).name }));
  const options = {
    title: 'Add Agents to Automatic Sync',
    placeHolder: `It covers ${nameAgents(covered)}. Tick the agents to add`,
    canPickMany: true,
  } as const;
  const ticked = (await answered(vscode.window.showQuickPick(items, options))).map(({ id }) => id);
  if (ticked.length > 0) {
    await agreeToAutoSync(services, listing, ticked);
  }
}

/** The sidecar is told each agent by name, so that the consent is for no more than the question was. */
async function agreeToAutoSync(services: Services, { folder, name }: Listing, ids: string[]): Promise<void> {
  const connection = await connected(services);
  await confirm(
    `Sync chats in ${name} automatically?`,
    `From now on, each ${nameAgents(ids)} turn goes to ${destination(connection)} when it has finished. Changing the server, workspace or project turns this off. ${whatIsSent}`,
    'Turn On',
  );
  for (const agent of ids) {
    await services.sidecar.request('opik/setAutoSync', { folder, enabled: true, agent });
  }
  inform(
    `Automatic sync is on for ${name}, for new ${nameAgents(ids)} turns.`,
    commandAction('Sync Older Chats…', commandId('syncHistory')),
  );
}

export async function disableAutoSync({ sidecar }: Services, targets: Targets): Promise<void> {
  const { folder, name } = await targets.repository(({ autoSync }) => autoSync);
  await sidecar.request('opik/setAutoSync', { folder, enabled: false });
  inform(`Automatic sync is off for ${name}.`);
}

export async function exclude(services: Services, targets: Targets): Promise<void> {
  const { ids, chats } = distinct(await targets.chats('Exclude from Opik'));
  await services.sidecar.request('opik/exclude', { ids, excluded: true });
  const sent = chats.filter(({ inOpik }) => inOpik);
  if (sent.length > 0) {
    inform(`Opik gets no more of ${nameChats(sent)}, and keeps what it has.`, {
      title: 'Remove from Opik…',
      run: () => withRemedies(services, () => remove(services, sent), 'Remove from Opik'),
    });
  }
}

export async function allowAgain(services: Services, targets: Targets): Promise<void> {
  const { ids, chats } = distinct(await targets.chats('Allow in Opik Again'));
  await services.sidecar.request('opik/exclude', { ids, excluded: false });
  inform(`Allowed ${nameChats(chats)} in Opik again. Automatic sync sends only later turns.`, {
    title: 'Sync Earlier Turns…',
    run: () => withRemedies(services, () => sync(services, { ids }), 'Sync to Opik'),
  });
}

export async function removeFromOpik(services: Services, targets: Targets): Promise<void> {
  await remove(services, distinct(await targets.chats('Remove from Opik')).chats);
}

async function remove({ sidecar }: Services, chats: Summary[]): Promise<void> {
  const places = new Map(chats.flatMap(({ inOpik = [] }) => inOpik).map((place) => [JSON.stringify(place), place]));
  const where = places.size > 0 ? `from ${destinations([...places.values()])}` : 'there';
  const detail = `The thread and its traces are deleted ${where}, with any feedback on them, and the chat is excluded from later syncs.`;
  await confirmLoss(`Remove ${nameChats(chats)} from Opik?`, detail, 'Remove');
  const ids = chats.map(({ id }) => id);
  const removal = await whileBusy('Removing from Opik', sidecar.request('opik/delete', { ids }));
  (removal.warnings.length > 0 ? warn : inform)(describeRemoval(removal, chats));
}

export async function openInOpik({ sidecar }: Services, targets: Targets): Promise<void> {
  const { url } = await whileBusy('Finding the thread', sidecar.request('opik/thread', { id: targets.chat.id }));
  await openPage(url);
}

async function connected(services: Services): Promise<OpikConnection> {
  const found = await services.sidecar.request('opik/detect', {});
  const connection = found.configured ? found : await connectToOpik(services);
  warnOfOpikExtension();
  return connection;
}

async function sync(services: Services, params: SyncParams): Promise<void> {
  const { sidecar, log } = services;
  await connected(services);
  const plan = await cancellably('Counting what is not in Opik yet', (token) =>
    sidecar.request('opik/plan', params, token),
  );
  const result = await send(sidecar, plan.turns > 0 ? await agree(plan, params) : params);
  for (const { chatId, turnId, reason } of result.refused) {
    log.warn(`Opik refused turn ${turnId} of chat ${chatId}: ${reason}`);
  }
  if (result.refused.length > 0) {
    warn(describeSync(result), commandAction('Show Log', commandId('showLog')));
  } else {
    inform(describeSync(result));
  }
}

/** Asks, and gives the sync that the user chose. */
async function agree(plan: SyncPlan, params: SyncParams): Promise<SyncParams> {
  const question = `Send ${count(plan.turns, 'turn')} of ${count(plan.chats, 'chat')} to Opik?`;
  const detail = `They go to ${destination(plan.connection)}. ${whatIsSent}\n\n${describeSpans(plan)}`;
  const lean = 'Sync Without Tool Spans';
  const choices = plan.large && plan.toolSpans > 0 ? ['Sync', lean] : ['Sync'];
  const choice = await answered(vscode.window.showInformationMessage(question, { modal: true, detail }, ...choices));
  return { ...params, noToolSpans: choice === lean };
}

function send(sidecar: Sidecar, params: SyncParams): Promise<SyncResult> {
  return cancellably('Syncing to Opik', (token, report) => {
    const subscription = sidecar.onDidProgress(({ task, done, total }) => {
      if (task === 'sync' && total > 0) {
        report(`${done} of ${count(total, 'chat')}`, done / total);
      }
    });
    return sidecar.request('opik/sync', params, token).finally(() => subscription.dispose());
  });
}
