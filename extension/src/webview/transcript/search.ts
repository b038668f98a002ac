import { host } from './host';
import { literalMatcher, Matches, type Passage, type Span } from './matches';

/** Keeps a request and its answer well within one message. */
const lettersPerRequest = 500_000;

/** One thing to look for. It remembers its matches, so that a chat that grows costs only what is new. */
export class Search {
  private readonly spans = new WeakMap<Passage, Span[]>();

  /** A query is matched as Search Chats does, by the sidecar. Other text is matched as it stands. */
  constructor(
    readonly text: string,
    readonly isQuery: boolean,
  ) {}

  async run(passages: Passage[]): Promise<Matches> {
    const fresh = passages.filter((passage) => !this.spans.has(passage));
    if (this.isQuery) {
      for (const batch of batches(fresh)) {
        await this.ask(batch);
      }
    } else {
      const match = literalMatcher(this.text);
      fresh.forEach((passage) => this.spans.set(passage, match(passage.text)));
    }
    return new Matches(passages, (passage) => this.spans.get(passage) ?? []);
  }

  private async ask(passages: Passage[]): Promise<void> {
    // Half of a surrogate pair would reach the sidecar as one other character, so the offsets still hold.
    const texts = passages.map(({ text }) => text);
    const { result, problem } = await host.request('chats/markWords', { query: this.text, texts });
    if (problem) {
      throw new Error(problem.message);
    }
    passages.forEach((passage, i) => this.spans.set(passage, result.marks[i] ?? []));
  }
}

function* batches(passages: Passage[]): Generator<Passage[]> {
  let batch: Passage[] = [];
  let letters = 0;
  for (const passage of passages) {
    batch.push(passage);
    letters += passage.text.length;
    if (letters >= lettersPerRequest || passage === passages.at(-1)) {
      yield batch;
      [batch, letters] = [[], 0];
    }
  }
}
