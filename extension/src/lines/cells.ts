import type { Writer } from '../protocol';
import { labelOf } from './wording';

/** How many colours package.json contributes. */
export const colourCount = 8;
/** A long run repeats its label, so that one is on the screen. */
const linesPerLabel = 25;
const mostRows = 3;

/** What stands beside a line that a chat wrote. */
export interface Cell {
  chatId: string;
  changed: boolean;
  text: string;
}

/** One entry a line. A cell has room for `columns` characters. */
export function cellsOf(writers: readonly (Writer | undefined)[], columns: number, now: Date): (Cell | undefined)[] {
  const continues = (line: number) => {
    const [above, writer] = [writers[line - 1], writers[line]];
    return !!writer && above?.chatId === writer.chatId && above.turnId === writer.turnId;
  };
  const changes = (line: number) => writers[line]?.match === 'changed' && writers[line - 1]?.match !== 'changed';
  const labels = new Map<string, string[]>();
  let rows: string[] = [];
  let intoRun = 0;
  return writers.map((writer, line) => {
    if (!writer) {
      return undefined;
    }
    const changed = writer.match === 'changed';
    intoRun = continues(line) ? (intoRun + 1) % linesPerLabel : 0;
    if (intoRun === 0) {
      let room = 1;
      while (room < mostRows && continues(line + room) && !changes(line + room)) {
        room++;
      }
      const key = `${writer.chatId} ${writer.turnId} ${changed} ${room}`;
      rows = labels.get(key) ?? wrap(`${changed ? '≈ ' : ''}${labelOf(writer, now)}`, columns, room);
      labels.set(key, rows);
    }
    return { chatId: writer.chatId, changed, text: rows[intoRun] ?? (changes(line) ? '≈ changed since' : '') };
  });
}

const wide = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60]|\p{Emoji_Presentation}/gu;
/** A word with the spaces after it, or one character of a script that has no spaces. */
const unbreakable = new RegExp(`(?:${wide.source})\\p{M}*\\s*|(?:(?!${wide.source})\\S)+\\s*`, 'gu');

/** The last row takes all the rest, which the editor cuts off. */
function wrap(text: string, columns: number, room: number): string[] {
  const fits = (words: string) => words.trimEnd().replace(wide, '..').length <= columns;
  const rows: string[] = [];
  let row = '';
  for (const word of text.match(unbreakable) ?? []) {
    // A path or an address that no row can hold starts where it is.
    if (rows.length + 1 < room && !fits(row + word) && fits(word)) {
      rows.push(row.trimEnd());
      row = '';
    }
    row += word;
  }
  return [...rows, row];
}

/** Gives each chat a colour that it keeps from file to file, unless two in one file would then share one needlessly. */
export class Palette {
  private readonly colours = new Map<string, number>();

  /** The colours, from 0, of the chats of one file. */
  coloursOf(chatIds: ReadonlySet<string>): Map<string, number> {
    const given = new Map<string, number>();
    const taken = (colour: number) => [...given.values()].includes(colour);
    const known = [...chatIds].filter((id) => this.colours.has(id));
    for (const id of new Set([...known, ...chatIds])) {
      const wanted = this.colours.get(id) ?? this.colours.size % colourCount;
      const inTurn = Array.from({ length: colourCount }, (_, step) => (wanted + step) % colourCount);
      given.set(id, inTurn.find((colour) => !taken(colour)) ?? wanted);
      this.colours.set(id, this.colours.get(id) ?? given.get(id) ?? wanted);
    }
    return given;
  }
}
