// What make vsix, make package and make publish run, from the repository's root.
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkPublishable, readManifest } from './manifest';
import { pack } from './pack';
import { publish } from './publish';
import { run } from './run';
import { targetNamed, targets, type Target } from './targets';

async function packEach(chosen: Target[], goFlags: string[]): Promise<string[]> {
  run(process.execPath, ['extension/build.mjs']);
  const files = [];
  for (const target of chosen) {
    console.log(`Packaging for ${target.name}`);
    files.push(await pack(readManifest(), target, goFlags));
  }
  return files;
}

function packRelease(): Promise<string[]> {
  if (process.platform === 'win32') {
    throw new Error('A package made on Windows loses its executable bits. Make releases on Linux or macOS.');
  }
  for (const old of readdirSync('dist').filter((name) => name.endsWith('.vsix'))) {
    rmSync(join('dist', old));
  }
  return packEach(targets, ['-trimpath']);
}

async function main(command?: string): Promise<void> {
  mkdirSync('dist', { recursive: true });
  switch (command) {
    case 'vsix':
      // Without -trimpath, Go reuses what make build compiled.
      await packEach([targetNamed(`${process.platform}-${process.arch}`)], []);
      return;
    case 'package':
      await packRelease();
      return;
    case 'publish':
      checkPublishable(readManifest(), process.env);
      publish(await packRelease());
      return;
    default:
      throw new Error('Name one of vsix, package and publish.');
  }
}

main(process.argv[2]).catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
