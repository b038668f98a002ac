import { lstat, mkdir, readFile, readlink, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { failure } from '../sidecar/errors';
import { ifPresent } from './files';

export interface Machine {
  platform: NodeJS.Platform;
  home: string;
  env: NodeJS.ProcessEnv;
}

/** Makes `backstory` a command: a symbolic link in a folder of the user's own, or on Windows a script. */
export class PathLink {
  readonly path: string;
  private readonly candidates: string[];
  private readonly isWindows: boolean;

  constructor(
    private readonly target: string,
    private readonly machine: Machine,
  ) {
    const { platform, home, env } = machine;
    this.isWindows = platform === 'win32';
    // Windows puts WindowsApps on every user's PATH.
    const usual = this.isWindows
      ? join(env.LOCALAPPDATA ?? join(home, 'AppData', 'Local'), 'Microsoft', 'WindowsApps', 'backstory.cmd')
      : join(home, '.local', 'bin', 'backstory');
    this.candidates = this.isWindows ? [usual] : [usual, join(home, 'bin', 'backstory')];
    this.path = this.candidates.find((path) => this.shellFinds(path)) ?? usual;
  }

  get isOnPath(): boolean {
    return this.shellFinds(this.path);
  }

  async create(): Promise<void> {
    if (await this.isOurs(this.path)) {
      return;
    }
    if (await ifPresent(lstat(this.path))) {
      throw failure(
        `${this.path} already exists, and the extension did not put it there. If you installed the command yourself, there is nothing to do. Otherwise move it away, and try again.`,
        'invalid',
      );
    }
    await mkdir(dirname(this.path), { recursive: true });
    await (this.isWindows ? writeFile(this.path, this.script()) : symlink(this.target, this.path));
  }

  async remove(): Promise<void> {
    for (const path of this.candidates) {
      if (await this.isOurs(path)) {
        await rm(path);
      }
    }
  }

  private shellFinds(path: string): boolean {
    const folders = (this.machine.env.PATH ?? '').split(this.isWindows ? ';' : ':');
    const tidy = (folder: string) => (this.isWindows ? resolve(folder).toLowerCase() : resolve(folder));
    return folders.some((folder) => folder !== '' && tidy(folder) === tidy(dirname(path)));
  }

  private async isOurs(path: string): Promise<boolean> {
    const content = await (this.isWindows ? readFile(path, 'utf8') : readlink(path)).catch(() => undefined);
    return content === (this.isWindows ? this.script() : this.target);
  }

  /** cmd.exe reads scripts in a legacy code page, so the user's name is left to a variable. */
  private script(): string {
    const { home } = this.machine;
    const [prefix, rest] = this.target.startsWith(home)
      ? ['%USERPROFILE%', this.target.slice(home.length)]
      : ['', this.target];
    return `@"${prefix}${rest.replaceAll('%', '%%')}" %*\r\n`;
  }
}
