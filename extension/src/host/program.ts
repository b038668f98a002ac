import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { homedir } from 'node:os';
import { failure, problemOf } from '../sidecar/errors';

const onWindows =
  'Smart App Control, an antivirus or your organization’s policy may be blocking it, since it is not signed. ' +
  'Allow the file in Windows Security, or ask your administrator to (Smart App Control takes no exception for one file).';
const elsewhere = 'Check that programs may run from that folder, or reinstall Backstory.';

/** Node throws when the system refuses a program, and of Windows’ reasons says only “spawn UNKNOWN”. */
export function startProgram(
  path: string,
  args: string[],
  platform = process.platform,
): ChildProcessWithoutNullStreams {
  try {
    // Not the editor's working folder, which may be a repository that somebody else wrote.
    return spawn(path, args, { cwd: homedir(), windowsHide: true });
  } catch (error) {
    const advice = platform === 'win32' ? onWindows : elsewhere;
    throw failure(
      `The system refused to start ${path} (${problemOf(error).message}). ${advice} Then restart Backstory.`,
    );
  }
}
