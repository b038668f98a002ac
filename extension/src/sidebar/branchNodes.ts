import { nameAgents } from '../common/agents';
import { commandId } from '../common/commandNames';
import { count, dotted } from '../common/text';
import type { BranchSummary, ListResult, PullRequest } from '../protocol';
import { age } from './ages';
import { chatNodes } from './chatNodes';
import { authorNodes, fetchedNode } from './fetchedNodes';
import type { Listing } from './listings';
import { Collapsed, Expanded, GroupNode, Node, NoteNode, type Parent } from './node';
import type { Sidecar } from '../sidecar/sidecar';
import { has, isUnderReview } from './state';

/** A folder of a multi-root window. */
export function folderNode(listing: Listing): Node {
  const node = new GroupNode({ id: listing.folder, listing }, listing.name, 'repo', (group) =>
    sections(group, listing),
  );
  node.collapsibleState = listing.repo ? Expanded : Collapsed;
  node.description = dotted(has(listing, 'noRepository') && 'no repository', listing.localOnly && 'local-only');
  return node;
}

/** This branch, what was fetched, the other branches, and the chats that are on none. */
export function sections(parent: Parent, listing: Listing): Node[] {
  if (has(listing, 'noRepository')) {
    return [new NoteNode(parent, 'This folder is not in a git repository', 'info')];
  }
  if (!listing.repo && listing.problems.length > 0) {
    return [new NoteNode(parent, 'Try Again', 'refresh', commandId('refresh'))];
  }
  const fetched = listing.hasFetched ? [fetchedNode(parent, listing)] : [];
  if (listing.manager) {
    return [managedBranchesNode(parent, listing, listing.manager), ...fetched, unplacedNode(parent, listing)];
  }
  const current =
    listing.branch === null
      ? [detachedNode(parent), offerToFetch(parent)]
      : [new CurrentBranchNode(parent, listing, listing.branch)];
  return [...current, ...fetched, otherBranchesNode(parent, listing), unplacedNode(parent, listing)];
}

/** A branch. Commands that are run on its row take its chats. */
export abstract class BranchNode extends Node {
  constructor(
    parent: Parent,
    readonly branch: string,
  ) {
    super(parent, `branch ${branch}`, branch, 'git-branch');
  }

  protected rows(list: ListResult): Node[] {
    const pullRequest = list.pullRequest ? [new PullRequestNode(this, list.pullRequest)] : [];
    const own = list.chats.filter(({ author }) => author === null);
    return [...pullRequest, ...chatNodes(this, own, list), ...authorNodes(this, list.chats, list)];
  }
}

class CurrentBranchNode extends BranchNode {
  constructor(
    parent: Parent,
    private readonly list: Listing,
    branch: string,
  ) {
    super(parent, branch);
    const chats = count(list.chats.length, 'chat');
    this.collapsibleState = Expanded;
    this.description = dotted(chats, list.autoSync && !list.localOnly && 'auto-sync');
    const synced = list.autoSyncAgents ? `. New ${nameAgents(list.autoSyncAgents.covered)} turns go to Opik` : '';
    this.tooltip = `${branch} is checked out, and has ${chats}${synced}`;
    this.accessibilityInformation = { label: `Current branch ${branch}, ${chats}` };
    const use = isUnderReview(list) ? 'fetched' : !list.localOnly && 'sendable';
    this.contextValue = ['branch current', use, list.hasComment && 'attached'].filter(Boolean).join(' ');
  }

  override children(): Node[] {
    const rows = this.rows(this.list);
    if (this.list.chats.length > 0) {
      return [...rows, ...this.offerToSyncMore()];
    }
    if (this.list.indexing) {
      return [...rows, new NoteNode(this, 'Looking for its chats…', 'search')];
    }
    const empty = new NoteNode(this, 'No chats on this branch yet', 'info');
    empty.tooltip =
      'A chat appears here when you send a prompt with this branch checked out, or when lines that it wrote reach the branch.';
    return [
      ...rows,
      empty,
      offerToFetch(this),
      new NoteNode(this, 'Link an Earlier Chat…', 'link', commandId('link'), empty),
    ];
  }

  /** Speaks only of the agents that the user has chats with here. */
  private offerToSyncMore(): Node[] {
    const { autoSyncAgents, chats } = this.list;
    const ownChatWith = (id: string) => chats.some(({ agent, author }) => agent === id && author === null);
    const leftOut = autoSyncAgents?.leftOut.filter(ownChatWith) ?? [];
    const label = `Add ${nameAgents(leftOut)} to Auto-Sync…`;
    return leftOut.length > 0 ? [new NoteNode(this, label, 'cloud-upload', commandId('extendAutoSync'), this)] : [];
  }
}

class OtherBranchNode extends BranchNode {
  constructor(
    parent: Parent,
    private readonly list: Listing,
    { name, chatCount, updatedAt }: BranchSummary,
  ) {
    super(parent, name);
    const chats = count(chatCount, 'chat');
    this.collapsibleState = Collapsed;
    this.description = dotted(chats, updatedAt && age(updatedAt, new Date()).short);
    this.accessibilityInformation = { label: `Branch ${name}, ${chats}` };
    this.contextValue = ['branch', list.localOnly ? '' : 'sendable', list.manager ? 'managed' : ''].join(' ');
  }

  override async children(sidecar: Sidecar): Promise<Node[]> {
    return this.rows(await sidecar.request('chats/list', { folder: this.list.folder, branch: this.branch }));
  }
}

class PullRequestNode extends Node {
  constructor(parent: Parent, { number, title, repo, url }: PullRequest) {
    super(parent, 'pull request', title, 'git-pull-request');
    this.description = `#${number}`;
    this.tooltip = `Open ${repo}#${number} in the browser`;
    this.accessibilityInformation = { label: `Pull request ${number}: ${title}` };
    this.command = { title: 'Open Pull Request', command: commandId('openComment'), arguments: [url] };
  }
}

/** Under a branch, it is for that branch's pull request. */
function offerToFetch(parent: Parent): Node {
  const node = new NoteNode(parent, 'Load Chats from Pull Request', 'cloud-download');
  node.command = { title: 'Load', command: commandId('fetch'), arguments: [parent instanceof Node ? parent : node] };
  return node;
}

function detachedNode(parent: Parent): Node {
  const node = new NoteNode(parent, 'No branch is checked out', 'git-commit', 'git.checkout');
  node.description = 'choose one…';
  return node;
}

function otherBranchesNode(
  parent: Parent,
  listing: Listing,
  { label, empty } = { label: 'Other Branches', empty: 'No other branch has chats' },
): Node {
  return new GroupNode(parent, label, 'list-tree', async (group, sidecar) => {
    const { branches } = await sidecar.request('branches/list', { folder: listing.folder });
    const rows = branches
      .filter(({ name }) => name !== listing.branch)
      .map((branch) => new OtherBranchNode(group, listing, branch));
    return rows.length > 0 ? rows : [new NoteNode(group, empty, 'info')];
  });
}

/** jj and GitButler check out no branch, and git's own checkout would take the repository out of their hands. */
function managedBranchesNode(parent: Parent, listing: Listing, manager: string): Node {
  const node = otherBranchesNode(parent, listing, { label: 'Branches', empty: 'Commit a chat’s edits to see it here' });
  node.collapsibleState = Expanded;
  node.description = `${manager} checks out none`;
  node.accessibilityInformation = { label: `Branches, ${node.description}` };
  node.tooltip = `With ${manager}, a chat joins a branch once its edits are committed there, or when you link it.`;
  return node;
}

function unplacedNode(parent: Parent, listing: Listing): Node {
  const node = new GroupNode(parent, 'Not on a Branch', 'inbox', async (group, sidecar) => {
    const { chats } = await sidecar.request('chats/unplaced', { folder: listing.folder });
    const rows = chatNodes(group, chats, { branch: null });
    return rows.length > 0 ? rows : [new NoteNode(group, 'Every chat has a branch', 'check')];
  });
  node.tooltip = 'Chats that nothing ties to a branch. Link one to put it where it belongs.';
  return node;
}
