import { count } from '../common/text';
import type { Summary } from '../protocol';
import { ChatNode, type Place } from './chatNodes';
import type { Listing } from './listings';
import { Collapsed, Expanded, GroupNode, type Node, type Parent } from './node';

/** A row for each author of the fetched chats among some. */
export function authorNodes(parent: Parent, chats: Summary[], place: Place): Node[] {
  return [...new Set(chats.flatMap(({ author }) => author ?? []))].map((author) => {
    const theirs = chats.filter((chat) => chat.author === author);
    const node = new GroupNode(parent, author, 'account', (group) => rows(group, theirs, place));
    node.collapsibleState = Expanded;
    node.description = `${count(theirs.length, 'chat')}, read-only`;
    node.tooltip = `${author} attached these chats to the pull request`;
    node.accessibilityInformation = { label: `${count(theirs.length, 'chat')} by ${author}, read-only` };
    return node;
  });
}

/** Every pull request whose chats are loaded, whether or not it was ever checked out. */
export function fetchedNode(parent: Parent, listing: Listing): Node {
  const node = new GroupNode(parent, 'From Pull Requests', 'cloud-download', async (group, sidecar) => {
    const { pulls } = await sidecar.request('review/fetched', { folder: listing.folder });
    return pulls.map(({ author, number, repo, title, url, chats }, index) => {
      const under = { id: `${group.id}/${url}`, listing };
      const row = new GroupNode(under, author, 'account', (pull) => rows(pull, chats, { branch: null }));
      row.collapsibleState = index === 0 ? Expanded : Collapsed;
      row.description = `#${number} ${title}`;
      row.tooltip = `${author} attached ${count(chats.length, 'chat')} to ${repo}#${number}: ${title}`;
      row.accessibilityInformation = { label: `Pull request ${number} by ${author}: ${title}` };
      return row;
    });
  });
  node.collapsibleState = listing.chats.length === 0 ? Expanded : Collapsed;
  return node;
}

function rows(parent: Parent, chats: Summary[], place: Place): Node[] {
  return chats.map((chat) => new ChatNode(parent, chat, place));
}
