import { run } from './run';

/** Uploads one package after another: given several, ovsx sends them at once, and they race to create the extension. */
export function publish(packages: string[], runProgram = run): void {
  for (const file of packages) {
    // Skipping duplicates lets a release that failed halfway be run again.
    runProgram('npx', ['--no', '--', 'ovsx', 'publish', '--skip-duplicate', '--packagePath', file]);
  }
}
