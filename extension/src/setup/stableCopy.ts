import { randomUUID } from 'node:crypto';
import { chmod, copyFile, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { binaryName } from '../host/binary';
import { failure, problemOf } from '../sidecar/errors';
import { ifPresent, replaceFile } from './files';

const stopIt = 'If it is running, turn Backstory off in Cursor’s MCP settings and end any backstory command';

/** A copy of the program at a path that outlives updates, for the extension's own folder is named by version. */
export class StableCopy {
  readonly path: string;
  private readonly folder: string;
  private readonly versionFile: string;

  constructor(
    dataDir: string,
    private readonly platform = process.platform,
  ) {
    this.folder = join(dataDir, 'bin');
    this.path = join(this.folder, binaryName);
    this.versionFile = join(this.folder, 'version');
  }

  async install(source: string, version: string): Promise<void> {
    // Windows lets a running program be renamed, but not replaced. An earlier one may still be running too.
    const aside = `${this.path}.${randomUUID()}.old`;
    try {
      await replaceFile(this.path, async (draft) => {
        await copyFile(source, draft);
        await chmod(draft, 0o755);
        if (this.platform === 'win32') {
          await ifPresent(rename(this.path, aside));
        }
      });
    } catch (error) {
      await rename(aside, this.path).catch(() => undefined);
      throw failure(`${this.path} cannot be written (${problemOf(error).message}). ${stopIt}, then try again.`);
    }
    await writeFile(this.versionFile, version);
    await this.sweep();
  }

  /** Updates a copy that exists. A window that still runs an older extension leaves it alone. */
  async refresh(source: string, version: string): Promise<void> {
    const installed = await ifPresent(readFile(this.versionFile, 'utf8'));
    if (installed !== undefined && version.localeCompare(installed, 'en', { numeric: true }) > 0) {
      await this.install(source, version);
    }
  }

  async remove(): Promise<void> {
    // First, so that a copy that stays is not kept up to date.
    await rm(this.versionFile, { force: true });
    // Cursor needs a moment to stop a server that has left mcp.json.
    await rm(this.folder, { recursive: true, force: true, maxRetries: 5, retryDelay: 200 }).catch((error: unknown) => {
      throw failure(
        `${this.folder} still holds Backstory’s program, but no chats (${problemOf(error).message}). ${stopIt}, then delete that folder.`,
      );
    });
  }

  /** Deletes the copies that were moved aside. One that is still running waits for the next update. */
  private async sweep(): Promise<void> {
    const old = (await readdir(this.folder)).filter((name) => name.endsWith('.old'));
    await Promise.allSettled(old.map((name) => rm(join(this.folder, name))));
  }
}
