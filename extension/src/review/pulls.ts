import * as vscode from 'vscode';
import { answered } from '../common/dialogs';
import { whileBusy } from '../common/progress';
import { withoutIcons } from '../common/text';
import type { PullRequest } from '../protocol';
import type { Services } from '../services';
import { failure, problemOf } from '../sidecar/errors';

/** Names a pull request to the sidecar. */
export interface PullChoice {
  pullRequest?: number;
  repo?: string;
}

/** Sends a request, and if several pull requests match, asks which and sends it again. */
export async function forOnePull<T>(request: (choice: PullChoice) => Promise<T>): Promise<T> {
  return request({}).catch(async (error: unknown) => {
    const { pullRequests = [] } = problemOf(error);
    if (pullRequests.length === 0) {
      throw error;
    }
    const { repo, number } = await pickOf(pullRequests);
    return request({ repo, pullRequest: number });
  });
}

/** Asks the forge for the pull request with a number. */
export async function findPull({ sidecar }: Services, folder: string, pullRequest: number): Promise<PullRequest> {
  const request = sidecar.request('review/pulls', { folder, pullRequest });
  const { pulls } = await whileBusy('Looking for the pull request', request);
  const [only, ...others] = pulls;
  if (!only) {
    throw failure(`The forge has no pull request #${pullRequest} in this repository.`, 'notFound');
  }
  return others.length === 0 ? only : pickOf(pulls);
}

async function pickOf(pulls: PullRequest[]): Promise<PullRequest> {
  const items = pulls.map((pull) => ({
    label: withoutIcons(pull.title),
    description: `${pull.repo}#${pull.number}`,
    pull,
  }));
  return (
    await answered(vscode.window.showQuickPick(items, { placeHolder: 'Several pull requests match. Which one?' }))
  ).pull;
}
