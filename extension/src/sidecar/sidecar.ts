import { Emitter, type CancellationToken } from 'vscode-jsonrpc/node';
import {
  HeartbeatSeconds,
  type InitializeParams,
  type InitializeResult,
  type Problem,
  type Progress,
} from '../protocol';
import {
  Connection,
  Interrupted,
  type EditorHandlers,
  type Params,
  type Program,
  type Result,
  type SidecarMethod,
} from './connection';
import { Cancelled, ProblemError, problemOf } from './errors';
import { Watchdog } from './watchdog';

type Running = { kind: 'running' } & InitializeResult;

/** A stalled sidecar has gone silent. It either speaks again, or is killed and restarted. */
export type SidecarState =
  { kind: 'starting' } | Running | { kind: 'stalled'; was: Running } | { kind: 'stopped'; problem: Problem };

export interface SidecarOptions {
  /** Finds the program, or fails with the reason why it cannot run. */
  program(): Promise<Program>;
  initializeParams(): InitializeParams;
  handlers: EditorHandlers;
  log: Record<'info' | 'warn' | 'error', (message: string) => void>;
  /** The wait before the first restart. It doubles with each further crash. */
  backOffMs?: number;
  /** How long the watchdog's second is. */
  secondMs?: number;
}

const maxCrashes = 5;
const crashMemoryMs = 3 * 60_000;
/** Seconds of silence. The heartbeat goes on through any amount of work. */
const silence = { stalls: 2 * HeartbeatSeconds + 1, kills: 10, killsAtStart: 60 };
const notRunning: Problem = {
  kind: 'other',
  message: 'Backstory is not running. Run “Backstory: Restart” to start it.',
};

/** The client of `backstory serve`. It restarts a process that crashes or hangs, until it has done so too often. */
export class Sidecar {
  private readonly chatsChanged = new Emitter<void>();
  private readonly stateChanged = new Emitter<SidecarState>();
  private readonly progressed = new Emitter<Progress>();
  /** Fires when any answer about chats may have changed, which includes a restart. */
  readonly onDidChangeChats = this.chatsChanged.event;
  readonly onDidChangeState = this.stateChanged.event;
  readonly onDidProgress = this.progressed.event;

  private current: SidecarState = { kind: 'stopped', problem: notRunning };
  private connection?: Connection;
  private crashTimes: number[] = [];
  private hangTimes: number[] = [];
  private restartTimer?: NodeJS.Timeout;
  /** Rises with every start and stop, so that a launch that was overtaken gives way. */
  private generation = 0;

  constructor(private readonly options: SidecarOptions) {}

  get state(): SidecarState {
    return this.current;
  }

  /** Waits for a sidecar that is starting or stalled, and fails for one that is stopped. */
  async started(): Promise<InitializeResult> {
    while (this.current.kind === 'starting' || this.current.kind === 'stalled') {
      await this.nextState();
    }
    if (this.current.kind === 'stopped') {
      throw new ProblemError(this.current.problem);
    }
    return this.current;
  }

  /** Fails with a ProblemError, or with Cancelled. */
  async request<M extends SidecarMethod>(method: M, params: Params<M>, token?: CancellationToken): Promise<Result<M>> {
    await this.started();
    if (token?.isCancellationRequested) {
      throw new Cancelled();
    }
    if (!this.connection) {
      throw new Interrupted();
    }
    try {
      return await this.connection.request(method, params, token);
    } catch (error) {
      if (problemOf(error).kind === 'newerIndex') {
        await this.stop(problemOf(error));
      }
      throw error;
    }
  }

  /** Starts the sidecar, in place of any that is running, and forgives earlier crashes. */
  async start(): Promise<void> {
    this.crashTimes = [];
    this.hangTimes = [];
    const closed = this.leave({ kind: 'starting' });
    await this.launch(this.generation, closed);
  }

  /** Ends the process. Requests then fail with the problem. */
  stop(problem: Problem = notRunning): Promise<void> {
    return this.leave({ kind: 'stopped', problem });
  }

  dispose(): void {
    this.chatsChanged.dispose();
    this.progressed.dispose();
    void this.stop();
  }

  private async leave(state: SidecarState): Promise<void> {
    const connection = this.connection;
    this.connection = undefined;
    this.generation++;
    clearTimeout(this.restartTimer);
    this.setState(state);
    await connection?.close();
  }

  private async launch(generation: number, after?: Promise<void>): Promise<void> {
    try {
      const [program] = await Promise.all([this.options.program(), after]);
      if (generation !== this.generation) {
        return;
      }
      const params = { ...this.options.initializeParams(), heartbeat: true };
      const result = await this.connect(program, generation).request('initialize', params);
      if (generation === this.generation) {
        this.options.log.info(`Started the sidecar, version ${result.version}.`);
        this.run({ kind: 'running', ...result });
      }
    } catch (error) {
      // A refusal would only be repeated. A process that died is counted as a crash when it ends.
      if (generation === this.generation && !(error instanceof Interrupted)) {
        this.options.log.error(`The sidecar did not start: ${problemOf(error).message}`);
        await this.stop(problemOf(error));
      }
    }
  }

  private connect(program: Program, generation: number): Connection {
    const { handlers, log } = this.options;
    const connection = new Connection(program, handlers, (line) =>
      log[line.includes(' level=INFO ') ? 'info' : 'warn'](line),
    );
    connection.onNotification('chats/changed', () => void this.chatsChanged.fire());
    connection.onNotification('work/progress', (progress) => void this.progressed.fire(progress));
    void connection.ended.then((reason) => {
      if (generation === this.generation) {
        this.recover(reason);
      }
    });
    this.connection = connection;
    this.watch(connection);
    return connection;
  }

  private run(state: Running): void {
    this.setState(state);
    this.chatsChanged.fire();
  }

  private watch(connection: Connection): void {
    const watchdog = new Watchdog(
      {
        silentFor: (seconds) => connection === this.connection && this.bearSilence(connection, seconds),
        heard: () => connection === this.connection && this.current.kind === 'stalled' && this.run(this.current.was),
      },
      this.options.secondMs,
    );
    connection.onOutput(() => watchdog.hear());
    void connection.ended.then(() => watchdog.dispose());
  }

  private bearSilence(connection: Connection, seconds: number): void {
    // Each hang doubles the patience, in case the machine is only very slow.
    const patience =
      this.current.kind === 'starting' ? silence.killsAtStart : silence.kills * 2 ** recent(this.hangTimes).length;
    if (seconds >= patience) {
      this.hangTimes = [...recent(this.hangTimes), Date.now()];
      connection.kill(`no answer for ${seconds} seconds`);
    } else if (seconds >= silence.stalls && this.current.kind === 'running') {
      this.options.log.warn('The sidecar is not answering.');
      this.setState({ kind: 'stalled', was: this.current });
    }
  }

  private recover(reason: string): void {
    this.crashTimes = [...recent(this.crashTimes), Date.now()];
    this.options.log.error(`The sidecar stopped (${reason}).`);
    if (this.crashTimes.length >= maxCrashes) {
      const message = `Backstory’s background process stopped ${maxCrashes} times in a row (${reason}). Look at the log, then restart it.`;
      void this.stop({ kind: 'other', message });
      return;
    }
    void this.leave({ kind: 'starting' });
    const delay = (this.options.backOffMs ?? 250) * 2 ** (this.crashTimes.length - 1);
    this.restartTimer = setTimeout(() => void this.launch(this.generation), delay);
  }

  private setState(state: SidecarState): void {
    this.current = state;
    this.stateChanged.fire(state);
  }

  private nextState(): Promise<void> {
    return new Promise((resolve) => {
      const subscription = this.onDidChangeState(() => {
        subscription.dispose();
        resolve();
      });
    });
  }
}

function recent(times: number[]): number[] {
  return times.filter((time) => Date.now() - time < crashMemoryMs);
}
