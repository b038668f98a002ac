import * as vscode from 'vscode';
import { coalesce } from '../common/coalesce';
import { Owner } from '../common/lifecycle';
import type { Log } from '../common/log';
import { addressOf } from '../host/files';
import type { Session } from '../host/session';
import type { ListResult, Problem, Progress } from '../protocol';
import { Interrupted } from '../sidecar/connection';
import { problemOf } from '../sidecar/errors';
import { failedList, has, viewState, warningsOf, type ViewState } from './state';

/** One of the window's folders, and the chats of the branch that it has out. */
export interface Listing extends ListResult {
  name: string;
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

  constructor(
    private readonly session: Session,
    private readonly log: Log,
  ) {
    super();
    const { sidecar } = session;
    this.own(
      this.changed,
      sidecar.onDidChangeChats(this.refresh),
      sidecar.onDidChangeState(() => {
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
    return viewState(this.session.sidecar.state, this.session.turnedOff, this.byFolder && this.all);
  }

  /** What went wrong, where no welcome view says it. */
  get problems(): Problem[] {
    const sidecar = this.session.sidecar.state;
    if (sidecar.kind === 'stopped') {
      return this.state === 'failed' ? [sidecar.problem] : [];
    }
    return this.state === 'ready' ? warningsOf(this.all) : [];
  }

  holding(uri: vscode.Uri): Listing | undefined {
    const folder = vscode.workspace.getWorkspaceFolder(uri);
    return this.byFolder?.find((listing) => listing.repo && folder && listing.folder === addressOf(folder.uri));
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
      this.byFolder = await Promise.all((vscode.workspace.workspaceFolders ?? []).map((folder) => this.list(folder)));
    } catch {
      return; // The last lists stay in view, and the sidecar's restart asks for new ones.
    }
    for (const { message } of warningsOf(this.all).filter(({ message }) => !known.includes(message))) {
      this.log.warn(message);
    }
    this.changed.fire();
  }

  private async list({ name, uri }: vscode.WorkspaceFolder): Promise<Listing> {
    const folder = addressOf(uri);
    const result = await this.session.sidecar.request('chats/list', { folder }).catch((error: unknown) => {
      if (error instanceof Interrupted) {
        throw error;
      }
      return failedList(problemOf(error));
    });
    return { ...result, name, folder };
  }
}
