export interface DiffLine {
  kind: 'added' | 'removed' | 'hunk' | 'same';
  /** Ends in a line break. */
  text: string;
}

const kinds: Partial<Record<string, DiffLine['kind']>> = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'hunk' };

/** Reads a unified diff, less the file names above its first hunk. */
export function diffLines(diff: string): DiffLine[] {
  const lines = diff.replace(/\r?\n$/, '').split(/\r?\n/);
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  return lines
    .slice(Math.max(firstHunk, 0))
    .map((line) => ({ kind: kinds[line.charAt(0)] ?? 'same', text: `${line}\n` }));
}
