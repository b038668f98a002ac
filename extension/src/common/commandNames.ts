/** The commands of package.json, less their `backstory.` prefix. */
export const commandNames = [
  'attach',
  'attachChats',
  'chooseAgents',
  'connectOpik',
  'copyMarkdown',
  'detach',
  'detachChats',
  'disableAutoSync',
  'editRedactionPatterns',
  'enableAutoSync',
  'excludeFromOpik',
  'export',
  'extendAutoSync',
  'fetch',
  'forget',
  'forgetSecrets',
  'includeInOpik',
  'installCommand',
  'link',
  'openChat',
  'openComment',
  'openFile',
  'openInCursor',
  'openInOpik',
  'openSettings',
  'openWalkthrough',
  'redactSelection',
  'refresh',
  'removeAllData',
  'removeFromOpik',
  'reportProblem',
  'restart',
  'search',
  'setLocalOnly',
  'setUpMcp',
  'showChats',
  'showLog',
  'sync',
  'syncChats',
  'syncHistory',
  'toggleAnnotations',
  'unlink',
  'why',
] as const;

export type CommandName = (typeof commandNames)[number];

export const viewId = 'backstory.chats';

export function commandId(name: CommandName): string {
  return `backstory.${name}`;
}
