import type { ListResult, Problem, ProblemKind } from '../protocol';
import type { SidecarState } from '../sidecar/sidecar';

/** The value of `backstory.state`. All but `failed` and `ready` have a welcome view in package.json. */
export type ViewState =
  'starting' | 'off' | 'newerIndex' | 'failed' | 'noFolder' | 'noRepository' | 'noCursor' | 'ready';

/** `lists` has one entry a checkout, and is undefined until the sidecar has answered. */
export function viewState(
  sidecar: SidecarState,
  turnedOff: boolean,
  lists: readonly ListResult[] | undefined,
): ViewState {
  if (sidecar.kind === 'stopped') {
    if (turnedOff) {
      return 'off';
    }
    return sidecar.problem.kind === 'newerIndex' ? 'newerIndex' : 'failed';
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
  const nothingToShow = lists.every((list) => list.chats.length === 0);
  return nothingToShow && lists.some((list) => has(list, 'noCursor')) ? 'noCursor' : 'ready';
}

export function has(list: ListResult, kind: ProblemKind): boolean {
  return list.problems.some((problem) => problem.kind === kind);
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
    localOnly: false,
    autoSync: false,
    autoSyncAgents: null,
    problems: [problem],
  };
}
