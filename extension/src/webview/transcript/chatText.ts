import type { Outline, Problem } from '../../protocol';
import { host } from './host';
import { subagentKey, subagentsKey, titleKey, turnKey } from './keys';
import type { Passage } from './matches';
import { piecesOf, type Piece } from './passages';

const turnsPerRequest = 100;

interface ReadTurn {
  revision: string;
  pieces: (Passage | Exclude<Piece, { text: string }>)[];
}

/** Where a chat is shown: under which key, within which turns, and in which repository if it has none of its own. */
interface Seat {
  key: string;
  turnIds: string[];
  repo: string | null;
}

/** Holds the text of a whole chat and its subagents, without building the page. A turn is read again when it changes. */
export class ChatText {
  private readonly turns = new Map<string, ReadTurn>();

  constructor(private readonly chatId: string) {}

  /** An unchanged passage is the same object each time. Rejects with an error that says what could not be read. */
  read(): Promise<Passage[]> {
    return this.readChat(this.chatId, { key: this.chatId, turnIds: [], repo: null }, new Set());
  }

  /** Reads one turn with the subagents that it calls, which is quick in a chat of any size. */
  readTurn(turnId: string): Promise<Passage[]> {
    return this.readChat(this.chatId, { key: this.chatId, turnIds: [], repo: null }, new Set(), turnId);
  }

  /** A subagent that is shown in several places counts at the first call of it, or else in the list above the turns. */
  private async readChat(id: string, given: Seat, seen: Set<string>, onlyTurn?: string): Promise<Passage[]> {
    if (seen.has(id)) {
      return [];
    }
    seen.add(id);
    const { result, problem } = await host.request('chats/outline', { id });
    if (problem) {
      return problem.kind === 'notFound' ? [] : fail(problem);
    }
    const outline = onlyTurn ? { ...result, turns: result.turns.filter((turn) => turn.id === onlyTurn) } : result;
    const seat = { ...given, repo: outline.repo ?? given.repo };
    await this.readTurns(outline, seat);

    const below: Passage[][] = [];
    for (const turn of outline.turns) {
      for (const piece of this.turns.get(turnKey(seat.key, turn.id))?.pieces ?? []) {
        if ('fold' in piece) {
          const key = subagentKey(piece.fold, piece.subagentId);
          below.push(
            await this.readChat(piece.subagentId, { ...seat, key, turnIds: [...seat.turnIds, turn.id] }, seen),
          );
        } else {
          below.push([piece]);
        }
      }
    }
    if (onlyTurn) {
      return below.flat();
    }
    const above: Passage[][] = id === this.chatId ? [[{ key: titleKey(id), text: outline.title, turnIds: [] }]] : [];
    for (const subagent of outline.subagents) {
      above.push(await this.readChat(subagent, { ...seat, key: subagentKey(subagentsKey(seat.key), subagent) }, seen));
    }
    return [...above, ...below].flat();
  }

  private async readTurns({ id, turns }: Outline, { key, turnIds, repo }: Seat): Promise<void> {
    const changed = turns.filter((turn) => this.turns.get(turnKey(key, turn.id))?.revision !== turn.revision);
    const wanted = new Map(changed.map((turn) => [turn.id, turn.revision]));
    while (wanted.size > 0) {
      const batch = [...wanted.keys()].slice(0, turnsPerRequest);
      const { result, problem } = await host.request('chats/turns', { id, turnIds: batch });
      // An answer may hold only the first few turns. An empty one means that all are gone.
      const answered = problem ? fail(problem) : result.turns;
      for (const turn of answered) {
        const within = [...turnIds, turn.id];
        this.turns.set(turnKey(key, turn.id), {
          revision: wanted.get(turn.id) ?? '',
          pieces: piecesOf(turn, turnKey(key, turn.id), repo).map((piece) => ({ ...piece, turnIds: within })),
        });
      }
      for (const done of answered.length > 0 ? answered.map((turn) => turn.id) : batch) {
        wanted.delete(done);
      }
    }
  }
}

function fail({ message }: Problem): never {
  throw new Error(message);
}
