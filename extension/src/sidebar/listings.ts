import * as vscode from 'vscode';
import { coalesce } from '../common/coalesce';
import { Owner } from '../common/lifecycle';
import type { Log } from '../common/log';
import { addressOf } from '../host/files';
import type { Session } from '../host/session';
import type { Problem, Progress } from '../protocol';
import { Interrupted } from '../sidecar/connection';
import { problemOf } from '../sidecar/errors';
import { nearestAbove } from './folders';
import { failedList, has, notAnswering, viewState, warningsOf, type List, type ViewState } from './state';

/** One of the window's folders or a checkout below one, and the chats of the branch that it has out. */
export interface Listing extends List {
  name: string;
  uri: vscode.Uri;
  /** The folder, as the sidecar names it. */
  folder: string;
}

/** Fewer chats than this are read so soon that a count would only flicker. */
const longRead = 20;

/** What the sidecar last said about the window's folders. The tree, the status bar and commands share it. */
export class Listings extends Owner {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  readonly refresh = coalesce(() => this.load());
  /** How far the reading of chats has come, while it goes on. */
  progress?: Progress;
  private byFolder?: Listing[];
  /** The sidecar has stalled since it gave the lists. */
  private stale = false;

  constructor(
    private readonly session: Session,
    private readonly log: Log,
  ) {
    super();
    const { sidecar } = session;
    this.own(
      this.changed,
      sidecar.onDidChangeChats(this.refresh),
      sidecar.onDidChangeState(({ kind }) => {
        this.stale ||= kind === 'stalled';
        this.progress = undefined;
        this.changed.fire();
      }),
      sidecar.onDidProgress((progress) => progress.task === 'index' && this.follow(progress)),
      vscode.workspace.onDidChangeWorkspaceFolders(this.refresh),
    );
  }

  /** One listing a checkout, however many of the window's folders lie in it. */
  get all(): Listing[] {
    const listings = this.byFolder ?? [];
    return listings.filter(
      (listing) => !listing.repo || listing === listings.find(({ repo }) => repo === listing.repo),
    );
  }

  get repositories(): Listing[] {
    return this.all.filter((listing) => !has(listing, 'noRepository'));
  }

  /** The repository of the file being edited, or else the first. */
  get active(): Listing | undefined {
    const uri = vscode.window.activeTextEditor?.document.uri;
    return (uri && this.holding(uri)) ?? this.repositories[0];
  }

  get state(): ViewState {
    return viewState(
      this.session.sidecar.state,
      this.session.turnedOff,
      this.stale ? 'stale' : this.byFolder && this.all,
    );
  }

  /** What went wrong, where no welcome view says it. */
  get problems(): Problem[] {
    const sidecar = this.session.sidecar.state;
    if (sidecar.kind === 'stopped') {
      return this.state === 'failed' ? [sidecar.problem] : [];
    }
    if (this.stale) {
      return [notAnswering];
    }
    if (this.state === 'noCursor' && this.session.remoteSide) {
      return [this.session.remoteSide]; // The welcome view would say to start a chat.
    }
    if (this.state === 'noRepository') {
      return this.all.find(({ manager }) => manager)?.problems ?? []; // The welcome view would offer git init.
    }
    return this.state === 'ready' ? warningsOf(this.all) : [];
  }

  holding(uri: vscode.Uri): Listing | undefined {
    return nearestAbove(uri, this.byFolder?.filter(({ repo }) => repo) ?? []);
  }

  private follow(progress: Progress): void {
    const wasShown = this.progress !== undefined;
    this.progress = progress.done < progress.total && progress.total >= longRead ? progress : undefined;
    if (wasShown !== (this.progress !== undefined)) {
      this.changed.fire();
    }
  }

  private async load(): Promise<void> {
    const known = warningsOf(this.all).map(({ message }) => message);
    try {
      const folders = vscode.workspace.workspaceFolders ?? [];
      this.byFolder = (await Promise.all(folders.map((folder) => this.listWithin(folder)))).flat();
      this.stale = false;
    } catch {
      return; // The last lists stay in view, and the sidecar's restart asks for new ones.
    }
    for (const { message } of warningsOf(this.all).filter(({ message }) => !known.includes(message))) {
      this.log.warn(message);
    }
    this.changed.fire();
  }

  /** A folder of projects gives way to them, unless it is a repository itself. */
  private async listWithin({ name, uri }: vscode.WorkspaceFolder): Promise<Listing[]> {
    const [own, { paths }] = await Promise.all([
      this.list(name, uri),
      this.session.sidecar
        .request('folders/repositories', { folder: addressOf(uri) })
        .catch(unlessInterrupted(() => ({ paths: [] }))), // The folder's own list has the reason.
    ]);
    const below = await Promise.all(paths.map((path) => this.list(path, vscode.Uri.joinPath(uri, path))));
    return below.length > 0 && !own.repo ? below : [own, ...below];
  }

  private async list(name: string, uri: vscode.Uri): Promise<Listing> {
    const folder = addressOf(uri);
    return { ...(await this.ask(folder).catch(unlessInterrupted(failedList))), name, uri, folder };
  }

  private async ask(folder: string): Promise<List> {
    const { sidecar } = this.session;
    const list = await sidecar.request('chats/list', { folder });
    if (list.chats.length > 0 || !has(list, 'noCursor')) {
      return list;
    }
    const [{ branches }, unplaced] = await Promise.all([
      sidecar.request('branches/list', { folder }),
      sidecar.request('chats/unplaced', { folder }),
    ]);
    const hasOtherChats = branches.some(({ chatCount }) => chatCount > 0) || unplaced.chats.some(({ repo }) => repo);
    return { ...list, hasOtherChats };
  }
}

function unlessInterrupted<T>(standIn: (problem: Problem) => T): (error: unknown) => T {
  return (error) => {
    if (error instanceof Interrupted) {
      throw error;
    }
    return standIn(problemOf(error));
  };
}
