import { cpSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import type { Manifest } from './manifest';
import { goComponents, notices, npmComponents } from './notices';
import { inTemporaryFolder } from './stage';
import type { Target } from './targets';

/** All that is shipped from extension/. A list of what to leave out would let a stray file in. */
const shipped = ['README.md', 'dist', 'media'];

/** Writes one platform's package from the bundles in extension/dist, and returns its path. */
export function pack(manifest: Manifest, target: Target, binary: string): Promise<string> {
  return inTemporaryFolder(async (stage) => {
    for (const name of shipped) {
      cpSync(join('extension', name), join(stage, name), { recursive: true });
    }
    cpSync('extension/package.json', join(stage, 'package.json'));
    cpSync('LICENSE', join(stage, 'LICENSE'));
    writeFileSync(join(stage, '.vscodeignore'), '.vscodeignore\n'); // vsce warns without one
    writeFileSync(join(stage, 'ThirdPartyNotices.txt'), notices([...goComponents(target), ...npmComponents('extension/dist')]));
    cpSync(binary, join(stage, 'bin', target.binary));

    const packagePath = resolve('dist', `${manifest.name}-${manifest.version}-${target.name}.vsix`);
    await createVSIX({ cwd: stage, packagePath, target: target.name, dependencies: false, allowMissingRepository: true });
    return packagePath;
  });
}
