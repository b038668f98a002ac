import type { AttachParams, AttachPreview, AttachResult, Problem } from '../protocol';

/** What the user may change in a preview. */
export type Change = Pick<AttachParams, 'ids' | 'choices' | 'mode' | 'opikLinks' | 'pullRequest' | 'repo'>;

export interface DraftState {
  /** The last preview. It stays in view while the next is made, and after a failure. */
  preview?: AttachPreview;
  /** The last preview lacks a change: the next is on its way, or has failed. */
  outdated: boolean;
  /** Why the preview was made again, when the user did not ask for that. */
  renewal?: string;
  busy?: 'previewing' | 'posting';
  /** Why the preview could not be made, or cannot be posted, or why posting failed. */
  problem?: Problem;
  /** The preview shows every change, and has somewhere to go. */
  canPost: boolean;
  posted?: AttachResult;
}

export interface ToPage extends DraftState {
  /** The titles of the buttons that deal with the problem. */
  remedies: string[];
}

export type FromPage =
  | { kind: 'ready' | 'refresh' | 'close' | 'copy' }
  | { kind: 'change'; change: Change }
  | { kind: 'post'; previewId: string }
  | { kind: 'redact'; text: string }
  | { kind: 'remedy'; title: string }
  | { kind: 'openChat'; chatId: string };
