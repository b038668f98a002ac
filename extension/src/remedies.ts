import * as vscode from 'vscode';
import { nameHost } from './attach/nameHost';
import { commandId } from './common/commandNames';
import { ask, commandAction, openPage, type Action } from './common/dialogs';
import { withoutLinks } from './common/text';
import { cursorDirSetting } from './host/settings';
import { accountFor } from './host/signIn';
import { connectToOpik } from './opik/connect';
import type { Problem } from './protocol';
import type { Services } from './services';
import { Interrupted } from './sidecar/connection';
import { Cancelled, problemOf } from './sidecar/errors';

/** The next step after a problem. */
export interface Remedy extends Action {
  /** The failed work is tried again once this has run. */
  retries?: boolean;
}

export function remediesFor(services: Services, problem: Problem): Remedy[] {
  const { host, url } = problem;
  const page = (title: string) => (url ? [{ title, run: () => openPage(url) }] : []);
  switch (problem.kind) {
    case 'forgeToken':
      return [...(host ? tokenRemedies(services, host) : []), ...page('Create a Token')];
    case 'unknownHost':
      return host
        ? [{ title: 'Name This Host…', run: () => nameHost(services, host, problem.overSsh), retries: true }]
        : [];
    case 'noPullRequest':
    case 'closedPullRequest':
      return page(problem.kind === 'noPullRequest' ? 'Create Pull Request' : 'Open in Browser');
    case 'opikNotConnected':
    case 'opikKey':
      return [{ title: 'Connect to Opik…', run: () => connectToOpik(services), retries: true }];
    case 'localOnly':
      return [commandAction('Change Local-Only…', commandId('setLocalOnly'))];
    case 'noCursor':
      return [commandAction('Set Cursor’s Folder', 'workbench.action.openSettings', cursorDirSetting)];
    case 'newerIndex':
      return [commandAction('Reload Window', 'workbench.action.reloadWindow')];
    case 'unreadableStore':
    case 'unreadableChats':
    case 'damagedIndex':
      return [commandAction('Report a Problem', commandId('reportProblem'))];
    case 'other':
      return services.sidecar.state.kind === 'stopped'
        ? [{ title: 'Start Backstory', run: () => services.session.turnOn(), retries: true }]
        : [commandAction('Show Log', commandId('showLog'))];
    default:
      return page('Open in Browser');
  }
}

/**
 * Runs work for the user. A failure becomes one notification with the next step, after which the work carries on.
 * `action` names the work, should it be dropped.
 */
export async function withRemedies(services: Services, work: () => unknown, action?: string): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (error instanceof Cancelled) {
      return;
    }
    const dropped = error instanceof Interrupted;
    const problem = dropped && action ? Interrupted.during(action) : problemOf(error);
    services.log.error(problem.message);
    const tryAgain: Remedy[] =
      dropped || problem.kind === 'network' ? [{ title: 'Try Again', run: () => undefined, retries: true }] : [];
    const remedies = [...tryAgain, ...remediesFor(services, problem)];
    void vscode.window.showErrorMessage(withoutLinks(problem.message), ...remedies).then((remedy) => {
      const mend = async () => {
        await remedy?.run();
        if (remedy?.retries) {
          await work();
        }
      };
      return withRemedies(services, mend, action);
    });
  }
}

/** A button whose work runs `withRemedies`, under its title. */
export function remedied(services: Services, action: Action): Action {
  return { title: action.title, run: () => withRemedies(services, () => action.run(), action.title) };
}

function tokenRemedies({ session }: Services, host: string): Remedy[] {
  const account = accountFor(host);
  const thenConfigure = (title: string, obtain: () => Promise<void>): Remedy => ({
    title,
    run: () => obtain().then(() => session.configure()),
    retries: true,
  });
  const paste = thenConfigure('Paste a Token…', async () => {
    const token = await ask({
      title: `Token for ${host}`,
      prompt: `It needs the right to comment on pull requests. It is kept in the editor’s secret storage, and sent only to ${host}.`,
      password: true,
    });
    await session.vault.set({ kind: 'forge', host }, token);
  });
  return account ? [thenConfigure('Sign In to GitHub', () => account.signIn()), paste] : [paste];
}
