/** A text that the page shows in one element, or would if it were built and unfolded. */
export interface Passage {
  key: string;
  text: string;
  /** The turn that it is in, after those that called its subagent. */
  turnIds: string[];
  /** It repeats the start of a fold's content on the fold's line, so its matches are marked but not counted. */
  echo?: boolean;
}

/** A stretch of a passage, and which word of a query it is. */
export interface Span {
  start: number;
  end: number;
  word: number;
}

export interface Match extends Span {
  passage: Passage;
}

/** Finds text as it was typed, in any case. The page may show a run of spaces as one. */
export function literalMatcher(needle: string): (text: string) => Span[] {
  const forms = [...new Set([needle, needle.normalize('NFC'), needle.normalize('NFD')])];
  const escaped = forms.map((form) => form.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/\s+/g, '[^\\S\\n]+'));
  const pattern = new RegExp(escaped.join('|'), 'giu');
  return (text) =>
    needle
      ? Array.from(text.matchAll(pattern), ({ index, 0: found }) => ({
          start: index,
          end: index + found.length,
          word: 0,
        }))
      : [];
}

/** The matches in a chat, numbered from 0 in the order of the page. */
export class Matches {
  readonly count: number;
  /** `first` is the number of the passage's first match, or of the next one after it. */
  private readonly byKey = new Map<string, { passage: Passage; spans: Span[]; first: number }>();

  constructor(passages: Passage[], spansOf: (passage: Passage) => Span[]) {
    let count = 0;
    for (const passage of passages) {
      const spans = spansOf(passage);
      this.byKey.set(passage.key, { passage, spans, first: count });
      count += passage.echo ? 0 : spans.length;
    }
    this.count = count;
  }

  in(key: string): { passage: Passage; spans: Span[] } | undefined {
    return this.byKey.get(key);
  }

  at(number: number): Match | undefined {
    for (const { passage, spans, first } of this.byKey.values()) {
      const span = passage.echo ? undefined : spans[number - first];
      if (span) {
        return { ...span, passage };
      }
    }
    return undefined;
  }

  /** The number of the first match from a place on, going round at the end. Undefined if there is no such place. */
  from(key: string, offset = 0): number | undefined {
    const found = this.byKey.get(key);
    const before = found?.passage.echo ? 0 : (found?.spans.filter(({ start }) => start < offset).length ?? 0);
    return found && (found.first + before) % Math.max(this.count, 1);
  }

  /**
   * The number of the match that shows best why a search found the chat: in the turn that it named, in the passage with
   * the most of its words, the rarest word.
   */
  best(turnId?: string): number {
    const holding = [...this.byKey.values()].filter(({ passage, spans }) => !passage.echo && spans.length > 0);
    const inTurn = holding.filter(({ passage }) => turnId !== undefined && passage.turnIds.includes(turnId));
    const uses = new Map<number, number>();
    for (const { word } of holding.flatMap(({ spans }) => spans)) {
      uses.set(word, (uses.get(word) ?? 0) + 1);
    }
    let best = { number: 0, words: 0, uses: Infinity };
    for (const { spans, first } of inTurn.length > 0 ? inTurn : holding) {
      const words = new Set(spans.map(({ word }) => word)).size;
      spans.forEach(({ word }, i) => {
        const candidate = { number: first + i, words, uses: uses.get(word) ?? 0 };
        if (words > best.words || (words === best.words && candidate.uses < best.uses)) {
          best = candidate;
        }
      });
    }
    return best.number;
  }
}
