import { posix } from 'node:path';
import * as vscode from 'vscode';
import { originOf } from '../common/agents';
import { commandId } from '../common/commandNames';
import { withoutHome } from '../common/home';
import { asMarkdown, count, dotted, titleOf } from '../common/text';
import type { ChangedFile, Summary, TurnOutline } from '../protocol';
import type { Sidecar } from '../sidecar/sidecar';
import { slashed, withinRepo } from '../viewer/paths';
import { age, groupByAge } from './ages';
import { badgeUri } from './badges';
import { Collapsed, Expanded, GroupNode, Node, type Parent } from './node';
import { linesChanged, linesInWords, menuFlags, rowDescription, sizeInWords, standing } from './wording';

/** The branch that a list of chats is for. */
export interface Place {
  branch: string | null;
}

const longList = 12;

/** A long list is grouped by age, with its newest groups open. */
export function chatNodes(parent: Parent, chats: Summary[], place: Place): Node[] {
  const rows = (under: Parent, some: Summary[]) => some.map((chat) => new ChatNode(under, chat, place));
  const groups = groupByAge(chats, new Date());
  if (chats.length <= longList || groups.size === 1) {
    return rows(parent, chats);
  }
  let above = 0;
  return [...groups].map(([period, members]) => {
    const node = new GroupNode(parent, period, undefined, (group) => rows(group, members));
    node.description = count(members.length, 'chat');
    node.collapsibleState = above < longList ? Expanded : Collapsed;
    above += members.length;
    return node;
  });
}

export class ChatNode extends Node {
  constructor(
    parent: Parent,
    readonly chat: Summary,
    readonly place: Place,
  ) {
    super(parent, chat.id, titleOf(chat), iconOf(chat));
    const now = new Date();
    const spoken = [titleOf(chat), ...sizeInWords(chat, now), ...standing(chat).map(({ text }) => text)];
    this.collapsibleState = Collapsed;
    this.description = rowDescription(chat, now);
    this.accessibilityInformation = { label: spoken.join(', ') };
    this.tooltip = tooltipOf(chat, now);
    this.resourceUri = badgeUri(chat);
    this.contextValue = menuFlags(chat, {
      onBranch: place.branch !== null,
      localOnly: parent.listing?.localOnly ?? false,
    });
    this.command = openAt(chat.id);
  }

  override async children(sidecar: Sidecar): Promise<Node[]> {
    const { turns, files, repo } = await sidecar.request('chats/outline', { id: this.chat.id });
    const prompts = turns.map((turn, index) => new PromptNode(this, this.chat.id, turn, index));
    return [...prompts, ...files.map((file) => new FileNode(this, file, repo))];
  }
}

class PromptNode extends Node {
  constructor(parent: Parent, chatId: string, turn: TurnOutline, index: number) {
    const prompt = turn.prompt || 'No prompt was kept';
    super(parent, `turn ${turn.id}`, prompt, 'comment');
    const when = turn.startedAt === null ? undefined : age(turn.startedAt, new Date());
    this.description = when?.short;
    this.tooltip = `${dotted(`Turn ${index + 1}`, when?.long)}\n${prompt}`;
    this.accessibilityInformation = { label: `Turn ${index + 1}: ${prompt}` };
    this.command = openAt(chatId, turn.id);
  }
}

class FileNode extends Node {
  constructor(parent: Parent, file: ChangedFile, repo: string | null) {
    const path = withinRepo(file.path, repo) ?? withoutHome(slashed(file.path));
    const { base, dir } = posix.parse(path);
    super(parent, `file ${file.path}`, base);
    // Its name gives it the icon of its type.
    this.resourceUri = vscode.Uri.from({ scheme: 'backstory-file', path: `/${base}` });
    this.iconPath = vscode.ThemeIcon.File;
    this.description = dotted(linesChanged(file), dir);
    this.tooltip = dotted(path, linesInWords(file));
    this.accessibilityInformation = { label: `Changed file ${path}, ${linesInWords(file)}` };
    this.command = { title: 'Open File', command: commandId('openFile'), arguments: [file.path, repo] };
  }
}

function openAt(chatId: string, turnId?: string): vscode.Command {
  return { title: 'Open Transcript', command: commandId('openChat'), arguments: [chatId, turnId] };
}

function iconOf(chat: Summary): string {
  if (chat.running) {
    return 'loading~spin';
  }
  if (chat.removed) {
    return 'history';
  }
  return originOf(chat).icon;
}

function tooltipOf(chat: Summary, now: Date): vscode.MarkdownString {
  const links = chat.branches.map(({ name, explanation }) => ({ icon: 'git-branch', text: `${name}: ${explanation}` }));
  const paragraphs = [
    `**${asMarkdown(titleOf(chat))}**`,
    asMarkdown(dotted(...sizeInWords(chat, now))),
    ...[...links, ...standing(chat)].map(({ icon, text }) => `$(${icon}) ${asMarkdown(text)}`),
  ];
  return new vscode.MarkdownString(paragraphs.join('\n\n'), true);
}
