import * as vscode from 'vscode';
import { answered, askUntil } from '../common/dialogs';
import { forgeNames, isForgeKind, isNamedForge, saveForgeHost, saveSshHost } from '../host/settings';
import type { ForgeKind } from '../protocol';
import type { Services } from '../services';
import { failure } from '../sidecar/errors';

/** Has the user name the forge of a remote's host. */
export async function nameHost({ session }: Services, remoteHost: string, overSsh = false): Promise<void> {
  const host = overSsh ? await askWebHost(remoteHost) : remoteHost;
  if (!isNamedForge(host)) {
    await saveForgeHost({ host, kind: await askKind(host) });
  }
  if (host !== remoteHost) {
    await saveSshHost({ host: remoteHost, forge: host });
  }
  await session.configure();
}

function askWebHost(sshHost: string): Promise<string> {
  const question = {
    title: `Where is the forge that git reaches at ${sshHost}?`,
    prompt: 'The host that you open in a browser, with its port if it has one.',
    value: sshHost,
  };
  return askUntil(question, (text) => {
    const address = `https://${text.replace(/^https?:\/\//i, '')}`;
    if (!URL.canParse(address)) {
      throw failure('Type a host, such as git.example.com or git.example.com:8443.', 'invalid');
    }
    return new URL(address).host;
  });
}

async function askKind(host: string): Promise<ForgeKind> {
  const items = Object.keys(forgeNames)
    .filter(isForgeKind)
    .map((forge) => ({ label: forgeNames[forge], forge }));
  const options = {
    title: `What runs on ${host}?`,
    placeHolder: 'Choose only if you trust this host: comments will be sent to it',
  };
  return (await answered(vscode.window.showQuickPick(items, options))).forge;
}
