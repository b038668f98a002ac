import type { Problem, ProblemKind } from '../protocol';

/** A failure that the user can act on. Its message names the cause and the next step. */
export class ProblemError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

/** The work was cancelled, by the user or by a newer request. There is nothing to report. */
export class Cancelled extends Error {}

export function failure(message: string, kind: ProblemKind = 'other'): ProblemError {
  return new ProblemError({ kind, message });
}

/** Describes anything that was thrown. */
export function problemOf(error: unknown): Problem {
  if (error instanceof ProblemError) {
    return error.problem;
  }
  return { kind: 'other', message: error instanceof Error ? error.message : String(error) };
}
