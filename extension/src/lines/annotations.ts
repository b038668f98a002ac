import * as vscode from 'vscode';
import { commandId } from '../common/commandNames';
import { Owner } from '../common/lifecycle';
import type { Sidecar } from '../sidecar/sidecar';
import { Column } from './column';
import { Tracker } from './tracker';
import { coverageOf, hintOf } from './wording';

const shownKey = 'annotationsShown';
const hintSetting = 'backstory.currentLineHint';
const ageTickMs = 60_000;

/** Draws who wrote the lines of the editors in view: as a column, and as a hint on the current line. */
export class Annotations extends Owner {
  readonly tracker: Tracker;
  private readonly column = new Column();
  private readonly hint = vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor('editorCodeLens.foreground'), margin: '0 0 0 3em', fontStyle: 'italic' },
  });
  private readonly status = vscode.window.createStatusBarItem('annotations', vscode.StatusBarAlignment.Right, 101);

  constructor(
    private readonly memory: vscode.Memento,
    sidecar: Sidecar,
  ) {
    super();
    this.tracker = new Tracker(sidecar);
    this.status.name = 'Backstory: Prompt Annotations';
    this.status.command = commandId('toggleAnnotations');
    const ageTick = setInterval(() => this.areShown && this.draw(), ageTickMs);
    this.own(
      this.tracker,
      this.column,
      this.hint,
      this.status,
      new vscode.Disposable(() => clearInterval(ageTick)),
      this.tracker.onDidChange((document) => this.draw(document)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.draw()),
      // The column's width depends on these.
      vscode.window.tabGroups.onDidChangeTabs(() => this.areShown && this.draw()),
      vscode.window.tabGroups.onDidChangeTabGroups(() => this.areShown && this.draw()),
      vscode.window.onDidChangeActiveTextEditor(() => this.drawForActiveEditor()),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.drawHint(textEditor)),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if ([hintSetting, 'editor.wordWrap'].some((setting) => change.affectsConfiguration(setting))) {
          this.follow();
        }
      }),
    );
    this.follow();
  }

  get areShown(): boolean {
    return this.memory.get(shownKey, false);
  }

  /** The line that the hint is for, if it is on. */
  hintedLine(editor: vscode.TextEditor): number | undefined {
    return hintIsOn() && editor === vscode.window.activeTextEditor ? editor.selection.active.line : undefined;
  }

  /** Resolves when the documents in view have been looked up. */
  async toggle(): Promise<void> {
    await this.memory.update(shownKey, !this.areShown);
    this.follow();
    await this.tracker.catchUp();
  }

  private follow(): void {
    this.tracker.turn(this.areShown || hintIsOn());
    this.draw();
  }

  private draw(only?: vscode.TextDocument): void {
    for (const editor of vscode.window.visibleTextEditors.filter(({ document }) => document === (only ?? document))) {
      const authorship = this.areShown ? this.tracker.authorshipOf(editor.document) : undefined;
      this.column.draw(editor, authorship?.marked.writers ?? []);
    }
    this.drawForActiveEditor();
  }

  private drawForActiveEditor(): void {
    vscode.window.visibleTextEditors.forEach((editor) => this.drawHint(editor));
    const document = this.areShown ? vscode.window.activeTextEditor?.document : undefined;
    const authorship = document && this.tracker.authorshipOf(document);
    const problem = document && this.tracker.problemOf(document);
    const hide = 'Click to hide the prompt annotations.';
    if (authorship) {
      const { marked, warnings, outdated } = authorship;
      const icon = warnings.length > 0 ? 'warning' : 'comment-discussion';
      this.status.text = `$(${icon}) ${coverageOf(marked.writers, outdated)}`;
      this.status.tooltip = [...warnings, hide].join('\n');
    } else if (problem) {
      this.status.text = '$(warning) Prompts unknown';
      this.status.tooltip = `${problem.message}\n${hide}`;
    }
    this.status[authorship || problem ? 'show' : 'hide']();
  }

  private drawHint(editor: vscode.TextEditor): void {
    const line = this.hintedLine(editor);
    const writer = line === undefined ? undefined : this.tracker.authorshipOf(editor.document)?.marked.writerOf(line);
    if (line === undefined || !writer) {
      editor.setDecorations(this.hint, []);
      return;
    }
    const { end } = editor.document.lineAt(line).range;
    const renderOptions = { after: { contentText: hintOf(writer, new Date()) } };
    editor.setDecorations(this.hint, [{ range: new vscode.Range(end, end), renderOptions }]);
  }
}

function hintIsOn(): boolean {
  return vscode.workspace.getConfiguration().get(hintSetting) === true;
}
