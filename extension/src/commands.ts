import * as vscode from 'vscode';
import { attachBranch, attachChats, detachAll, detachChats, openComment } from './attach/commands';
import { chooseAgents } from './chats/agents';
import { copyMarkdown, exportMarkdown } from './chats/export';
import { forget, link, unlink } from './chats/links';
import { editRedactionPatterns, redactSelection, setLocalOnly } from './chats/privacy';
import { search } from './chats/search';
import { Targets } from './chats/targets';
import { commandId, commandNames, viewId, type CommandName } from './common/commandNames';
import { openComposerCommand } from './host/cursor';
import { toggleAnnotations } from './lines/toggle';
import { why } from './lines/why';
import * as opik from './opik/sync';
import { withRemedies } from './remedies';
import { loadFromPullRequest } from './review/fetch';
import type { Services } from './services';
import { getStarted } from './setup/getStarted';
import { forgetSecrets, installCommand, removeAllData, setUpMcp } from './setup/installation';
import { reportProblem } from './setup/report';
import { openChatFile } from './viewer/files';

const { executeCommand } = vscode.commands;

const handlers: Record<CommandName, (services: Services, targets: Targets) => unknown> = {
  attach: attachBranch,
  attachChats,
  chooseAgents,
  connectOpik: opik.connect,
  copyMarkdown,
  detach: detachAll,
  detachChats,
  disableAutoSync: opik.disableAutoSync,
  editRedactionPatterns,
  enableAutoSync: opik.enableAutoSync,
  excludeFromOpik: opik.exclude,
  export: exportMarkdown,
  extendAutoSync: opik.extendAutoSync,
  fetch: loadFromPullRequest,
  forget,
  forgetSecrets,
  includeInOpik: opik.allowAgain,
  installCommand,
  link,
  openChat,
  openComment,
  openFile,
  openInCursor: (_, targets) => executeCommand(openComposerCommand, targets.chat.id),
  openInOpik: opik.openInOpik,
  openSettings: ({ context }) => executeCommand('workbench.action.openSettings', `@ext:${context.extension.id}`),
  openWalkthrough: getStarted,
  redactSelection,
  refresh: ({ listings }) => listings.refresh(),
  removeAllData,
  removeFromOpik: opik.removeFromOpik,
  reportProblem,
  restart: ({ session }) => session.turnOn(),
  search,
  setLocalOnly,
  setUpMcp,
  showChats: () => executeCommand(`${viewId}.focus`),
  showLog: ({ log }) => log.show(),
  sync: opik.syncBranch,
  syncChats: opik.syncChats,
  syncHistory: opik.syncHistory,
  toggleAnnotations,
  unlink,
  why,
};

export function registerCommands(services: Services): vscode.Disposable[] {
  return commandNames.map((name) =>
    vscode.commands.registerCommand(commandId(name), (...args: unknown[]) => {
      const targets = new Targets(services, args);
      return withRemedies(services, () => handlers[name](services, targets), titleOf(services, name));
    }),
  );
}

function titleOf({ context }: Services, name: CommandName): string | undefined {
  const manifest = context.extension.packageJSON as { contributes: { commands: { command: string; title: string }[] } };
  return manifest.contributes.commands.find(({ command }) => command === commandId(name))?.title.replace('…', '');
}

/** Takes a row, or a chat's id and a turn's. */
function openChat({ viewer }: Services, targets: Targets): Promise<void> {
  const [chatId, turnId] = targets.texts;
  return viewer.open(chatId ?? targets.chat.id, { turnId });
}

/** Takes a path from a chat, and that chat's checkout. */
function openFile(_: Services, targets: Targets): Promise<void> {
  const [path = '', repo = null] = targets.texts;
  return openChatFile({ path }, repo);
}
