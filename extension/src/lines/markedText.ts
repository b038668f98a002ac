import type { BlameRange, Writer } from '../protocol';

interface Position {
  line: number;
  character: number;
}

/** A replacement, as the editor reports it. */
export interface TextChange {
  range: { start: Position; end: Position };
  text: string;
}

interface Line {
  text: string;
  writer?: Writer;
}

const lineEnd = /\r\n|\r|\n/;

/** A text with the writer of each line. It follows typing, until the sidecar has looked at the new text. */
export class MarkedText {
  private lines: Line[];

  constructor(text: string, ranges: readonly BlameRange[]) {
    this.lines = text.split(lineEnd).map((line) => ({ text: line }));
    for (const range of ranges) {
      for (const line of this.lines.slice(range.start - 1, range.end)) {
        line.writer = range;
      }
    }
  }

  /** One entry a line. */
  get writers(): (Writer | undefined)[] {
    return this.lines.map(({ writer }) => writer);
  }

  /** Lines count from 0. */
  writerOf(line: number): Writer | undefined {
    return this.lines[line]?.writer;
  }

  /** Returns whether any mark moved or changed. */
  apply({ range: { start, end }, text }: TextChange): boolean {
    const [first, last] = [this.lines[start.line], this.lines[end.line]];
    if (!first || !last) {
      return false;
    }
    const texts = `${first.text.slice(0, start.character)}${text}${last.text.slice(end.character)}`.split(lineEnd);
    const [only] = texts;
    if (only !== undefined && texts.length === 1 && first === last) {
      return retype(first, only);
    }
    const lines: Line[] = texts.map((line) => ({ text: line }));
    const keepsFirst = texts[0] === first.text;
    if (keepsFirst) {
      lines[0] = first;
    }
    if (texts.at(-1) === last.text && !(keepsFirst && (first === last || lines.length === 1))) {
      lines[lines.length - 1] = last;
    }
    this.lines = [...this.lines.slice(0, start.line), ...lines, ...this.lines.slice(end.line + 1)];
    return true;
  }
}

/** A line that is being typed in counts as changed, and one that was emptied as nobody's. */
function retype(line: Line, text: string): boolean {
  const { writer } = line;
  const reworded = text.trim() !== line.text.trim();
  line.text = text;
  if (writer && reworded && !text.trim()) {
    line.writer = undefined;
  } else if (writer?.match === 'exact' && reworded) {
    line.writer = { ...writer, match: 'changed' };
  }
  return line.writer !== writer;
}
