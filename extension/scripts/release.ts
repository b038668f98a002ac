// What make vsix, make package and make publish run, from the repository's root.
import { chmodSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { archive, checksums, completionsOf } from './archive';
import { checkPublishable, readManifest } from './manifest';
import { pack } from './pack';
import { publish } from './publish';
import { run } from './run';
import { inTemporaryFolder } from './stage';
import { targetNamed, targets, type Target } from './targets';

const checksumsFile = 'SHA256SUMS';

function thisPlatform(): Target {
  return targetNamed(`${process.platform}-${process.arch}`);
}

function compile(target: Target, folder: string, goFlags: string[]): string {
  console.log(`Compiling for ${target.name}`);
  const binary = join(folder, target.name, target.binary);
  run('go', ['build', ...goFlags, `-ldflags=-s -w -X main.version=${readManifest().version}`, '-o', binary, './sidecar'], target.goEnv);
  chmodSync(binary, 0o755);
  return binary;
}

function bundleExtension(): void {
  run(process.execPath, ['extension/build.mjs']);
}

function packForThisPlatform(binaries: string): Promise<string> {
  bundleExtension();
  // Without -trimpath, Go reuses what make build compiled.
  return pack(readManifest(), thisPlatform(), compile(thisPlatform(), binaries, []));
}

/** Replaces the release in dist/, and returns the extension's packages. */
async function packRelease(binaries: string): Promise<string[]> {
  if (process.platform === 'win32') {
    throw new Error('A package made on Windows loses its executable bits. Make releases on Linux or macOS.');
  }
  const suffixes = ['.vsix', checksumsFile, ...targets.map((target) => target.archiveSuffix)];
  for (const old of readdirSync('dist').filter((name) => suffixes.some((suffix) => name.endsWith(suffix)))) {
    rmSync(join('dist', old));
  }
  bundleExtension();
  const manifest = readManifest();
  const native = compile(thisPlatform(), binaries, ['-trimpath']);
  const completions = completionsOf(native);
  const packages = [];
  const archives = [];
  for (const target of targets) {
    const binary = target === thisPlatform() ? native : compile(target, binaries, ['-trimpath']);
    packages.push(await pack(manifest, target, binary));
    archives.push(await archive(manifest, target, binary, completions, 'dist'));
  }
  writeFileSync(join('dist', checksumsFile), checksums([...archives, ...packages]));
  return packages;
}

async function main(command?: string): Promise<void> {
  mkdirSync('dist', { recursive: true });
  switch (command) {
    case 'vsix':
      await inTemporaryFolder(packForThisPlatform);
      return;
    case 'package':
      await inTemporaryFolder(packRelease);
      return;
    case 'publish':
      checkPublishable(readManifest(), process.env);
      publish(await inTemporaryFolder(packRelease));
      return;
    default:
      throw new Error('Name one of vsix, package and publish.');
  }
}

main(process.argv[2]).catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
