import { access, chmod, constants, open } from 'node:fs/promises';
import { join } from 'node:path';
import { failure, problemOf } from '../sidecar/errors';

export const binaryName = process.platform === 'win32' ? 'backstory.exe' : 'backstory';

/** Finds the bundled sidecar and makes sure that it can run here. */
export async function bundledBinary(extensionPath: string): Promise<string> {
  const path = join(extensionPath, 'bin', binaryName);
  const here = `${process.platform}-${process.arch}`;
  const reinstall = `Install the ${here} package of Backstory.`;
  const header = await readHeader(path).catch((error: unknown) => {
    throw failure(`Backstory’s program cannot be read (${problemOf(error).message}). ${reinstall}`);
  });
  const target = targetOf(header);
  if (target && !runsOn(target, here)) {
    throw failure(`This package of Backstory is for ${target}. ${reinstall}`);
  }
  // Some installers drop the executable bit.
  await access(path, constants.X_OK).catch(() => chmod(path, 0o755));
  return path;
}

async function readHeader(path: string): Promise<Buffer> {
  const file = await open(path);
  try {
    return (await file.read(Buffer.alloc(1024))).buffer;
  } finally {
    await file.close();
  }
}

/** The platform of an ELF, Mach-O or PE executable, such as linux-x64. */
export function targetOf(header: Buffer): string | undefined {
  const name = (system: string, machine: number, x64: number, arm64: number) =>
    `${system}-${{ [x64]: 'x64', [arm64]: 'arm64' }[machine] ?? 'other'}`;
  if (header.toString('latin1', 0, 4) === '\x7fELF') {
    return name('linux', header.readUInt16LE(18), 0x3e, 0xb7);
  }
  if (header.readUInt32LE(0) === 0xfeedfacf) {
    return name('darwin', header.readUInt32LE(4), 0x01000007, 0x0100000c);
  }
  const machineAt = header.readUInt32LE(0x3c) + 4;
  if (header.toString('latin1', 0, 2) === 'MZ' && machineAt + 2 <= header.length) {
    return name('win32', header.readUInt16LE(machineAt), 0x8664, 0xaa64);
  }
  return undefined;
}

/** macOS and Windows on ARM also run x64 programs. */
export function runsOn(target: string, here: string): boolean {
  return target === here || (!here.startsWith('linux') && target === here.replace('arm64', 'x64'));
}
