import * as vscode from 'vscode';
import { Owner } from '../common/lifecycle';
import type { Log } from '../common/log';
import type { Problem } from '../protocol';
import { problemOf } from '../sidecar/errors';
import { Sidecar } from '../sidecar/sidecar';
import { bundledBinary } from './binary';
import { cursorDir, remoteSideProblem } from './cursor';
import { readDirectory, readFile, windowFolders } from './files';
import { affectsSidecar, cursorDirSetting, sidecarSettings } from './settings';
import { secretsFor } from './signIn';
import { Vault } from './vault';

const turnedOffKey = 'turnedOff';

/** This window's sidecar, kept in step with the window's folders, settings and secrets. */
export class Session extends Owner {
  readonly sidecar: Sidecar;
  readonly vault: Vault;
  private readonly configured = new vscode.EventEmitter<void>();
  /** Fires when the sidecar has taken in a change of settings, tokens or keys. */
  readonly onDidConfigure = this.configured.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: Log,
  ) {
    super();
    this.vault = new Vault(context.secrets);
    this.sidecar = new Sidecar({
      program: async () => ({ path: await bundledBinary(context.extensionPath), args: ['serve'] }),
      initializeParams: () => ({
        folders: windowFolders(),
        cursorDir: cursorDir(context),
        settings: sidecarSettings(),
      }),
      handlers: {
        'editor/secret': (scope) => secretsFor(this.vault, scope),
        'editor/readFile': readFile,
        'editor/readDirectory': readDirectory,
      },
      log,
    });
    this.own(
      this.sidecar,
      this.configured,
      vscode.workspace.onDidChangeWorkspaceFolders(() =>
        this.tell(() => this.sidecar.request('folders/set', { folders: windowFolders() })),
      ),
      vscode.workspace.onDidChangeConfiguration((change) => this.followSettings(change)),
      vscode.authentication.onDidChangeSessions(() => this.tell(() => this.configure())),
      context.secrets.onDidChange(() => this.tell(() => this.configure())),
    );
  }

  /** After Remove All Data, Backstory stays off until asked: starting would copy the chats again. */
  get turnedOff(): boolean {
    return this.context.globalState.get(turnedOffKey, false);
  }

  get remoteSide(): Problem | undefined {
    return remoteSideProblem(this.context);
  }

  async turnOn(): Promise<void> {
    await this.context.globalState.update(turnedOffKey, undefined);
    await this.sidecar.start();
  }

  async turnOff(): Promise<void> {
    await this.context.globalState.update(turnedOffKey, true);
    await this.sidecar.stop();
  }

  /** Resolves when the sidecar has the present settings, and will ask for secrets afresh. */
  async configure(): Promise<void> {
    await this.sidecar.request('settings/set', sidecarSettings());
    this.configured.fire();
  }

  private followSettings(change: vscode.ConfigurationChangeEvent): void {
    if (change.affectsConfiguration(cursorDirSetting) && !this.turnedOff) {
      void this.sidecar.start();
    } else if (affectsSidecar(change)) {
      this.tell(() => this.configure());
    }
  }

  /** A stopped sidecar is told everything when it starts. */
  private tell(send: () => Promise<unknown>): void {
    if (this.sidecar.state.kind !== 'stopped') {
      send().catch((error: unknown) => this.log.warn(problemOf(error).message));
    }
  }
}
