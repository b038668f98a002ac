import * as vscode from 'vscode';
import { distinct, type Targets } from '../chats/targets';
import { commandId } from '../common/commandNames';
import { answered, commandAction, confirm, confirmLoss, inform, openPage, warn } from '../common/dialogs';
import { cancellably, whileBusy } from '../common/progress';
import { count, nameChats, withoutIcons } from '../common/text';
import type { OpikConnection, SyncParams, SyncResult } from '../protocol';
import type { Services } from '../services';
import type { Sidecar } from '../sidecar/sidecar';
import { connectToOpik, warnOfOpikExtension } from './connect';
import { describeSync, destination } from './outcome';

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
  const { folder, name } = await targets.repository(({ autoSync, localOnly }) => !autoSync && !localOnly);
  const connection = await connected(services);
  await confirm(
    `Sync chats in ${name} automatically?`,
    `From now on, each turn goes to ${destination(connection)} when it has finished. ${whatIsSent}`,
    'Turn On',
  );
  await services.sidecar.request('opik/setAutoSync', { folder, enabled: true });
  inform(`Automatic sync is on for ${name}.`, commandAction('Sync Older Chats…', commandId('syncHistory')));
}

export async function disableAutoSync({ sidecar }: Services, targets: Targets): Promise<void> {
  const { folder, name } = await targets.repository(({ autoSync }) => autoSync);
  await sidecar.request('opik/setAutoSync', { folder, enabled: false });
  inform(`Automatic sync is off for ${name}.`);
}

export async function setExcluded({ sidecar }: Services, targets: Targets, excluded: boolean): Promise<void> {
  const { ids } = distinct(await targets.chats(excluded ? 'Exclude from Opik' : 'Allow in Opik Again'));
  await sidecar.request('opik/exclude', { ids, excluded });
}

export async function removeFromOpik({ sidecar }: Services, targets: Targets): Promise<void> {
  const { ids, chats } = distinct(await targets.chats('Remove from Opik'));
  const detail =
    'The thread and its traces are deleted there, with any feedback on them, and the chat is excluded from later syncs.';
  await confirmLoss(`Remove ${nameChats(chats)} from Opik?`, detail, 'Remove');
  await whileBusy('Removing from Opik', sidecar.request('opik/remove', { ids }));
  inform(`Removed ${nameChats(chats)} from Opik.`);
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
  if (plan.turns > 0) {
    const question = `Send ${count(plan.turns, 'turn')} of ${count(plan.chats, 'chat')} to Opik?`;
    await confirm(question, `They go to ${destination(plan.connection)}. ${whatIsSent}`, 'Sync');
  }
  const result = await send(sidecar, params);
  for (const { chatId, turnId, reason } of result.refused) {
    log.warn(`Opik refused turn ${turnId} of chat ${chatId}: ${reason}`);
  }
  if (result.refused.length > 0) {
    warn(describeSync(result), commandAction('Show Log', commandId('showLog')));
  } else {
    inform(describeSync(result));
  }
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
