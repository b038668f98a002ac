import * as vscode from 'vscode';
import { withoutIcons } from '../common/text';
import type { SearchHit, Summary } from '../protocol';
import type { Services } from '../services';
import type { Listing, Listings } from '../sidebar/listings';
import { notAnswering } from '../sidebar/state';
import { Cancelled, problemOf } from '../sidecar/errors';
import type { Sidecar } from '../sidecar/sidecar';
import type { Sight } from '../viewer/viewer';
import { chatItem } from './targets';

interface Item extends vscode.QuickPickItem {
  match?: { chatId: string } & Pick<Sight, 'turnId' | 'find'>;
  /** Choosing it searches again: every chat on the machine, or all that the chats hold. */
  widens?: 'scope' | 'depth';
}

const limit = 50;
/** After this long, the rows of an earlier query would pass for the answer. */
const slowAnswerMs = 700;
const widen: Item = { label: '$(globe) Search every chat on this machine', alwaysShow: true, widens: 'scope' };
const deepen: Item = {
  label: '$(search) Search thinking, tool output and diffs too',
  description: 'slower',
  alwaysShow: true,
  widens: 'depth',
};

export async function search({ sidecar, listings, viewer }: Services): Promise<void> {
  const { chatId, ...sight } = await new SearchBox(sidecar, listings).choose();
  await viewer.open(chatId, sight);
}

/** A quick pick that asks the sidecar at every key press. */
class SearchBox {
  private readonly box = vscode.window.createQuickPick<Item>();
  private pending?: vscode.CancellationTokenSource;
  private everywhere: boolean;
  /** The query for which a deep search was asked. It is too slow to follow the keys. */
  private deepQuery?: string;
  private stalled = false;

  constructor(
    private readonly sidecar: Sidecar,
    private readonly listings: Listings,
  ) {
    this.everywhere = this.repositories.length === 0;
    // Without sortByLabel, which the typings lack, the editor would put matching titles ahead of better matches.
    Object.assign(this.box, {
      sortByLabel: false,
      matchOnDetail: true,
      placeholder: 'Search titles, prompts, replies, commands and paths',
    });
  }

  choose(): Promise<NonNullable<Item['match']>> {
    const watching = this.listings.onDidChange(() => {
      if (this.stalled !== (this.listings.state === 'stalled')) {
        void this.update();
      }
    });
    return new Promise<NonNullable<Item['match']>>((resolve, reject) => {
      this.box.onDidChangeValue(() => this.update());
      this.box.onDidTriggerButton(() => this.switchScope());
      this.box.onDidHide(() => reject(new Cancelled()));
      this.box.onDidAccept(() => {
        const [item] = this.box.selectedItems;
        if (item?.match) {
          resolve(item.match);
        } else if (item?.widens === 'scope') {
          void this.switchScope();
        } else if (item?.widens === 'depth') {
          this.deepQuery = this.box.value.trim();
          void this.update();
        }
      });
      void this.update();
      this.box.show();
    }).finally(() => {
      watching.dispose();
      this.pending?.cancel();
      this.box.dispose();
    });
  }

  private get repositories(): Listing[] {
    return this.listings.repositories;
  }

  private switchScope(): Promise<void> {
    this.everywhere = !this.everywhere;
    return this.update();
  }

  private async update(): Promise<void> {
    this.pending?.cancel();
    const { token } = (this.pending = new vscode.CancellationTokenSource());
    this.showScope();
    this.box.busy = true;
    this.stalled = this.listings.state === 'stalled';
    if (this.stalled) {
      this.box.items = [note('warning', notAnswering.message)];
      return;
    }
    const query = this.box.value.trim();
    if (query !== this.deepQuery) {
      this.deepQuery = undefined;
    }
    const [wait, delay] = this.deepQuery
      ? ['Reading thinking, tool output and diffs…', 0]
      : ['Searching…', slowAnswerMs];
    const slow = setTimeout(() => (this.box.items = [note('loading~spin', wait)]), delay);
    token.onCancellationRequested(() => clearTimeout(slow));
    const items = await this.find(query, token).catch((error: unknown) => [note('warning', problemOf(error).message)]);
    clearTimeout(slow);
    if (!token.isCancellationRequested) {
      this.box.items = items;
      this.box.busy = false;
    }
  }

  private showScope(): void {
    const here = this.repositories.map(({ name }) => name).join(', ');
    const other = this.everywhere
      ? { icon: 'repo', tooltip: `Search Only ${here}` }
      : { icon: 'globe', tooltip: 'Search Every Chat on This Machine' };
    this.box.title = this.everywhere ? 'Search Every Chat on This Machine' : `Search Chats in ${here}`;
    this.box.buttons = here ? [{ iconPath: new vscode.ThemeIcon(other.icon), tooltip: other.tooltip }] : [];
  }

  private async find(query: string, token: vscode.CancellationToken): Promise<Item[]> {
    if (!query) {
      return this.repositories.flatMap(({ chats }) => chats.slice(0, limit).map((chat) => itemOf(chat)));
    }
    const deep = query === this.deepQuery;
    const folders = this.everywhere ? [undefined] : this.repositories.map(({ folder }) => folder);
    const results = await Promise.all(
      folders.map((folder) => this.sidecar.request('chats/search', { folder, query, limit, deep }, token)),
    );
    // Each repository's best match comes first. A chat that touched two of them is listed once.
    const ranked = results
      .flatMap(({ hits }) => hits.map((hit, rank) => ({ hit, rank })))
      .sort((a, b) => a.rank - b.rank);
    const hits = [...new Map(ranked.map(({ hit }) => [hit.id, hit])).values()];
    const items = hits.map((hit) => hitItem(hit, query));
    const miss = deep
      ? 'No chat holds all of these words, even in thinking, tool output or diffs'
      : 'No chat holds all of these words in its prompts, replies, commands or paths';
    return [
      ...(items.length > 0 ? items : [note('info', miss)]),
      ...(deep ? [] : [deepen]),
      ...(this.everywhere ? [] : [widen]),
    ];
  }
}

function itemOf(chat: Summary): Item {
  return { ...chatItem(chat), alwaysShow: true, match: { chatId: chat.id } };
}

function hitItem(hit: SearchHit, query: string): Item {
  return {
    ...itemOf(hit),
    detail: hit.snippet ? withoutIcons(`${hit.subagentId ? 'In a subagent: ' : ''}${hit.snippet}`) : undefined,
    match: { chatId: hit.id, turnId: hit.turnId ?? undefined, find: query },
  };
}

function note(icon: string, text: string): Item {
  return { label: `$(${icon}) ${withoutIcons(text)}`, alwaysShow: true };
}
