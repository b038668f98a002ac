import type { ListResult, Problem, ProblemKind } from '../protocol';
import type { SidecarState } from '../sidecar/sidecar';

/** The value of `backstory.state`. All but `failed`, `stalled` and `ready` have a welcome view in package.json. */
export type ViewState =
  'starting' | 'off' | 'newerIndex' | 'failed' | 'stalled' | 'noFolder' | 'noRepository' | 'noCursor' | 'ready';

export interface List extends ListResult {
  /** With no agent's store in sight, the repository still has chats that are not on this branch. */
  hasOtherChats?: boolean;
}

/** `lists` has one entry a checkout. It is undefined until the sidecar has answered, and stale after a stall. */
export function viewState(
  sidecar: SidecarState,
  turnedOff: boolean,
  lists: readonly List[] | 'stale' | undefined,
): ViewState {
  if (sidecar.kind === 'stopped') {
    if (turnedOff) {
      return 'off';
    }
    return sidecar.problem.kind === 'newerIndex' ? 'newerIndex' : 'failed';
  }
  if (lists === 'stale') {
    return 'stalled';
  }
  if (!lists) {
    return 'starting';
  }
  if (lists.length === 0) {
    return 'noFolder';
  }
  if (lists.some((list) => has(list, 'newerIndex'))) {
    return 'newerIndex';
  }
  if (lists.every((list) => has(list, 'noRepository'))) {
    return 'noRepository';
  }
  const nothingToShow = lists.every((list) => list.chats.length === 0 && !list.hasOtherChats && !list.hasFetched);
  return nothingToShow && lists.some((list) => has(list, 'noCursor')) ? 'noCursor' : 'ready';
}

export const notAnswering: Problem = {
  kind: 'other',
  message: 'Backstory’s background process is not answering, so chats cannot be shown. It will be restarted shortly.',
};

export function has(list: ListResult, kind: ProblemKind): boolean {
  return list.problems.some((problem) => problem.kind === kind);
}

/** The branch has chats, and all are somebody else's. */
export function isUnderReview({ chats }: ListResult): boolean {
  return chats.length > 0 && chats.every(({ author }) => author !== null);
}

/** Automatic sync is on, but not for every agent that is read. */
export function leavesAgentsOut({ autoSyncAgents }: ListResult): boolean {
  return (autoSyncAgents?.leftOut.length ?? 0) > 0;
}

const shownAsRows: ProblemKind[] = ['noRepository', 'noBranch', 'noChats'];

/** The problems to spell out above the tree, each once. */
export function warningsOf(lists: readonly ListResult[]): Problem[] {
  const problems = lists.flatMap((list) => list.problems).filter(({ kind }) => !shownAsRows.includes(kind));
  return [...new Map(problems.map((problem) => [problem.message, problem])).values()];
}

/** Stands in for a list that could not be had. */
export function failedList(problem: Problem): ListResult {
  return {
    branch: null,
    chats: [],
    indexing: false,
    repo: null,
    pullRequest: null,
    hasComment: false,
    hasFetched: false,
    localOnly: false,
    autoSync: false,
    autoSyncAgents: null,
    problems: [problem],
  };
}
