import * as vscode from 'vscode';
import { answered, ask, askUntil, commandAction, warn } from '../common/dialogs';
import { whileBusy } from '../common/progress';
import { dotted } from '../common/text';
import { saveOpikSettings } from '../host/settings';
import type { OpikConnection, VerifyOpikParams } from '../protocol';
import type { Services } from '../services';
import { failure, problemOf } from '../sidecar/errors';
import type { Sidecar } from '../sidecar/sidecar';

const title = 'Connect to Opik';
const cloudUrl = 'https://www.comet.com/opik/api';
const opikExtension = 'opik.opik';

/** A connection that the server accepted, and the key that the user typed for it. */
interface Verified {
  connection: OpikConnection;
  key?: string;
}

type Route = (sidecar: Sidecar, found: OpikConnection) => Promise<Verified>;

/** Asks where Opik is, tries the connection, and saves it only once it works. */
export async function connectToOpik({ sidecar, session }: Services): Promise<OpikConnection> {
  const found = await sidecar.request('opik/detect', {});
  const route = await pickRoute(found);
  const { connection, key } = await route(sidecar, found);
  const project = await ask({
    title,
    prompt: 'Connected. Which project should chats go to?',
    value: connection.project,
  });
  if (key) {
    await session.vault.set({ kind: 'opik', host: connection.host }, key);
  }
  await saveOpikSettings({ url: connection.url, workspace: connection.workspace, project });
  await session.configure();
  return { ...connection, project };
}

/** Both would upload, each under its own ids. */
export function warnOfOpikExtension(): void {
  if (vscode.extensions.getExtension(opikExtension)) {
    warn(
      'Opik’s own extension is installed. It uploads every chat too, unredacted, so turns will appear twice. Disable one of the two.',
      commandAction('Show Extension', 'workbench.extensions.search', `@id:${opikExtension}`),
    );
  }
}

async function pickRoute(found: OpikConnection): Promise<Route> {
  const detail = dotted(
    'From your settings, environment or ~/.opik.config',
    `workspace ${found.workspace}`,
    found.hasKey && 'with its key',
  );
  const items = [
    ...(found.configured ? [{ label: `$(check) Use ${found.host}`, detail, route: useFound }] : []),
    {
      label: '$(cloud) Opik Cloud',
      detail: 'On comet.com. You need your workspace’s name and an API key',
      route: useCloud,
    },
    { label: '$(server) Self-hosted', detail: 'On this machine, or on your own server', route: useSelfHosted },
  ];
  return (
    await answered(
      vscode.window.showQuickPick(items, { title, placeHolder: 'Where is your Opik?', ignoreFocusOut: true }),
    )
  ).route;
}

const useFound: Route = async (sidecar, found) => {
  const verified = await whileBusy(
    'Connecting to Opik',
    verify(sidecar, { url: found.url, workspace: found.workspace }),
  );
  return verified ?? askForKey(sidecar, found.url, found.workspace);
};

const useCloud: Route = (sidecar, found) => askForKey(sidecar, cloudUrl, found.cloud ? found.workspace : 'default');

const useSelfHosted: Route = async (sidecar, found) => {
  const value = found.configured && !found.cloud ? found.url : 'http://localhost:5173';
  const { url, verified } = await askUntil(
    { title, prompt: 'Opik’s address, as your browser shows it', value },
    async (url, token) => ({
      url,
      verified: await verify(sidecar, { url, workspace: 'default' }, token),
    }),
  );
  return verified ?? askForKey(sidecar, url, 'default');
};

/** Tries a connection, by default with any key known for its host. Gives undefined if the server wants another. */
async function verify(
  sidecar: Sidecar,
  params: VerifyOpikParams,
  token?: vscode.CancellationToken,
): Promise<Verified | undefined> {
  try {
    return { connection: await sidecar.request('opik/verify', params, token), key: params.key };
  } catch (error) {
    if (problemOf(error).kind === 'opikKey') {
      return undefined;
    }
    throw error;
  }
}

async function askForKey(sidecar: Sidecar, url: string, suggestedWorkspace: string): Promise<Verified> {
  const workspace = await ask({
    title,
    prompt: 'Your workspace’s name, as in Opik’s address bar',
    value: suggestedWorkspace,
  });
  const prompt = 'Your API key, from the account menu in Opik. It is kept in the editor’s secret storage';
  return askUntil({ title, prompt, password: true }, async (key, token) => {
    const verified = await verify(sidecar, { url, workspace, key }, token);
    if (!verified) {
      throw failure(`Opik did not accept this key for the workspace “${workspace}”. Check both, and try again.`);
    }
    return verified;
  });
}
