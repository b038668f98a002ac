import * as vscode from 'vscode';
import { coalesce } from '../common/coalesce';
import { Owner } from '../common/lifecycle';
import type { Problem } from '../protocol';
import { problemOf } from '../sidecar/errors';
import type { Sidecar } from '../sidecar/sidecar';
import { MarkedText } from './markedText';
import { Source } from './source';

/** What is known of who wrote a document. */
export interface Authorship {
  source: Source;
  /** From the checkout's root. */
  path: string;
  marked: MarkedText;
  warnings: string[];
  outdated: boolean;
}

interface Entry {
  source: Source;
  authorship?: Authorship;
  problem?: Problem;
  stale: boolean;
}

const typingPauseMs = 300;
/** A running chat changes several times a second. */
const chatsPauseMs = 1000;

/** Keeps up with who wrote the documents in view. While it is off, it asks nothing. */
export class Tracker extends Owner {
  private readonly changed = new vscode.EventEmitter<vscode.TextDocument>();
  readonly onDidChange = this.changed.event;
  /** Resolves when every document in view has been asked about. */
  readonly catchUp = coalesce(() => this.loadStale());
  private readonly entries = new Map<vscode.TextDocument, Entry>();
  private readonly closing = new vscode.CancellationTokenSource();
  private timer?: NodeJS.Timeout;
  private isOn = false;

  constructor(private readonly sidecar: Sidecar) {
    super();
    this.own(
      this.changed,
      new vscode.Disposable(() => {
        clearTimeout(this.timer);
        this.closing.cancel();
      }),
      vscode.window.onDidChangeVisibleTextEditors(() => void this.catchUp()),
      vscode.workspace.onDidChangeTextDocument((change) => this.follow(change)),
      // A change of language is announced as a close too.
      vscode.workspace.onDidCloseTextDocument((document) => document.isClosed && this.entries.delete(document)),
      sidecar.onDidChangeChats(() => {
        this.entries.forEach((entry) => (entry.stale = true));
        this.catchUpIn(chatsPauseMs);
      }),
      sidecar.onDidChangeState(({ kind }) => kind === 'stopped' && this.forgetAll()),
    );
  }

  turn(on: boolean): void {
    this.isOn = on;
    if (on) {
      void this.catchUp();
    } else {
      this.forgetAll();
    }
  }

  authorshipOf(document: vscode.TextDocument): Authorship | undefined {
    return this.entries.get(document)?.authorship;
  }

  /** Why a document has no authorship. */
  problemOf(document: vscode.TextDocument): Problem | undefined {
    return this.entries.get(document)?.problem;
  }

  private forgetAll(): void {
    const documents = [...this.entries.keys()];
    this.entries.clear();
    documents.forEach((document) => this.changed.fire(document));
  }

  private follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const entry = this.entries.get(document);
    if (!entry || contentChanges.length === 0) {
      return;
    }
    entry.stale = true;
    if (contentChanges.map((change) => entry.authorship?.marked.apply(change)).includes(true)) {
      this.changed.fire(document);
    }
    clearTimeout(this.timer);
    this.timer = undefined;
    this.catchUpIn(typingPauseMs);
  }

  private catchUpIn(ms: number): void {
    if (this.isOn) {
      this.timer ??= setTimeout(() => {
        this.timer = undefined;
        void this.catchUp();
      }, ms);
    }
  }

  private async loadStale(): Promise<void> {
    for (const { document } of vscode.window.visibleTextEditors) {
      const source = Source.of(document);
      if (this.isOn && source && this.entries.get(document)?.stale !== false) {
        await this.load(source);
      }
    }
  }

  private async load(source: Source): Promise<void> {
    const { document } = source;
    const { version } = document;
    const entry = { ...this.entries.get(document), source, stale: false };
    this.entries.set(document, entry);
    const answer = await source.blame(this.sidecar, this.closing.token).catch(problemOf);
    // Typing has asked again, and the answer's lines are no longer these.
    if (document.version !== version || this.entries.get(document) !== entry) {
      return;
    }
    if ('ranges' in answer) {
      const marked = new MarkedText(document.getText(), answer.ranges);
      const { path, warnings = [], outdated = false } = answer;
      entry.authorship = { source, path, marked, warnings, outdated };
      entry.problem = undefined;
    } else {
      entry.authorship = undefined;
      entry.problem = answer;
    }
    this.changed.fire(document);
  }
}
