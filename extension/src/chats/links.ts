import * as vscode from 'vscode';
import { answered, ask, confirmLoss, inform } from '../common/dialogs';
import { whileBusy } from '../common/progress';
import { count, nameChats, withoutIcons } from '../common/text';
import type { Services } from '../services';
import type { Listing } from '../sidebar/listings';
import { failure } from '../sidecar/errors';
import { distinct, type PlacedChat, type Targets } from './targets';

export async function link(services: Services, targets: Targets): Promise<void> {
  const listing = await targets.repository();
  const offer = () => whileBusy('Listing chats', chatsElsewhere(services, listing, targets.branch ?? listing.branch));
  const { ids, chats } = distinct(await targets.chats('Link to Branch', offer));
  const branch = targets.branch ?? (await pickBranch(services, listing, `Link ${nameChats(chats)} to`));
  await services.sidecar.request('links/add', { folder: listing.folder, branch, ids });
  inform(`Linked ${nameChats(chats)} to ${branch}.`);
}

export async function unlink({ sidecar }: Services, targets: Targets): Promise<void> {
  const placed = await targets.chats('Unlink from Branch');
  const { folder } = await targets.repository();
  for (const branch of new Set(placed.flatMap(({ place }) => place.branch ?? []))) {
    const { ids, chats } = distinct(placed.filter(({ place }) => place.branch === branch));
    await sidecar.request('links/remove', { folder, branch, ids });
    const posted = chats.some((chat) => chat.attached) ? ' What is already on the pull request has not changed.' : '';
    inform(`Unlinked ${nameChats(chats)} from ${branch}.${posted}`);
  }
}

export async function forget({ sidecar }: Services, targets: Targets): Promise<void> {
  const { ids, chats } = distinct(await targets.chats('Forget'));
  await confirmLoss(
    `Forget ${nameChats(chats)}?`,
    'Backstory erases its copy and never reads it again. The agent’s own copy stays, and so does anything already on a pull request or in Opik.',
    'Forget',
  );
  await whileBusy('Erasing', sidecar.request('chats/forget', { ids }));
}

/** The repository's chats that are not on the branch: first those that are on none. */
async function chatsElsewhere(
  { sidecar }: Services,
  { folder }: Listing,
  branch: string | null,
): Promise<PlacedChat[]> {
  const [unplaced, { branches }] = await Promise.all([
    sidecar.request('chats/unplaced', { folder }),
    sidecar.request('branches/list', { folder }),
  ]);
  const lists = await Promise.all(branches.map(({ name }) => sidecar.request('chats/list', { folder, branch: name })));
  const here = new Set(lists.find((list) => list.branch === branch)?.chats.map(({ id }) => id));
  const chats = new Map([unplaced, ...lists].flatMap((list) => list.chats).map((chat) => [chat.id, chat]));
  const offered = [...chats.values()].filter(({ id }) => !here.has(id));
  if (offered.length === 0) {
    throw failure('This repository has no other chats to link. Start one, and it appears here.', 'noChats');
  }
  return offered.map((chat) => ({ chat, place: { branch: null } }));
}

async function pickBranch({ sidecar }: Services, listing: Listing, title: string): Promise<string> {
  const { branches } = await sidecar.request('branches/list', { folder: listing.folder });
  const item = (branch: string, description: string) => ({
    label: `$(git-branch) ${withoutIcons(branch)}`,
    description,
    branch,
  });
  const items = [
    ...(listing.branch ? [item(listing.branch, 'checked out')] : []),
    ...branches
      .filter(({ name }) => name !== listing.branch)
      .map(({ name, chatCount }) => item(name, count(chatCount, 'chat'))),
    { label: '$(edit) Another branch…', branch: undefined, alwaysShow: true },
  ];
  const { branch } = await answered(vscode.window.showQuickPick(items, { title, placeHolder: 'Choose a branch' }));
  return branch ?? ask({ title, prompt: 'The branch’s name' });
}
