import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestContext } from 'node:test';
import type { Summary } from '../src/protocol';

export const needsSymlinks = { skip: process.platform === 'win32' && 'symbolic links need privileges on Windows' };

export function scratchFolder(t: TestContext): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'backstory-')));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function summary(fields: Partial<Summary> = {}): Summary {
  return {
    id: 'chat',
    title: 'A chat',
    agent: 'cursor',
    author: null,
    source: 'ide',
    createdAt: null,
    updatedAt: null,
    turnCount: 1,
    repo: null,
    removed: false,
    running: null,
    branches: [],
    archived: false,
    linesAdded: 0,
    linesRemoved: 0,
    attached: null,
    sync: null,
    ...fields,
  };
}
