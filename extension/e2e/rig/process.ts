import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';

/** How long any one step may take. An editor is slow on a busy machine. */
export const patienceMs = 60_000;

/** For one try of a gesture that is tried again. */
export const briefly = { timeout: 5000 };

/** Retries a check until it stops throwing, and fails with its last error when patience runs out. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await setTimeout(100);
    }
  }
}

/** The absolute path in an environment variable. */
export function requiredPath(variable: string, what: string): string {
  const path = process.env[variable];
  if (!path || !existsSync(path)) {
    throw new Error(`Set ${variable} to ${what}, or run \`make e2e\`.`);
  }
  return resolve(path);
}

export function findChromium(): string {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
  if (!found) {
    throw new Error('Install Chromium, and put it on the PATH.');
  }
  return found;
}

/** Ends a process that was started detached, with all that it started. */
export async function endGroup(leader: ChildProcess): Promise<void> {
  if (leader.pid !== undefined && leader.exitCode === null && leader.signalCode === null) {
    const ended = once(leader, 'exit');
    process.kill(-leader.pid, 'SIGKILL');
    await ended;
  }
}
