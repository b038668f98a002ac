import * as vscode from 'vscode';
import { coalesce } from '../common/coalesce';
import { commandId, viewId } from '../common/commandNames';
import { Owner } from '../common/lifecycle';
import { withoutLinks } from '../common/text';
import { windowFolders } from '../host/files';
import { cursorDirSetting } from '../host/settings';
import { problemOf } from '../sidecar/errors';
import type { Sidecar } from '../sidecar/sidecar';
import { registerBadges } from './badges';
import { folderNode, sections } from './branchNodes';
import type { Listings } from './listings';
import { lookOf, NoteNode, type Node } from './node';
import { ShownRows } from './shownRows';
import { has, isUnderReview, leavesAgentsOut } from './state';

const root = { id: 'root' };
const ageTickMs = 60_000;

/** The tree of branches and chats. */
export class Sidebar extends Owner implements vscode.TreeDataProvider<Node> {
  private readonly changed = new vscode.EventEmitter<Node | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view: vscode.TreeView<Node>;
  private readonly progressRow = new NoteNode(root, 'Reading chats', 'loading~spin');
  private readonly rows = new ShownRows<Node>({
    load: (parent) => this.load(parent),
    look: lookOf,
    redraw: (row) => this.changed.fire(row),
  });
  private readonly refresh = coalesce(() => this.rows.refresh());
  private endProgress?: () => void;

  constructor(
    private readonly sidecar: Sidecar,
    private readonly listings: Listings,
  ) {
    super();
    this.view = vscode.window.createTreeView(viewId, { treeDataProvider: this, canSelectMany: true });
    const ageTick = setInterval(() => void this.refresh(), ageTickMs);
    this.own(
      this.changed,
      this.view,
      registerBadges(),
      this.view.onDidExpandElement(({ element }) => this.rows.setOpen(element, true)),
      this.view.onDidCollapseElement(({ element }) => this.rows.setOpen(element, false)),
      listings.onDidChange(() => this.update()),
      sidecar.onDidProgress(() => {
        if (listings.progress) {
          this.changed.fire(this.countedProgressRow());
        }
      }),
      new vscode.Disposable(() => {
        clearInterval(ageTick);
        this.endProgress?.();
      }),
    );
    this.update();
  }

  getTreeItem(node: Node): vscode.TreeItem {
    return node;
  }

  getChildren(node?: Node): Promise<Node[]> {
    return this.rows.children(node);
  }

  private async load(node?: Node): Promise<Node[]> {
    if (!node) {
      return this.topRows();
    }
    try {
      return (await node.children?.(this.sidecar)) ?? [];
    } catch (error) {
      return [
        new NoteNode(node, problemOf(error).message, 'warning'),
        new NoteNode(node, 'Try Again', 'refresh', commandId('refresh')),
      ];
    }
  }

  /** With no rows, the editor shows the welcome view of the present state. */
  private topRows(): Node[] {
    const { state, all } = this.listings;
    if (state === 'failed' || state === 'stalled') {
      return [
        new NoteNode(root, 'Restart Backstory', 'debug-restart', commandId('restart')),
        new NoteNode(root, 'Show Log', 'output', commandId('showLog')),
        ...(state === 'failed' ? this.helpRows() : []),
      ];
    }
    if (state !== 'ready') {
      return [];
    }
    const needsNames = all.length > 1 || all.some(({ folder }) => !windowFolders().includes(folder));
    const rows = all.flatMap((listing) =>
      needsNames ? folderNode(listing) : sections({ id: listing.folder, listing }, listing),
    );
    return [...rows, ...(this.listings.progress ? [this.countedProgressRow()] : []), ...this.helpRows()];
  }

  /** The next steps after the warnings above the tree. */
  private helpRows(): Node[] {
    const { all, problems, state } = this.listings;
    if (state === 'ready' && all.some((listing) => has(listing, 'noCursor'))) {
      return [
        new NoteNode(root, 'Set Cursor’s Folder', 'settings-gear', 'workbench.action.openSettings', cursorDirSetting),
        new NoteNode(root, 'See Where Backstory Looked', 'report', commandId('reportProblem')),
      ];
    }
    return problems.length > 0 ? [new NoteNode(root, 'Report a Problem', 'report', commandId('reportProblem'))] : [];
  }

  private countedProgressRow(): Node {
    const { progress } = this.listings;
    this.progressRow.description = progress && `${progress.done} of ${progress.total}`;
    return this.progressRow;
  }

  private update(): void {
    const { state, repositories, problems } = this.listings;
    const sendable = repositories.filter((listing) => !listing.localOnly);
    const context = {
      state,
      canSend: state === 'ready' && sendable.length > 0,
      reviewing: repositories.length > 0 && repositories.every(isUnderReview),
      localOnly: repositories.length > 0 && sendable.length === 0,
      autoSyncOn: repositories.some((listing) => listing.autoSync),
      autoSyncOff: sendable.some((listing) => !listing.autoSync),
      autoSyncPartial: sendable.some(leavesAgentsOut),
    };
    for (const [key, value] of Object.entries(context)) {
      void vscode.commands.executeCommand('setContext', `backstory.${key}`, value);
    }
    this.view.message = withoutLinks(problems.map(({ message }) => message).join('\n'));
    this.view.title = context.localOnly ? 'Local-Only' : 'Chats';
    this.showProgressBar();
    if (state === 'stalled') {
      this.changed.fire(undefined); // A refresh would queue behind one that is waiting for the sidecar.
    }
    void this.refresh();
  }

  private showProgressBar(): void {
    const { state, all } = this.listings;
    const waits = state === 'starting' || state === 'stalled';
    const busy = waits || (state === 'ready' && all.some((listing) => listing.indexing));
    if (!busy) {
      this.endProgress?.();
      this.endProgress = undefined;
    } else if (!this.endProgress) {
      const ended = new Promise<void>((resolve) => (this.endProgress = resolve));
      void vscode.window.withProgress({ location: { viewId } }, () => ended);
    }
  }
}
