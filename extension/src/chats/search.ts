import * as vscode from 'vscode';
import { withoutIcons } from '../common/text';
import type { Summary } from '../protocol';
import type { Services } from '../services';
import type { Listing } from '../sidebar/listings';
import { Cancelled, problemOf } from '../sidecar/errors';
import type { Sidecar } from '../sidecar/sidecar';
import { chatItem } from './targets';

interface Item extends vscode.QuickPickItem {
  match?: { chatId: string; turnId?: string };
  /** Choosing it searches every chat on the machine. */
  widens?: boolean;
}

const limit = 50;
const widen: Item = { label: '$(globe) Search every chat on this machine', alwaysShow: true, widens: true };

export async function search({ sidecar, listings, viewer }: Services): Promise<void> {
  const { chatId, turnId } = await new SearchBox(sidecar, listings.repositories).choose();
  await viewer.open(chatId, { turnId });
}

/** A quick pick that asks the sidecar at every key press. */
class SearchBox {
  private readonly box = vscode.window.createQuickPick<Item>();
  private pending?: vscode.CancellationTokenSource;
  private everywhere: boolean;

  constructor(
    private readonly sidecar: Sidecar,
    private readonly repositories: Listing[],
  ) {
    this.everywhere = repositories.length === 0;
    // Without sortByLabel, which the typings lack, the editor would put matching titles ahead of better matches.
    Object.assign(this.box, {
      sortByLabel: false,
      matchOnDetail: true,
      placeholder: 'Search titles, prompts, replies, commands and paths',
    });
  }

  choose(): Promise<NonNullable<Item['match']>> {
    return new Promise<NonNullable<Item['match']>>((resolve, reject) => {
      this.box.onDidChangeValue(() => this.update());
      this.box.onDidTriggerButton(() => this.switchScope());
      this.box.onDidHide(() => reject(new Cancelled()));
      this.box.onDidAccept(() => {
        const [item] = this.box.selectedItems;
        if (item?.match) {
          resolve(item.match);
        } else if (item?.widens) {
          void this.switchScope();
        }
      });
      void this.update();
      this.box.show();
    }).finally(() => {
      this.pending?.cancel();
      this.box.dispose();
    });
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
    const items = await this.find(this.box.value.trim(), token).catch((error: unknown) => [
      note('warning', problemOf(error).message),
    ]);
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
    const folders = this.everywhere ? [undefined] : this.repositories.map(({ folder }) => folder);
    const results = await Promise.all(
      folders.map((folder) => this.sidecar.request('chats/search', { folder, query, limit }, token)),
    );
    // Each repository's best match comes first. A chat that touched two of them is listed once.
    const ranked = results
      .flatMap(({ hits }) => hits.map((hit, rank) => ({ hit, rank })))
      .sort((a, b) => a.rank - b.rank);
    const hits = [...new Map(ranked.map(({ hit }) => [hit.id, hit])).values()];
    const items = hits.map((hit) => itemOf(hit, hit.turnId ?? undefined, hit.snippet));
    return [
      ...(items.length > 0 ? items : [note('info', 'No chat holds all of these words')]),
      ...(this.everywhere ? [] : [widen]),
    ];
  }
}

function itemOf(chat: Summary, turnId?: string, snippet?: string): Item {
  return {
    ...chatItem(chat),
    detail: snippet && withoutIcons(snippet),
    alwaysShow: true,
    match: { chatId: chat.id, turnId },
  };
}

function note(icon: string, text: string): Item {
  return { label: `$(${icon}) ${withoutIcons(text)}`, alwaysShow: true };
}
