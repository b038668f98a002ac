import * as vscode from 'vscode';
import type { Sidecar } from '../sidecar/sidecar';
import type { Listing } from './listings';

export const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** A row of the tree. Its id is its path, so that the editor keeps it open and selected across refreshes. */
export abstract class Node extends vscode.TreeItem {
  override readonly id: string;
  /** The repository that the row belongs to. */
  readonly listing?: Listing;

  constructor(parent: Parent, key: string, label: string, icon?: string) {
    super(label);
    this.id = `${parent.id}/${encodeURIComponent(key)}`;
    this.listing = parent.listing;
    // Without this, a screen reader says the tooltip in place of the label.
    this.accessibilityInformation = { label };
    this.iconPath = icon === undefined ? undefined : new vscode.ThemeIcon(icon);
  }

  children?(sidecar: Sidecar): Node[] | Promise<Node[]>;
}

/** Differs between two rows that the editor would show differently, or on which a click does something else. */
export function lookOf(node: Node): string {
  const { label, description, tooltip, iconPath, contextValue, collapsibleState, accessibilityInformation } = node;
  return JSON.stringify([
    [label, description, iconPath, contextValue, collapsibleState, accessibilityInformation],
    typeof tooltip === 'object' ? tooltip.value : tooltip,
    node.resourceUri?.toString(),
    node.command?.command,
    node.command?.arguments?.filter((argument) => !(argument instanceof Node)),
  ]);
}

export interface Parent {
  id: string;
  listing?: Listing;
}

/** Says why there is nothing here, or offers the next step. */
export class NoteNode extends Node {
  constructor(parent: Parent, label: string, icon: string, command?: string, ...args: unknown[]) {
    super(parent, label, label, icon);
    this.command = command === undefined ? undefined : { title: label, command, arguments: args };
  }
}

/** Holds rows that are made when it is opened. */
export class GroupNode extends Node {
  constructor(
    parent: Parent,
    label: string,
    icon: string | undefined,
    private readonly load: (group: GroupNode, sidecar: Sidecar) => Node[] | Promise<Node[]>,
  ) {
    super(parent, label, label, icon);
    this.collapsibleState = Collapsed;
  }

  override children(sidecar: Sidecar): Node[] | Promise<Node[]> {
    return this.load(this, sidecar);
  }
}
