import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { endGroup, requiredPath } from './process';
import { installStandIn } from './standIn';

const quietSettings = {
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'files.autoSave': 'off',
  'git.openRepositoryInParentFolders': 'never',
  'remote.autoForwardPorts': false,
  'telemetry.telemetryLevel': 'off',
  // Checking the samples' types would take a core, and underline them.
  'typescript.tsserver.useSyntaxServer': 'always',
  'typescript.validate.enable': false,
  // The screenshots change the theme by way of the browser's colour scheme.
  'window.autoDetectColorScheme': true,
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
};

/** A real editor with the packaged extension installed, and nothing else of the user's. */
export class CodeServer {
  private readonly prefix = requiredPath('BACKSTORY_CODE_SERVER', 'the conda prefix that holds code-server');
  private readonly vsix = requiredPath('BACKSTORY_VSIX', 'the package to test');
  private settings: Record<string, unknown> = quietSettings;
  private server?: ChildProcess;

  constructor(
    private readonly folder: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** The id of the server's process group, to which the sidecar belongs too. */
  get group(): number | undefined {
    return this.server?.pid;
  }

  /** Adds to the user's settings, which the editor reads when its page next loads. */
  configure(settings: Record<string, unknown>): void {
    this.settings = { ...this.settings, ...settings };
    mkdirSync(join(this.folder, 'data/User'), { recursive: true });
    writeFileSync(join(this.folder, 'data/User/settings.json'), JSON.stringify(this.settings));
  }

  /** Runs the installed extension's `backstory` in a folder, as another process of the same user. */
  async backstory(cwd: string, ...args: string[]): Promise<string> {
    const extensions = join(this.folder, 'extensions');
    const installed = readdirSync(extensions).find((name) => name.includes('backstory')) ?? '';
    return (await promisify(execFile)(join(extensions, installed, 'bin/backstory'), args, { cwd, env: this.env }))
      .stdout;
  }

  /** Installs the package, and the stand-in for GitHub Pull Requests if asked. */
  async install({ withPullRequests = false } = {}): Promise<void> {
    if (withPullRequests) {
      installStandIn(join(this.folder, 'extensions'));
    }
    const { node, common, env } = this.launcher;
    await promisify(execFile)(node, [...common, '--install-extension', this.vsix], { env });
  }

  /** Not the bin/code-server wrapper, which splits arguments at spaces and takes whichever node is on the PATH. */
  private get launcher(): { node: string; common: string[]; env: NodeJS.ProcessEnv } {
    const entry = join(this.prefix, 'share/code-server/out/node/entry.js');
    const folders = ['--user-data-dir', join(this.folder, 'data'), '--extensions-dir', join(this.folder, 'extensions')];
    const env = { ...this.env, EXTENSIONS_GALLERY: '{}' };
    return { node: join(this.prefix, 'bin/node'), common: [entry, ...folders], env };
  }

  /** Resolves with the server's address. */
  async start(): Promise<string> {
    const { node, common, env } = this.launcher;
    const offline = ['--disable-telemetry', '--disable-update-check', '--disable-proxy', '--disable-workspace-trust'];
    const server = spawn(node, [...common, '--auth', 'none', '--bind-addr', '127.0.0.1:0', ...offline], {
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    this.server = server;
    // Being detached, it would outlive a run that is interrupted.
    process.once('exit', () => void endGroup(server));
    return new Promise((resolve, reject) => {
      server.on('exit', () => reject(new Error('code-server ended before it listened.')));
      createInterface({ input: server.stdout }).on('line', (line) => {
        const address = /listening on (http:\/\/\S+)/.exec(line)?.[1];
        if (address) {
          resolve(address);
        }
      });
    });
  }

  async stop(): Promise<void> {
    if (this.server) {
      await endGroup(this.server);
    }
  }
}
