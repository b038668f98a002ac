import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { commandId, viewId } from '../common/commandNames';
import { commandAction, confirm, confirmLoss, inform, warn } from '../common/dialogs';
import { withoutHome } from '../common/home';
import { bundledBinary } from '../host/binary';
import { cursorDirSetting, saveOpikSettings, userPath } from '../host/settings';
import type { InitializeResult } from '../protocol';
import type { Services } from '../services';
import { failure, problemOf } from '../sidecar/errors';
import { addMcpServer, removeMcpServer } from './mcpConfig';
import { PathLink } from './pathLink';
import { StableCopy } from './stableCopy';

const greetedKey = 'greeted';
const mcpFile = join(homedir(), '.cursor', 'mcp.json');

export function extensionVersion(context: vscode.ExtensionContext): string {
  return (context.extension.packageJSON as { version: string }).version;
}

/** Runs whenever the sidecar has started. */
export async function afterStart({ context }: Services, { dataDir }: InitializeResult): Promise<void> {
  if (!context.globalState.get(greetedKey)) {
    await context.globalState.update(greetedKey, true);
    // Cursor keeps the view's icon behind an arrow, where a new user would not look.
    await vscode.commands.executeCommand(`${viewId}.focus`, { preserveFocus: true });
    inform(
      `Backstory keeps a local copy of your Cursor, Claude Code and Codex chats in ${withoutHome(dataDir)}. Nothing leaves this machine until you ask.`,
      commandAction('Get Started', commandId('openWalkthrough')),
      commandAction('Show Chats', commandId('showChats')),
      commandAction('Choose Agents', commandId('chooseAgents')),
    );
  }
  await new StableCopy(dataDir).refresh(await bundledBinary(context.extensionPath), extensionVersion(context));
}

export async function setUpMcp(services: Services): Promise<void> {
  const copy = await stableCopy(services);
  await confirm(
    'Let Cursor’s agent read this repository’s earlier chats?',
    `Backstory adds itself to ${withoutHome(mcpFile)}. In each project, the agent can then list, search and read that repository’s chats, redacted. What it reads goes to its model.`,
    'Set Up',
  );
  await install(services, copy);
  const cursorDir = userPath(cursorDirSetting);
  const { BACKSTORY_HOME } = process.env;
  await addMcpServer(mcpFile, {
    command: copy.path,
    args: ['mcp', '--folder', '${workspaceFolder}', ...(cursorDir ? ['--cursor-dir', cursorDir] : [])],
    env: BACKSTORY_HOME ? { BACKSTORY_HOME } : undefined,
  });
  inform(
    'Backstory is now one of Cursor’s MCP servers.',
    commandAction('Open mcp.json', 'vscode.open', vscode.Uri.file(mcpFile)),
  );
}

export async function installCommand(services: Services): Promise<void> {
  const copy = await stableCopy(services);
  const link = pathLink(copy);
  await install(services, copy);
  await link.create();
  const installed = `The backstory command is installed as ${withoutHome(link.path)}`;
  if (link.isOnPath) {
    inform(`${installed}. Try “backstory list” in a terminal.`);
  } else {
    const copyFolder = {
      title: 'Copy the Folder’s Path',
      run: () => vscode.env.clipboard.writeText(dirname(link.path)),
    };
    warn(`${installed}, but that folder is not on your PATH. Add it there, then open a new terminal.`, copyFolder);
  }
}

export async function forgetSecrets({ session }: Services): Promise<void> {
  await confirmLoss(
    'Forget the tokens and keys that you gave Backstory?',
    'The editor’s own sign-in, gh and the environment are not touched.',
    'Forget',
  );
  await session.vault.clear();
}

export async function removeAllData({ context, session, sidecar }: Services): Promise<void> {
  await confirmLoss(
    'Remove all of Backstory’s data from this machine?',
    'This deletes its copy of your chats, including those that their agents no longer have, with your links and privacy choices, saved tokens and keys, the Opik connection, the MCP entry and the backstory command. The agents’ own chats, pull request comments and Opik are not touched.',
    'Remove All Data',
  );
  if (sidecar.state.kind === 'stopped') {
    await sidecar.start();
  }
  const failures: string[] = [];
  // One step that fails must not keep the others from running.
  const attempt = (step: PromiseLike<unknown>) =>
    step.then(undefined, (error: unknown) => failures.push(problemOf(error).message));
  await attempt(
    sidecar.started().then(async ({ dataDir }) => {
      const copy = new StableCopy(dataDir);
      await Promise.all([removeMcpServer(mcpFile, copy.path), pathLink(copy).remove()].map(attempt));
      await attempt(copy.remove());
      await sidecar.request('data/remove', {});
    }),
  );
  await session.turnOff();
  await Promise.all(
    [session.vault.clear(), saveOpikSettings({}), context.globalState.update(greetedKey, undefined)].map(attempt),
  );
  if (failures.length > 0) {
    throw failure(`Some of Backstory’s data could not be removed. ${failures.join(' ')}`, 'invalid');
  }
  inform('Backstory’s data is removed. It stays off until you start it again.');
}

async function stableCopy({ sidecar }: Services): Promise<StableCopy> {
  return new StableCopy((await sidecar.started()).dataDir);
}

async function install({ context }: Services, copy: StableCopy): Promise<void> {
  await copy.install(await bundledBinary(context.extensionPath), extensionVersion(context));
}

function pathLink(copy: StableCopy): PathLink {
  return new PathLink(copy.path, { platform: process.platform, home: homedir(), env: process.env });
}
