import * as vscode from 'vscode';
import { commandId } from '../common/commandNames';
import { Owner } from '../common/lifecycle';
import { count, dotted } from '../common/text';
import type { Sidecar } from '../sidecar/sidecar';
import type { Listings } from './listings';
import { notAnswering } from './state';

/** Counts the chats of the branch that is being worked on. It is also the way to the view, whose icon Cursor hides. */
export class StatusBar extends Owner {
  private readonly item = vscode.window.createStatusBarItem('backstory.status', vscode.StatusBarAlignment.Left);

  constructor(
    sidecar: Sidecar,
    private readonly listings: Listings,
  ) {
    super();
    this.item.name = 'Backstory';
    this.item.command = commandId('showChats');
    const update = () => this.update();
    this.own(
      this.item,
      listings.onDidChange(update),
      sidecar.onDidProgress(update),
      vscode.window.onDidChangeActiveTextEditor(update),
    );
    update();
  }

  private update(): void {
    const { state, active, progress } = this.listings;
    if (state === 'failed' || state === 'newerIndex') {
      this.show('$(warning) Backstory', 'Backstory has stopped. Click to see why.');
    } else if (state === 'stalled') {
      this.show('$(warning) Backstory is not answering', notAnswering.message);
    } else if (state === 'ready' && active?.branch) {
      const chats = count(active.chats.length, 'chat');
      const reading = progress && `reading chats, ${progress.done} of ${progress.total}`;
      const icon = active.indexing ? 'loading~spin' : 'comment-discussion';
      this.show(`$(${icon}) ${chats}`, dotted(`Backstory: ${chats} on ${active.branch}`, reading));
    } else if (state === 'off') {
      this.item.hide();
    } else {
      this.show('$(comment-discussion) Backstory', 'Backstory: Show Chats');
    }
  }

  private show(text: string, words: string): void {
    Object.assign(this.item, { text, tooltip: words, accessibilityInformation: { label: words, role: 'button' } });
    this.item.show();
  }
}
