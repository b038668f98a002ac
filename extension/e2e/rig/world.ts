import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createMessageConnection, type MessageConnection } from 'vscode-jsonrpc/node';

export type Step =
  | { say: string; tokens?: [input: number, output: number] }
  | { think: string }
  | { fail: string }
  | { plan: string }
  | { read: string; output: string }
  | { grep: string; output: string }
  | { shell: string; output: string; exitCode?: number }
  | { edit: string; before: string; after: string }
  | { task: string; subagent: string };

export interface Turn {
  /** Without a prompt, the steps are added to the last turn. */
  prompt?: string;
  /** Paths of files that were sent along with the prompt. */
  attached?: string[];
  steps: Step[];
}

export interface Trace {
  id: string;
  threadId: string;
  prompt: string;
  toolSpans: number;
}

/**
 * All that surrounds the editor: a home folder, git, the agents' stores, and stand-ins for GitHub and Opik on loopback.
 * Its clock starts some hours ago, and moves a few minutes with each turn and git command until `reachPresent`.
 */
export class World {
  /** What the editor should run with: the home folder, and the stand-ins' addresses and keys. */
  env: NodeJS.ProcessEnv = {};
  private readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'backstory-')));
  readonly home = join(this.root, 'home');
  private readonly closers: (() => Promise<unknown>)[] = [];
  private readonly rpc: MessageConnection;

  private constructor() {
    const program = spawn('go', ['run', './sidecar/internal/dev/e2eworld', this.home], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    const ended = once(program, 'exit');
    this.rpc = createMessageConnection(program.stdout, program.stdin);
    this.rpc.onClose(() => this.rpc.dispose());
    this.rpc.listen();
    this.onClose(() => {
      program.stdin.end();
      return ended;
    });
  }

  static async start(): Promise<World> {
    const world = new World();
    world.env = { PATH: process.env.PATH, ...(await world.call<NodeJS.ProcessEnv>('env')) };
    return world;
  }

  call<T>(method: string, params: object = {}): Promise<T> {
    return this.rpc.sendRequest(method, params);
  }

  /** From now on, turns and commits carry the real time. */
  reachPresent(): Promise<void> {
    return this.call('reachPresent');
  }

  /** A time, in milliseconds, later than all that has happened in the world. Its clock may be seconds ahead. */
  now(): Promise<number> {
    return this.call('now');
  }

  /** Makes a repository on an unborn main. Its origin is on the GitHub stand-in. */
  async repo(name: string, { isPublic = false } = {}): Promise<Repo> {
    return new Repo(this, await this.call('repo', { name, isPublic }));
  }

  /** Starts a chat in a folder. `record` holds further fields, as Cursor names them. */
  async chat(title: string, folder: string, record: object = {}): Promise<Chat> {
    return new Chat(this, await this.call('chat', { title, folder, record }));
  }

  /** Adds a turn to the Claude Code chat of that title, or starts it. In the turn, the agent writes a new file. */
  claudeTurn(title: string, repo: Repo, prompt: string, file: { name: string; text: string }): Promise<void> {
    repo.write(file.name, file.text);
    return this.call('claudeTurn', { title, folder: repo.root, prompt, name: file.name, text: file.text });
  }

  /** The text of every comment that the GitHub stand-in holds, oldest first. */
  comments(): Promise<string[]> {
    return this.call('comments');
  }

  /** A request that reaches a silent GitHub is never answered. */
  silenceGitHub(silent: boolean): Promise<void> {
    return this.call('silenceGitHub', { silent });
  }

  /** Edits the comments as their author would in a browser. */
  appendToComments(text: string): Promise<void> {
    return this.call('appendToComments', { text });
  }

  /** Every trace that the Opik stand-in holds. */
  traces(): Promise<Trace[]> {
    return this.call('traces');
  }

  /** Opik answers the next write by asking for a long wait. */
  throttleOpik(): Promise<void> {
    return this.call('throttleOpik');
  }

  setOpikDown(isDown: boolean): Promise<void> {
    return this.call('setOpikDown', { isDown });
  }

  /** Starts an empty, self-hosted Opik, and resolves with its address. */
  anotherOpik(): Promise<string> {
    return this.call('anotherOpik');
  }

  scratchFolder(name: string): string {
    return mkdtempSync(join(this.root, `${name}-`));
  }

  onClose(closer: () => Promise<unknown>): void {
    this.closers.unshift(closer);
  }

  async close(): Promise<void> {
    for (const closer of this.closers.splice(0)) {
      await closer();
    }
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

export class Repo {
  constructor(
    private readonly world: World,
    readonly root: string,
  ) {}

  path(name: string): string {
    return join(this.root, name);
  }

  write(name: string, text: string): void {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
  }

  git(...args: string[]): Promise<string> {
    return this.world.call('git', { folder: this.root, args });
  }

  async commit(message: string): Promise<void> {
    await this.git('add', '--all');
    await this.git('commit', '--message', message);
  }

  /** Opens a pull request from a branch into main, and resolves with its number. */
  openPullRequest(branch: string): Promise<number> {
    return this.world.call('openPullRequest', { folder: this.root, branch });
  }
}

export class Chat {
  constructor(
    private readonly world: World,
    readonly id: string,
  ) {}

  /** Writes turns in one commit, and resolves with the ids of all of the chat's turns. */
  add(...turns: Turn[]): Promise<string[]> {
    return this.world.call('add', { chat: this.id, turns });
  }

  turn(prompt: string, ...steps: Step[]): Promise<string[]> {
    return this.add({ prompt, steps });
  }

  /** Replaces the text of the last message, as Cursor does while a reply streams in. */
  stream(text: string): Promise<void> {
    return this.world.call('stream', { chat: this.id, text });
  }

  /** Keeps only the first turns. */
  rewind(keep: number): Promise<void> {
    return this.world.call('rewind', { chat: this.id, keep });
  }

  async subagent(title: string): Promise<Chat> {
    return new Chat(this.world, await this.world.call('chat', { title, parent: this.id }));
  }
}
