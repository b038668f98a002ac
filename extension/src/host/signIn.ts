import * as vscode from 'vscode';
import type { SecretParams, SecretResult } from '../protocol';
import { Account } from './account';
import { userText } from './settings';
import type { Vault } from './vault';

const scopes = ['repo'];
const enterpriseSetting = 'github-enterprise.uri';

/** The editor's sign-in provider whose tokens belong to a host. */
function providerFor(host: string): string | undefined {
  if (host.toLowerCase() === 'github.com') {
    return 'github';
  }
  // The provider follows the workspace's value, so it counts only where that is the user's own.
  const address = userText(enterpriseSetting);
  const isOwn = address === vscode.workspace.getConfiguration().get(enterpriseSetting);
  const matches = address && isOwn && URL.canParse(address) && new URL(address).host === host.toLowerCase();
  return matches ? 'github-enterprise' : undefined;
}

/** The editor's sign-in for a host, if it has one. */
export function accountFor(host: string): Account | undefined {
  const provider = providerFor(host);
  return provider ? new Account((options) => vscode.authentication.getSession(provider, scopes, options)) : undefined;
}

/** Answers editor/secret, without ever prompting. What the user pasted comes first. */
export async function secretsFor(vault: Vault, scope: SecretParams): Promise<SecretResult> {
  const account = scope.kind === 'forge' ? accountFor(scope.host) : undefined;
  const values = await Promise.all([vault.get(scope), account?.silentToken()]);
  return { values: values.filter((value) => value !== undefined) };
}
