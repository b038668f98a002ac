import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { SecretParams, SecretResult } from '../protocol';
import { userText } from './settings';
import type { Vault } from './vault';

const scopes = ['repo'];
const enterpriseSetting = 'github-enterprise.uri';
const silentPatienceMs = 3000;

/** The editor's sign-in provider whose tokens belong to a host. */
export function providerFor(host: string): string | undefined {
  if (host.toLowerCase() === 'github.com') {
    return 'github';
  }
  // The provider follows the workspace's value, so it counts only where that is the user's own.
  const address = userText(enterpriseSetting);
  const isOwn = address === vscode.workspace.getConfiguration().get(enterpriseSetting);
  const matches = address && isOwn && URL.canParse(address) && new URL(address).host === host.toLowerCase();
  return matches ? 'github-enterprise' : undefined;
}

export async function signIn(provider: string): Promise<void> {
  await vscode.authentication.getSession(provider, scopes, { createIfNone: true });
}

/** Answers editor/secret, without ever prompting. What the user pasted comes first. */
export async function secretsFor(vault: Vault, scope: SecretParams): Promise<SecretResult> {
  const provider = scope.kind === 'forge' ? providerFor(scope.host) : undefined;
  const values = await Promise.all([vault.get(scope), provider ? silentToken(provider) : undefined]);
  return { values: values.filter((value) => value !== undefined) };
}

/** The provider is missing or broken in some builds of Cursor, and there are other sources of tokens. */
async function silentToken(provider: string): Promise<string | undefined> {
  const session = vscode.authentication.getSession(provider, scopes, { silent: true });
  const answer = await Promise.race([session, setTimeout(silentPatienceMs, undefined)]).catch(() => undefined);
  return answer?.accessToken;
}
