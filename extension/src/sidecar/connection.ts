import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import * as rpc from 'vscode-jsonrpc/node';
import { startProgram } from '../host/program';
import type { Notifications, Problem, Requests } from '../protocol';
import { Cancelled, failure, ProblemError } from './errors';

export type Params<M extends keyof Requests> = Requests[M]['params'];
export type Result<M extends keyof Requests> = Requests[M]['result'];
type EditorMethod = Extract<keyof Requests, `editor/${string}`>;
export type SidecarMethod = Exclude<keyof Requests, EditorMethod>;

/** The editor's answers to the sidecar's requests. */
export type EditorHandlers = { [M in EditorMethod]: (params: Params<M>) => Promise<Result<M>> };

export interface Program {
  path: string;
  args: string[];
}

const exitPatienceMs = 3000;

/** One sidecar process, and the JSON-RPC connection on its stdio. */
export class Connection {
  /** Resolves, with the reason in words, when the process has ended or failed to start. */
  readonly ended: Promise<string>;
  private readonly process: ChildProcessWithoutNullStreams;
  private readonly rpc: rpc.MessageConnection;
  private end?: (reason: string) => void;

  constructor(program: Program, handlers: EditorHandlers, onLogLine: (line: string) => void) {
    this.process = startProgram(program.path, program.args);
    createInterface({ input: this.process.stderr }).on('line', onLogLine);
    this.rpc = rpc.createMessageConnection(this.process.stdout, this.process.stdin);
    for (const [method, handler] of Object.entries<rpc.GenericRequestHandler<unknown, unknown>>(handlers)) {
      this.rpc.onRequest(method, handler);
    }
    this.ended = new Promise<string>((resolve) => {
      this.end = resolve;
      this.process.on('error', (error) => resolve(error.message));
      this.process.on('exit', (status, signal) => resolve(signal ?? `exit status ${String(status)}`));
    }).finally(() => this.rpc.dispose()); // Rejects the pending requests, which would otherwise hang.
    this.rpc.listen();
  }

  async request<M extends SidecarMethod>(
    method: M,
    params: Params<M>,
    token?: rpc.CancellationToken,
  ): Promise<Result<M>> {
    try {
      const type = new rpc.RequestType<object, Result<M>, unknown>(method);
      return await this.rpc.sendRequest(type, params, token);
    } catch (error) {
      throw token?.isCancellationRequested ? new Cancelled() : translate(error);
    }
  }

  onNotification<N extends keyof Notifications>(method: N, handler: (params: Notifications[N]) => void): void {
    this.rpc.onNotification(method, handler);
  }

  /** Part of a long message counts too. */
  onOutput(listener: () => void): void {
    this.process.stdout.on('data', listener);
  }

  /** Does not wait for the exit, which a process that is stuck in the kernel may never make. */
  kill(reason: string): void {
    this.process.kill('SIGKILL');
    this.end?.(reason);
  }

  /** Closes stdin, at which the sidecar exits, and kills one that does not. */
  async close(): Promise<void> {
    this.process.stdin.end();
    const timer = setTimeout(() => this.kill('it did not exit'), exitPatienceMs);
    await this.ended;
    clearTimeout(timer);
  }
}

/** The process went away before it answered. */
export class Interrupted extends ProblemError {
  constructor() {
    super({ kind: 'other', message: 'Backstory’s background process stopped before it answered. Try again.' });
  }

  /** It may have done the work and died before it could say so, so this claims no more than is known. */
  static during(action: string): Problem {
    const message = `${action} was not done, as far as Backstory can tell: its background process stopped before it answered.`;
    return { kind: 'other', message };
  }
}

function translate(error: unknown): ProblemError {
  if (!(error instanceof rpc.ResponseError) || isTransportCode(error.code)) {
    return new Interrupted();
  }
  const data: unknown = error.data;
  return isProblem(data) ? new ProblemError(data) : failure(error.message);
}

function isTransportCode(code: number): boolean {
  return code === rpc.ErrorCodes.PendingResponseRejected || code === rpc.ErrorCodes.MessageWriteError;
}

function isProblem(data: unknown): data is Problem {
  return typeof data === 'object' && data !== null && 'kind' in data && 'message' in data;
}
