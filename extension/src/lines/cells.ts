import type { Writer } from '../protocol';
import { labelOf } from './wording';

/** How many colours package.json contributes. */
export const colourCount = 8;
/** A long run repeats its label, so that one is on the screen. */
const linesPerLabel = 25;

/** What stands beside a line that a chat wrote. */
export interface Cell {
  chatId: string;
  changed: boolean;
  text: string;
}

/** One entry a line. */
export function cellsOf(writers: readonly (Writer | undefined)[], now: Date): (Cell | undefined)[] {
  const labels = new Map<Writer, string>();
  const label = (writer: Writer) => labels.get(writer) ?? labels.set(writer, labelOf(writer, now)).get(writer) ?? '';
  let intoRun = 0;
  return writers.map((writer, line) => {
    if (!writer) {
      return undefined;
    }
    const above = writers[line - 1];
    intoRun = above?.chatId === writer.chatId && above.turnId === writer.turnId ? intoRun + 1 : 0;
    const changed = writer.match === 'changed';
    const note = changed && above?.match !== 'changed' ? '≈ changed since' : '';
    const text = intoRun % linesPerLabel === 0 ? `${changed ? '≈ ' : ''}${label(writer)}` : note;
    return { chatId: writer.chatId, changed, text };
  });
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
