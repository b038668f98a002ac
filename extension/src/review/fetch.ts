import * as vscode from 'vscode';
import type { Targets } from '../chats/targets';
import { commandId } from '../common/commandNames';
import { commandAction, inform, warn } from '../common/dialogs';
import { cancellably } from '../common/progress';
import { count } from '../common/text';
import { Source } from '../lines/source';
import type { FetchParams, FetchResult } from '../protocol';
import type { Services } from '../services';
import { problemOf } from '../sidecar/errors';
import { pickPull } from './picker';
import { forOnePull } from './pulls';

/** From the checked-out branch's row, it takes that branch's pull request, and asks only if there is none. */
export async function loadFromPullRequest(services: Services, targets: Targets): Promise<void> {
  const listing = await targets.repository();
  const { folder } = listing;
  const document = vscode.window.activeTextEditor?.document;
  const chosen = async () => {
    const choice = await pickPull(services.sidecar, listing, document && Source.of(document)?.pullRequest);
    return fetchChats(services, { folder, ...choice });
  };
  const ofBranch = () =>
    fetchChats(services, { folder }).catch((error: unknown) => {
      if (problemOf(error).kind !== 'noPullRequest') {
        throw error;
      }
      return chosen();
    });
  report(services, await (targets.branch === listing.branch ? ofBranch() : chosen()));
}

/** Having no chats is among the warnings. */
export async function fetchChats({ sidecar }: Services, params: FetchParams): Promise<FetchResult> {
  const result = await forOnePull((choice) =>
    cancellably('Loading the pull request’s chats', (token) =>
      sidecar.request('review/fetch', { ...params, ...choice }, token),
    ),
  );
  const { author, chats, pullRequest, warnings } = result;
  const none = `${author} has attached no chats to #${pullRequest.number}.`;
  return chats.length + warnings.length > 0 ? result : { ...result, warnings: [none] };
}

function report({ annotations }: Services, { author, chats, commit, pullRequest, warnings }: FetchResult): void {
  if (chats.length === 0) {
    inform(warnings.join(' '));
    return;
  }
  const annotate = { title: 'Show Prompt Annotations', run: () => annotations.areShown || annotations.toggle() };
  (warnings.length > 0 ? warn : inform)(
    [`Loaded ${count(chats.length, 'chat')} by ${author} from #${pullRequest.number}.`, ...warnings].join(' '),
    ...(commit === null || annotations.areShown ? [] : [annotate]),
    commandAction('Show Chats', commandId('showChats')),
  );
}
