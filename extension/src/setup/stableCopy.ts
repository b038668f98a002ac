import { chmod, copyFile, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { binaryName } from '../host/binary';
import { ifPresent, replaceFile } from './files';

/** A copy of the program at a path that outlives updates, for the extension's own folder is named by version. */
export class StableCopy {
  readonly path: string;
  private readonly folder: string;
  private readonly versionFile: string;

  constructor(dataDir: string) {
    this.folder = join(dataDir, 'bin');
    this.path = join(this.folder, binaryName);
    this.versionFile = join(this.folder, 'version');
  }

  async install(source: string, version: string): Promise<void> {
    await replaceFile(this.path, async (draft) => {
      await copyFile(source, draft);
      await chmod(draft, 0o755);
      if (process.platform === 'win32') {
        await this.moveAside();
      }
    });
    await writeFile(this.versionFile, version);
  }

  /** Updates a copy that exists. A window that still runs an older extension leaves it alone. */
  async refresh(source: string, version: string): Promise<void> {
    const installed = await ifPresent(readFile(this.versionFile, 'utf8'));
    if (installed !== undefined && version.localeCompare(installed, 'en', { numeric: true }) > 0) {
      await this.install(source, version);
    }
  }

  async remove(): Promise<void> {
    await rm(this.folder, { recursive: true, force: true });
  }

  /** Windows lets a running program be renamed, but not replaced. */
  private async moveAside(): Promise<void> {
    await ifPresent(rename(this.path, `${this.path}.old`));
  }
}
