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
    const columns = columnsOf(editor);
    const cells = writers.some(Boolean) ? cellsOf(writers, columns || Infinity, new Date()) : [];
    const colours = this.palette.coloursOf(new Set(cells.flatMap((cell) => cell?.chatId ?? [])));
    const drawn = new Map<vscode.TextEditorDecorationType, (vscode.Range | vscode.DecorationOptions)[]>();
    cells.forEach((cell, line) => {
      const type = this.typeOf(columns, cell, cell && colours.get(cell.chatId));
      const range = new vscode.Range(line, 0, line, 0);
      const places = drawn.get(type) ?? [];
      if (!cell?.text) {
        places.push(range);
      } else if (columns > 0) {
        places.push({ range, renderOptions: { before: { contentText: cell.text } } });
      } else {
        const whole = editor.document.validateRange(new vscode.Range(line, 0, line, Number.MAX_SAFE_INTEGER));
        places.push({ range: whole, renderOptions: { after: { contentText: cell.text } } });
      }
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
        ...styleOf(columns, cell, colour),
      });
      this.types.set(look, type);
    }
    return type;
  }
}

/**
 * How many characters a cell holds. Where lines wrap, a column would push their ends out of sight, so there is only
 * the bar, and the text follows the line.
 */
function columnsOf({ viewColumn, document }: vscode.TextEditor): number {
  if (vscode.workspace.getConfiguration('editor', document).get<string>('wordWrap', 'off') !== 'off') {
    return 0;
  }
  const [group, ...others] = vscode.window.tabGroups.all;
  const hasWholeWidth =
    others.length === 0 && viewColumn !== undefined && group?.activeTab?.input instanceof vscode.TabInputText;
  return hasWholeWidth ? 32 : 18;
}

function styleOf(columns: number, cell?: Cell, colour = 0): vscode.DecorationRenderOptions {
  const bar = cell ? `3px ${cell.changed ? 'dotted' : 'solid'}` : '0';
  const text = {
    color: new vscode.ThemeColor(`backstory.chat${colour + 1}`),
    // It hides a diff's colour and the selection, which the editor spreads under the cell.
    backgroundColor: new vscode.ThemeColor(cell ? 'backstory.annotationBackground' : 'editorGutter.background'),
    fontStyle: cell?.changed ? 'italic' : 'normal',
    fontWeight: 'normal',
  };
  const box = { ...text, height: '100%', contentText: blank };
  // The API has no fields for these.
  const css = `none; box-sizing: border-box; overflow: hidden; white-space: pre; vertical-align: top; border-right: ${bar}`;
  if (columns === 0) {
    return {
      before: { ...box, width: '3px', margin: '0 0.5ch 0 0', textDecoration: css },
      after: cell?.text ? { ...text, margin: '0 0 0 2ch' } : undefined,
    };
  }
  const textDecoration = `${css}; padding: 0 0.5ch; text-overflow: ellipsis`;
  const contentText = cell?.text ? undefined : blank;
  return { before: { ...box, contentText, width: `${columns + 2}ch`, margin: '0 1.5ch 0 0', textDecoration } };
}
