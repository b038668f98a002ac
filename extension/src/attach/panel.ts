import * as vscode from 'vscode';
import { redactText } from '../chats/privacy';
import { inform, openPage } from '../common/dialogs';
import { Owner } from '../common/lifecycle';
import { webviewOptions, webviewPage } from '../common/page';
import { count } from '../common/text';
import type { AttachParams, AttachResult } from '../protocol';
import { remediesFor, withRemedies, type Remedy } from '../remedies';
import type { Services } from '../services';
import { failure } from '../sidecar/errors';
import { Draft } from './draft';
import type { Change, FromPage, ToPage } from './messages';

/** A folder's branch, or else the chats or turns to add to those that are there. */
type Opening = Pick<AttachParams, 'folder' | 'branch' | 'ids' | 'choices'>;

/** The tab in which a comment is previewed, shaped and confirmed. */
export class AttachPanel extends Owner {
  private static current?: AttachPanel;
  private readonly panel = vscode.window.createWebviewPanel(
    'backstory.attach',
    'Attach to PR',
    vscode.ViewColumn.Active,
    {
      enableFindWidget: true,
      retainContextWhenHidden: true,
    },
  );
  private readonly closing = new vscode.CancellationTokenSource();
  private readonly draft: Draft;
  private focused = vscode.window.state.focused;

  /** Takes the place of any earlier preview. The sidecar remembers that one's ticks. */
  static show(services: Services, opening: Opening): void {
    const earlier = AttachPanel.current;
    AttachPanel.current = new AttachPanel(services, opening);
    earlier?.panel.dispose();
  }

  private constructor(
    private readonly services: Services,
    { folder, branch, ...ticks }: Opening,
  ) {
    super();
    const { sidecar, session, context } = services;
    const { webview } = this.panel;
    this.draft = new Draft(
      { folder, branch, tickedOnly: Object.keys(ticks).length > 0 },
      {
        preview: (params) => sidecar.request('attach/preview', params, this.closing.token),
        check: (params) => sidecar.request('attach/check', params, this.closing.token),
        // Closing the tab cancels neither: a tick must stick, and a comment in several parts must not stop half way.
        choose: (params) => sidecar.request('attach/choose', params),
        post: (previewId) => sidecar.request('attach/post', { previewId }),
      },
      () => this.draw(),
    );
    this.own(
      webview.onDidReceiveMessage((message: FromPage) => withRemedies(services, () => this.receive(message))),
      sidecar.onDidChangeChats(this.draft.check),
      session.onDidConfigure(this.draft.check),
      vscode.window.onDidChangeWindowState(({ focused }) => this.followFocus(focused)),
      this.panel.onDidDispose(() => {
        this.closing.cancel();
        this.dispose();
      }),
    );
    this.panel.iconPath = vscode.Uri.joinPath(context.extensionUri, 'media', 'icon.png');
    webview.options = webviewOptions(context.extensionUri);
    webview.html = webviewPage(webview, context.extensionUri, 'attach');
    void this.draft.change(ticks);
  }

  /** The user may be back from the forge, having created the pull request or edited the comment. */
  private followFocus(focused: boolean): void {
    if (focused && !this.focused) {
      void (this.draft.state.problem?.kind === 'noPullRequest' ? this.draft.change() : this.draft.checkForge());
    }
    this.focused = focused;
  }

  private receive(message: FromPage): unknown {
    switch (message.kind) {
      case 'ready':
        this.draw();
        return;
      case 'refresh':
        return this.draft.change();
      case 'change':
        return this.change(message.change);
      case 'redact':
        return redactText(
          this.services,
          message.text,
          this.draft.state.preview?.chats.map(({ id }) => id),
        );
      case 'post':
        return this.post(message.previewId);
      case 'remedy':
        return this.remedy(message.title);
      case 'openChat':
        return this.services.viewer.open(message.chatId);
      case 'copy':
        return this.copy();
      case 'close':
        return this.panel.dispose();
    }
  }

  private async change(change: Change): Promise<void> {
    await this.draft.change(change);
    const problem = await this.draft.saveFailure;
    if (problem && this.closing.token.isCancellationRequested) {
      throw new Error(`Your last choice in the preview was not saved: ${problem.message}`);
    }
  }

  private async post(previewId: string): Promise<void> {
    await this.draft.post(previewId);
    const { posted, problem, preview } = this.draft.state;
    if (posted) {
      this.panel.dispose();
      announce(posted, preview?.update ?? false);
    } else if (problem && this.closing.token.isCancellationRequested) {
      throw new Error(problem.message); // With the tab closed, nothing else would say so.
    }
  }

  private async remedy(title: string): Promise<void> {
    const remedy = this.remedies().find((offered) => offered.title === title);
    await remedy?.run();
    if (remedy?.retries) {
      await this.draft.change();
    }
  }

  private async copy(): Promise<void> {
    await this.draft.check();
    const { preview, outdated } = this.draft.state;
    if (outdated) {
      throw failure('This preview lacks a later change, so it was not copied. Copy the new one.', 'invalid');
    }
    const comments = preview?.comments ?? [];
    await vscode.env.clipboard.writeText(comments.map(({ markdown }) => markdown).join('\n\n'));
    inform('Copied the comment as Markdown.');
  }

  private remedies(): Remedy[] {
    const { problem } = this.draft.state;
    return problem ? remediesFor(this.services, problem) : [];
  }

  private draw(): void {
    if (!this.closing.token.isCancellationRequested) {
      const message: ToPage = { ...this.draft.state, remedies: this.remedies().map(({ title }) => title) };
      void this.panel.webview.postMessage(message);
    }
  }
}

function announce({ pullRequest, chatIds, url, warnings }: AttachResult, updated: boolean): void {
  const target = `${pullRequest.repo}#${pullRequest.number}`;
  const chats = count(chatIds.length, 'chat');
  const open = { title: 'Open Comment', run: () => openPage(url ?? pullRequest.url) };
  const done = updated ? `Updated the comment on ${target}, which has ${chats}.` : `Attached ${chats} to ${target}.`;
  inform([done, ...warnings].join(' '), open);
}
