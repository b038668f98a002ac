import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { ForgeHost, ForgeKind, OpikSettings, Settings, SSHHost } from '../protocol';
import { proxySettings } from './proxy';

export const forgeNames: Record<ForgeKind, string> = {
  github: 'GitHub Enterprise',
  gitlab: 'GitLab',
  gitea: 'Gitea or Forgejo',
};

export const cursorDirSetting = 'backstory.cursorDir';
const forgeHostsSetting = 'backstory.forgeHosts';
const sshHostsSetting = 'backstory.sshHosts';

/** Reads the user's own value, so that a cloned repository can name no host and no program. */
function userValue(name: string): unknown {
  return vscode.workspace.getConfiguration().inspect(name)?.globalValue;
}

export function userText(name: string): string | undefined {
  const value = userValue(name);
  return typeof value === 'string' && value.trim() ? value.trim() : undefined;
}

export function userPath(name: string): string | undefined {
  return userText(name)?.replace(/^~(?=$|[\\/])/, () => homedir());
}

async function save(name: string, value: unknown): Promise<void> {
  await vscode.workspace.getConfiguration().update(name, value, vscode.ConfigurationTarget.Global);
}

export function isForgeKind(kind: unknown): kind is ForgeKind {
  return typeof kind === 'string' && Object.hasOwn(forgeNames, kind);
}

function forgeHosts(): ForgeHost[] {
  return Object.entries(userValue(forgeHostsSetting) ?? {}).flatMap(([host, kind]) =>
    isForgeKind(kind) ? [{ host, kind }] : [],
  );
}

export function isNamedForge(host: string): boolean {
  return ['github.com', 'gitlab.com', ...forgeHosts().map((forge) => forge.host)].includes(host);
}

function sshHosts(): SSHHost[] {
  return Object.entries(userValue(sshHostsSetting) ?? {}).flatMap(([host, forge]) =>
    typeof forge === 'string' ? [{ host, forge }] : [],
  );
}

export function sidecarSettings(): Settings {
  return {
    gitPath: userPath('backstory.gitPath'),
    ghPath: userPath('backstory.ghPath'),
    forgeHosts: forgeHosts(),
    sshHosts: sshHosts(),
    opik: {
      url: userText('backstory.opik.url'),
      workspace: userText('backstory.opik.workspace'),
      project: userText('backstory.opik.project'),
    },
    ...proxySettings(userValue),
    certificateFile: userPath('backstory.certificateFile'),
  };
}

export function affectsSidecar(change: vscode.ConfigurationChangeEvent): boolean {
  return change.affectsConfiguration('backstory') || change.affectsConfiguration('http');
}

export async function saveForgeHost(added: ForgeHost): Promise<void> {
  await save(forgeHostsSetting, Object.fromEntries([...forgeHosts(), added].map(({ host, kind }) => [host, kind])));
}

export async function saveSshHost(added: SSHHost): Promise<void> {
  await save(sshHostsSetting, Object.fromEntries([...sshHosts(), added].map(({ host, forge }) => [host, forge])));
}

/** What is left out is cleared. */
export async function saveOpikSettings(settings: OpikSettings): Promise<void> {
  // The address goes last: automatic sync must not find a new server with the old project.
  for (const field of ['project', 'workspace', 'url'] as const) {
    await save(`backstory.opik.${field}`, settings[field]);
  }
}
