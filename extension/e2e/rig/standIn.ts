import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';

/** Puts the stand-in for GitHub Pull Requests among an editor's extensions. */
export function installStandIn(extensions: string): void {
  const folder = join(extensions, 'example.stand-in-1.0.0');
  buildSync({
    entryPoints: ['extension/e2e/standIn/pullRequests.ts'],
    outfile: join(folder, 'main.js'),
    platform: 'node',
    format: 'cjs',
  });
  const commands = ['pr', 'review'].map((name) => ({ command: `standIn.${name}`, title: `Stand-In: ${name}` }));
  const identity = { publisher: 'example', name: 'stand-in', version: '1.0.0', engines: { vscode: '^1.93.0' } };
  writeFileSync(
    join(folder, 'package.json'),
    JSON.stringify({ ...identity, main: 'main.js', contributes: { commands } }),
  );
}
