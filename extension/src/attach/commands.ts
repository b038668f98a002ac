import * as vscode from 'vscode';
import { distinct, type Targets } from '../chats/targets';
import { answered, confirmLoss, inform, openPage } from '../common/dialogs';
import { whileBusy } from '../common/progress';
import { count, nameChats, withoutIcons } from '../common/text';
import type { Attached, AttachResult, DetachParams, Summary } from '../protocol';
import type { Services } from '../services';
import { attachmentsOf } from '../sidebar/wording';
import { failure, problemOf } from '../sidecar/errors';
import { AttachPanel } from './panel';

const historyStays = 'Mail that was already sent, and the comment’s edit history, cannot be taken back.';

export async function attachBranch(services: Services, targets: Targets): Promise<void> {
  const { folder } = await targets.repository(({ localOnly }) => !localOnly);
  AttachPanel.show(services, { folder });
}

export async function attachChats(services: Services, targets: Targets): Promise<void> {
  const { ids } = distinct(await targets.chats('Attach to PR'));
  AttachPanel.show(services, { folder: (await targets.repository()).folder, ids });
}

export async function detachAll(services: Services, targets: Targets): Promise<void> {
  const { folder } = await targets.repository(({ hasComment }) => hasComment);
  await confirmLoss(
    'Take every chat off this branch’s pull request?',
    `Backstory’s comment is deleted. ${historyStays}`,
    'Detach All',
  );
  await detach(services, { folder });
}

export async function detachChats(services: Services, targets: Targets): Promise<void> {
  const attached = (await targets.chats('Detach from PR')).filter(({ chat }) => chat.attached);
  const { folder } = await targets.repository();
  if (attached.length === 0) {
    throw failure('None of these chats is on a pull request. Choose one that has the PR badge.', 'invalid');
  }
  for (const { url, number, repo } of await pullRequestsToLeave(distinct(attached).chats)) {
    const { ids, chats } = distinct(attached.filter(({ chat }) => attachmentsOf(chat).some((on) => on.url === url)));
    await confirmLoss(
      `Take ${nameChats(chats)} off #${number}?`,
      `The comment is edited, or deleted if no chat is left. ${historyStays}`,
      'Detach',
    );
    await detach(services, { folder, ids, pullRequest: number, repo });
  }
}

/** Asks only when a chat is on two. */
async function pullRequestsToLeave(chats: Summary[]): Promise<Attached[]> {
  const all = [...new Map(chats.flatMap(attachmentsOf).map((on) => [on.url, on])).values()];
  if (!chats.some((chat) => chat.alsoAttached)) {
    return all;
  }
  const items = all.map((on) => ({ label: withoutIcons(`${on.repo}#${on.number}`), on }));
  return [(await answered(vscode.window.showQuickPick(items, { placeHolder: 'Detach from which pull request?' }))).on];
}

/** Takes an attached chat's row, or a page's address. */
export function openComment(_: Services, targets: Targets): Promise<void> {
  return openPage(targets.texts[0] ?? targets.chat.attached?.url ?? '');
}

async function detach({ sidecar }: Services, params: DetachParams): Promise<void> {
  const request = (latest: DetachParams) => whileBusy('Detaching', sidecar.request('attach/detach', latest));
  const result = await request(params).catch(async (error: unknown): Promise<AttachResult> => {
    const items = problemOf(error).pullRequests?.map(({ title, repo, number }) => ({
      label: withoutIcons(title),
      description: `${repo}#${number}`,
      repo,
      number,
    }));
    if (!items?.length) {
      throw error;
    }
    const { repo, number } = await answered(
      vscode.window.showQuickPick(items, { placeHolder: 'Several pull requests match. Which one?' }),
    );
    return request({ ...params, repo, pullRequest: number });
  });
  const { pullRequest, chatIds, warnings } = result;
  const left = chatIds.length > 0 ? `now has ${count(chatIds.length, 'chat')}` : 'has no Backstory comment now';
  inform([`Detached. ${pullRequest.repo}#${pullRequest.number} ${left}.`, ...warnings].join(' '));
}
