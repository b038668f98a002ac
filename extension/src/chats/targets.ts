import * as vscode from 'vscode';
import { answered } from '../common/dialogs';
import { dotted, titleOf, withoutIcons } from '../common/text';
import type { Summary } from '../protocol';
import type { Services } from '../services';
import { BranchNode } from '../sidebar/branchNodes';
import { ChatNode, type Place } from '../sidebar/chatNodes';
import type { Listing } from '../sidebar/listings';
import { Node } from '../sidebar/node';
import { rowDescription } from '../sidebar/wording';
import { failure, ProblemError } from '../sidecar/errors';
import { isPageSelection, type PageSelection } from './pageSelection';

/** A chat, and the branch under which the user met it. */
export interface PlacedChat {
  chat: Summary;
  place: Place;
}

/** What a command is to act on: the rows that it was run from, or else what the user picks. */
export class Targets {
  /** The arguments that are text, each in its place. */
  readonly texts: (string | undefined)[];
  readonly selection?: PageSelection;
  private readonly clicked?: Node;
  private readonly rows: ChatNode[];
  private picked?: Listing;

  /** A tree hands its commands the clicked row, then every selected row. */
  constructor(
    private readonly services: Services,
    args: unknown[],
  ) {
    const [clicked, selected] = args;
    this.texts = args.map((arg) => (typeof arg === 'string' ? arg : undefined));
    this.selection = isPageSelection(clicked) ? clicked : undefined;
    this.clicked = clicked instanceof Node ? clicked : undefined;
    const all: unknown[] = Array.isArray(selected) && selected.includes(clicked) ? selected : [clicked];
    this.rows = all
      .filter((row) => row instanceof ChatNode)
      .filter((row) => row.listing?.folder === this.clicked?.listing?.folder);
  }

  /** The branch whose row was clicked, if one was. */
  get branch(): string | undefined {
    return this.clicked instanceof BranchNode ? this.clicked.branch : undefined;
  }

  /** `suits` narrows the choice in a window with several repositories. */
  async repository(suits: (listing: Listing) => boolean = () => true): Promise<Listing> {
    this.picked ??= this.clicked?.listing ?? (await this.pickRepository(suits));
    return this.picked;
  }

  /** The selected chats. With none, asks which of the branch's, or of `offer`, are meant. */
  async chats(title: string, offer?: () => Promise<PlacedChat[]>): Promise<PlacedChat[]> {
    if (this.rows.length > 0) {
      return this.rows;
    }
    const offered = await (offer ? offer() : this.branchChats());
    if (this.branch !== undefined && !offer) {
      return offered;
    }
    const items = offered.map((placed) => ({ ...chatItem(placed.chat), placed, picked: offered.length === 1 }));
    const options = { title, placeHolder: 'Tick the chats', canPickMany: true, matchOnDescription: true } as const;
    const picked = await answered(
      vscode.window.showQuickPick(items, options).then((some) => (some?.length ? some : undefined)),
    );
    return picked.map(({ placed }) => placed);
  }

  /** The chat whose row was clicked, for commands that only rows offer. */
  get chat(): Summary {
    if (!(this.clicked instanceof ChatNode)) {
      throw failure('Run this command from a chat’s row in the Backstory view.', 'invalid');
    }
    return this.clicked.chat;
  }

  private async branchChats(): Promise<PlacedChat[]> {
    const { folder } = await this.repository();
    const list = await this.services.sidecar.request('chats/list', { folder, branch: this.branch });
    const own = list.chats.filter(({ author }) => author === null);
    if (own.length === 0) {
      throw failure(
        'This branch has no chats of yours. Choose one from another branch in the Backstory view.',
        'noChats',
      );
    }
    return own.map((chat) => ({ chat, place: list }));
  }

  private async pickRepository(suits: (listing: Listing) => boolean): Promise<Listing> {
    const { listings, sidecar } = this.services;
    await listings.refresh();
    if (sidecar.state.kind === 'stopped') {
      throw new ProblemError(sidecar.state.problem);
    }
    const suitable = listings.repositories.filter(suits);
    const [only, ...others] = suitable.length > 0 ? suitable : listings.repositories;
    if (!only) {
      throw failure('No git repository is open in this window. Open one, and try again.', 'noRepository');
    }
    if (others.length === 0) {
      return only;
    }
    const items = [only, ...others].map((listing) => ({
      label: withoutIcons(listing.name),
      description: withoutIcons(listing.branch ?? ''),
      listing,
    }));
    return (await answered(vscode.window.showQuickPick(items, { placeHolder: 'Choose a repository' }))).listing;
  }
}

export function chatItem(chat: Summary): vscode.QuickPickItem {
  const branches = chat.branches.map(({ name }) => name).join(', ');
  return {
    label: withoutIcons(titleOf(chat)),
    description: withoutIcons(dotted(branches, rowDescription(chat, new Date()))),
  };
}

/** A chat may be selected under two branches, and counts once. */
export function distinct(placed: readonly PlacedChat[]): { ids: string[]; chats: Summary[] } {
  const byId = new Map(placed.map(({ chat }) => [chat.id, chat]));
  return { ids: [...byId.keys()], chats: [...byId.values()] };
}
