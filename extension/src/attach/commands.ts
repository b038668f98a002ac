import * as vscode from 'vscode';
import { distinct, type Targets } from '../chats/targets';
import { answered, confirmLoss, inform, openPage } from '../common/dialogs';
import { whileBusy } from '../common/progress';
import { count, nameChats, withoutIcons } from '../common/text';
import type { Attached, DetachParams, Summary } from '../protocol';
import { forOnePull } from '../review/pulls';
import type { Services } from '../services';
import type { Listing } from '../sidebar/listings';
import { attachmentsOf } from '../sidebar/wording';
import { failure } from '../sidecar/errors';
import { AttachPanel } from './panel';

const historyStays = 'Mail that was already sent, and the comment’s edit history, cannot be taken back.';

export async function attachBranch(services: Services, targets: Targets): Promise<void> {
  const listing = await targets.repository(({ localOnly }) => !localOnly);
  AttachPanel.show(services, await destination(services, listing, targets.branch));
}

export async function attachChats(services: Services, targets: Targets): Promise<void> {
  const chats = await targets.chats('Attach to PR');
  const [under, ...others] = new Set(chats.map(({ place }) => place.branch ?? undefined));
  const to = await destination(services, await targets.repository(), others.length === 0 ? under : undefined);
  AttachPanel.show(services, { ...to, ids: distinct(chats).ids });
}

export async function attachTurn(services: Services, listing: Listing, chatId: string, turnId: string): Promise<void> {
  const to = await destination(services, listing, undefined);
  AttachPanel.show(services, { ...to, choices: [{ chatId, turnId, selected: true }] });
}

/** The branch whose pull request is meant: the checked-out one, and where a tool checks out none, the row's or a chosen one. */
async function destination({ sidecar }: Services, { folder, manager }: Listing, ofRow: string | undefined) {
  if (!manager || ofRow !== undefined) {
    return { folder, branch: manager ? ofRow : undefined };
  }
  const { branches } = await sidecar.request('branches/list', { folder });
  if (branches.length === 0) {
    throw failure(`No branch has chats yet. Commit their edits to one in ${manager}, or link one to it.`, 'noChats');
  }
  const items = branches.map(({ name }) => ({ label: withoutIcons(name), name }));
  const { name } = await answered(vscode.window.showQuickPick(items, { placeHolder: 'Which branch’s pull request?' }));
  return { folder, branch: name };
}

export async function detachAll(services: Services, targets: Targets): Promise<void> {
  const from = await destination(services, await targets.repository(({ hasComment }) => hasComment), targets.branch);
  await confirmLoss(
    'Take every chat off this branch’s pull request?',
    `Backstory’s comment is deleted. ${historyStays}`,
    'Detach All',
  );
  await detach(services, from);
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
  const result = await forOnePull((choice) =>
    whileBusy('Detaching', sidecar.request('attach/detach', { ...params, ...choice })),
  );
  const { pullRequest, chatIds, warnings } = result;
  const left = chatIds.length > 0 ? `now has ${count(chatIds.length, 'chat')}` : 'has no Backstory comment now';
  inform([`Detached. ${pullRequest.repo}#${pullRequest.number} ${left}.`, ...warnings].join(' '));
}
