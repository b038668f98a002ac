import type { Problem, Requests } from '../protocol';

/** All that the page may ask of the sidecar. */
export const pageMethods = ['chats/outline', 'chats/turns', 'chats/findEdit', 'chats/markWords'] as const;
export type PageMethod = (typeof pageMethods)[number];

/** A file as a chat names it. Lines count from 1. */
export interface FileReference {
  path: string;
  line?: number;
  endLine?: number;
}

/** What to bring into view when a chat opens. */
export interface Sight {
  turnId?: string;
  /** A search query, as the user typed it. */
  find?: string;
  /**
   * A file, from the checkout's root and with slashes, and the text of a line that the turn wrote in it.
   * A few lines above and below it, in the file's order, tell it from others that read the same.
   */
  edit?: { path: string; line: string; above?: string[]; below?: string[] };
  /** Leaves the active editor in view. */
  beside?: boolean;
}

export interface PageRequest {
  kind: 'request';
  id: number;
  method: PageMethod;
  params: Requests[PageMethod]['params'];
}

export type FromPage = { kind: 'ready' } | PageRequest | { kind: 'openFile'; file: FileReference };

export type ToPage =
  | { kind: 'show'; chatId: string; sight: Sight }
  | { kind: 'changed' }
  | { kind: 'result'; id: number; result: unknown }
  | { kind: 'problem'; id: number; problem: Problem };

/** What the editor keeps of a page, to bring it back after a reload. */
export interface PageState {
  chatId: string;
  turnId?: string;
}
