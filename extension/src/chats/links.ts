import * as vscode from 'vscode';
import { answered, confirmLoss, inform, type Action } from '../common/dialogs';
import { whileBusy } from '../common/progress';
import { count, dotted, nameChats, withoutIcons } from '../common/text';
import type { ManualLinks, Summary } from '../protocol';
import { withRemedies } from '../remedies';
import type { Services } from '../services';
import type { Listing } from '../sidebar/listings';
import { failure } from '../sidecar/errors';
import { distinct, type PlacedChat, type Targets } from './targets';

export async function link(services: Services, targets: Targets): Promise<void> {
  const listing = await targets.repository();
  const offer = () => whileBusy('Listing chats', chatsElsewhere(services, listing, targets.branch ?? listing.branch));
  const { ids, chats } = distinct(await targets.chats('Link to Branch', offer));
  const branch = targets.branch ?? (await pickBranch(services, listing, chats));
  const links = ids.map((id) => ({ id, linked: true }));
  await setLinks(services, { folder: listing.folder, branch, links }, `Linked ${nameChats(chats)} to ${branch}.`);
}

export async function unlink(services: Services, targets: Targets): Promise<void> {
  const placed = await targets.chats('Unlink from Branch');
  const { folder } = await targets.repository();
  for (const branch of new Set(placed.flatMap(({ place }) => place.branch ?? []))) {
    const { ids, chats } = distinct(placed.filter(({ place }) => place.branch === branch));
    const links = ids.map((id) => ({ id, linked: false }));
    const posted = chats.some((chat) => chat.attached) ? ' What is already on the pull request has not changed.' : '';
    await setLinks(services, { folder, branch, links }, `Unlinked ${nameChats(chats)} from ${branch}.${posted}`);
  }
}

async function setLinks(services: Services, links: ManualLinks, outcome: string): Promise<void> {
  const earlier = await services.sidecar.request('links/set', links);
  inform(
    outcome,
    undo(services, async () => {
      await services.sidecar.request('links/set', earlier);
    }),
  );
}

export async function forget(services: Services, targets: Targets): Promise<void> {
  const { ids, chats } = distinct(await targets.chats('Forget'));
  const lost = chats.filter(({ removed }) => removed);
  const wayBack =
    lost.length > 0
      ? `Backstory has the only copy of ${nameChats(lost)}, so that cannot be undone.`
      : 'The agent’s own copy stays, and while it does you can undo this.';
  await confirmLoss(
    `Forget ${nameChats(chats)}?`,
    `Backstory erases its copy and keeps it out. ${wayBack} Anything already on a pull request or in Opik stays there.`,
    'Forget',
  );
  await whileBusy('Erasing', services.sidecar.request('chats/forget', { ids }));
  const kept = chats.filter(({ removed }) => !removed).map(({ id }) => id);
  inform(`Forgot ${nameChats(chats)}.`, ...(kept.length > 0 ? [undo(services, () => bringBack(services, kept))] : []));
}

async function bringBack({ sidecar }: Services, ids: string[]): Promise<void> {
  const { notes } = await whileBusy('Reading again', sidecar.request('chats/undoForget', { ids }));
  if (notes) {
    inform(notes.join(' '));
  }
}

function undo(services: Services, work: () => Promise<void>): Action {
  return { title: 'Undo', run: () => withRemedies(services, work, 'Undo') };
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

async function pickBranch({ sidecar }: Services, listing: Listing, chats: Summary[]): Promise<string> {
  const ids = chats.map(({ id }) => id);
  const { branches } = await sidecar.request('branches/linkable', { folder: listing.folder, ids });
  if (branches.length === 0) {
    throw failure(`There is no other branch to link ${nameChats(chats)} to. Create one, and try again.`, 'invalid');
  }
  const items = branches.map(({ name, chatCount }) => ({
    label: `$(git-branch) ${withoutIcons(name)}`,
    description: dotted(
      name === listing.branch ? 'checked out' : '',
      chatCount > 0 ? count(chatCount, 'chat') : 'no chats',
    ),
    name,
  }));
  const options = { title: `Link ${nameChats(chats)} to`, placeHolder: 'Choose a branch' };
  return (await answered(vscode.window.showQuickPick(items, options))).name;
}
