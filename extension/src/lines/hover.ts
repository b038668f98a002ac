import * as vscode from 'vscode';
import type { Action } from '../common/dialogs';
import { Owner } from '../common/lifecycle';
import { asMarkdown } from '../common/text';
import { remedied } from '../remedies';
import type { Services } from '../services';
import { actionsFor, editAt, openTurn } from './actions';
import { schemes } from './version';
import { hoverOf } from './wording';

const followLink = 'backstory.followHoverLink';
const linksKept = 60;

/** Says who wrote a line that is annotated or hinted at. */
export class PromptHover extends Owner implements vscode.HoverProvider {
  /** A link carries only a number, since the editor would decode any text in it once too often. */
  private readonly links = new Map<number, Action>();
  private lastLink = 0;

  constructor(private readonly services: Services) {
    super();
    this.own(
      vscode.languages.registerHoverProvider(
        schemes.map((scheme) => ({ scheme })),
        this,
      ),
      vscode.commands.registerCommand(followLink, (id: number) => {
        // The hover would cover what opens. An older editor has no such command.
        vscode.commands.executeCommand('editor.action.hideHover').then(undefined, () => undefined);
        return this.links.get(id)?.run();
      }),
    );
  }

  provideHover(document: vscode.TextDocument, position: vscode.Position): vscode.Hover | undefined {
    const { annotations } = this.services;
    const { range } = document.lineAt(position);
    const editor = vscode.window.activeTextEditor;
    const onHint =
      editor?.document === document && annotations.hintedLine(editor) === position.line && position.isEqual(range.end);
    const authorship = annotations.areShown || onHint ? annotations.tracker.authorshipOf(document) : undefined;
    const writer = authorship?.marked.writerOf(position.line);
    if (!authorship || !writer) {
      return undefined;
    }
    const { source, path } = authorship;
    const line = { source, edit: editAt(source, path, position.line), writer };
    const actions = [
      { title: 'Open Turn', run: () => openTurn(this.services, line) },
      ...actionsFor(this.services, line),
    ];
    const links = actions.map((action) => this.linkTo(action)).join(' &nbsp;|&nbsp; ');
    const contents = new vscode.MarkdownString([...hoverOf(writer, new Date()), links].join('\n\n'), true);
    contents.isTrusted = { enabledCommands: [followLink] };
    return new vscode.Hover(contents, annotations.areShown ? range : new vscode.Range(range.end, range.end));
  }

  private linkTo(action: Action): string {
    this.links.set(++this.lastLink, remedied(this.services, action));
    this.links.delete(this.lastLink - linksKept);
    const title = asMarkdown(action.title);
    return `[${title}](command:${followLink}?%5B${this.lastLink}%5D "${title}")`;
  }
}
