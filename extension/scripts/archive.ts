import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Manifest } from './manifest';
import { goComponents, notices } from './notices';
import { outputOf, run } from './run';
import { inTemporaryFolder } from './stage';
import type { Target } from './targets';

/** Each file has the name that its shell looks for. */
const completionFiles = { bash: 'backstory.bash', zsh: '_backstory', fish: 'backstory.fish', powershell: 'backstory.ps1' };

/** The completion scripts by their files' names, from a binary that runs on this machine. */
export function completionsOf(binary: string): Map<string, string> {
  return new Map(Object.entries(completionFiles).map(([shell, file]) => [file, `${outputOf(binary, ['completion', shell])}\n`]));
}

/** Writes one platform's archive of the command into a folder, and returns its path. */
export function archive(manifest: Manifest, target: Target, binary: string, completions: Map<string, string>, folder: string): Promise<string> {
  return inTemporaryFolder((stage) => {
    const name = `${manifest.name}-${manifest.version}-${target.name}`;
    const top = join(stage, name);
    mkdirSync(join(top, 'completions'), { recursive: true });
    cpSync(binary, join(top, target.binary));
    cpSync('LICENSE', join(top, 'LICENSE'));
    writeFileSync(join(top, 'ThirdPartyNotices.txt'), notices(goComponents(target)));
    for (const [file, script] of completions) {
      writeFileSync(join(top, 'completions', file), script);
    }
    const path = resolve(folder, name + target.archiveSuffix);
    run('go', ['run', './sidecar/internal/dev/archive', path, stage]);
    return path;
  });
}

/** What `sha256sum -c` reads, in the files' folder. */
export function checksums(files: string[]): string {
  return files.map((file) => `${createHash('sha256').update(readFileSync(file)).digest('hex')}  ${basename(file)}\n`).join('');
}
