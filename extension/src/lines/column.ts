import * as vscode from 'vscode';
import type { Writer } from '../protocol';
import { cellsOf, Palette, type Cell } from './cells';

const blank = '\u00a0';

/** The column of annotations, to the left of the text. */
export class Column implements vscode.Disposable {
  private readonly palette = new Palette();
  /** By look. They are made when first needed. */
  private readonly types = new Map<string, vscode.TextEditorDecorationType>();

  /** `writers` has one entry a line. A file with none gets no column. */
  draw(editor: vscode.TextEditor, writers: readonly (Writer | undefined)[]): void {
    const columns = hasWholeWidth(editor) ? 32 : 18;
    const cells = writers.some(Boolean) ? cellsOf(writers, columns, new Date()) : [];
    const colours = this.palette.coloursOf(new Set(cells.flatMap((cell) => cell?.chatId ?? [])));
    const drawn = new Map<vscode.TextEditorDecorationType, (vscode.Range | vscode.DecorationOptions)[]>();
    cells.forEach((cell, line) => {
      const type = this.typeOf(columns, cell, cell && colours.get(cell.chatId));
      const range = new vscode.Range(line, 0, line, 0);
      const places = drawn.get(type) ?? [];
      places.push(cell?.text ? { range, renderOptions: { before: { contentText: cell.text } } } : range);
      drawn.set(type, places);
    });
    for (const type of this.types.values()) {
      editor.setDecorations(type, (drawn.get(type) ?? []) as vscode.Range[] | vscode.DecorationOptions[]);
    }
  }

  dispose(): void {
    this.types.forEach((type) => type.dispose());
  }

  /** Cells with no text have types of their own, since bare ranges cost the editor far less. */
  private typeOf(columns: number, cell?: Cell, colour?: number): vscode.TextEditorDecorationType {
    const look = `${columns} ${colour} ${cell?.changed} ${!!cell?.text}`;
    let type = this.types.get(look);
    if (!type) {
      type = vscode.window.createTextEditorDecorationType({
        // Typing at the start of a line must not push the cell along.
        rangeBehavior: vscode.DecorationRangeBehavior.OpenOpen,
        before: { width: `${columns + 2}ch`, ...styleOf(cell, colour) },
      });
      this.types.set(look, type);
    }
    return type;
  }
}

/** A side of a diff, or an editor beside another, has half. */
function hasWholeWidth({ viewColumn }: vscode.TextEditor): boolean {
  const [group, ...others] = vscode.window.tabGroups.all;
  return others.length === 0 && viewColumn !== undefined && group?.activeTab?.input instanceof vscode.TabInputText;
}

function styleOf(cell?: Cell, colour = 0): vscode.ThemableDecorationAttachmentRenderOptions {
  const bar = cell ? `3px ${cell.changed ? 'dotted' : 'solid'}` : '0';
  return {
    contentText: cell?.text ? undefined : blank,
    height: '100%',
    margin: '0 1.5ch 0 0',
    color: new vscode.ThemeColor(`backstory.chat${colour + 1}`),
    // It hides a diff's colour and the selection, which the editor spreads under the cell.
    backgroundColor: new vscode.ThemeColor(cell ? 'backstory.annotationBackground' : 'editorGutter.background'),
    fontStyle: cell?.changed ? 'italic' : 'normal',
    fontWeight: 'normal',
    // The API has no fields for these.
    textDecoration: `none; box-sizing: border-box; padding: 0 0.5ch; overflow: hidden; text-overflow: ellipsis; white-space: pre; vertical-align: top; border-right: ${bar}`,
  };
}
