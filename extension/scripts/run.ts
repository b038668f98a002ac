import { spawnSync, type StdioOptions } from 'node:child_process';

/** Runs a program, and shows its output. */
export function run(program: string, args: string[], env: NodeJS.ProcessEnv = {}): void {
  spawn(program, args, env, 'inherit');
}

/** Runs a program, and returns its output. */
export function outputOf(program: string, args: string[], env: NodeJS.ProcessEnv = {}): string {
  return spawn(program, args, env, ['ignore', 'pipe', 'inherit']).trim();
}

function spawn(program: string, args: string[], env: NodeJS.ProcessEnv, stdio: StdioOptions): string {
  const done = spawnSync(program, args, { env: { ...process.env, ...env }, stdio, encoding: 'utf8' });
  if (done.error || done.status !== 0) {
    throw new Error(`${program} ${args[0] ?? ''} failed: ${done.error?.message ?? 'see its output above'}.`);
  }
  return done.stdout;
}
