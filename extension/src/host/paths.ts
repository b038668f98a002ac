import { posix } from 'node:path';

/** The parts of a vscode.Uri that place a file. */
export interface Location {
  scheme: string;
  authority: string;
  path: string;
}

/** Whether a file is the folder or lies below it, once `..` is resolved. */
export function isInside(file: Location, folder: Location): boolean {
  if (!isOnSameMachine(file, folder)) {
    return false;
  }
  // A Windows machine takes a backslash as a separator.
  const tidy = (path: string) => posix.normalize(`/${path.replaceAll('\\', '/')}/`);
  return tidy(file.path).startsWith(tidy(folder.path));
}

export function isOnSameMachine(one: Location, other: Location): boolean {
  return one.scheme === other.scheme && plainAuthority(one.authority) === plainAuthority(other.authority);
}

/** The editor also writes an SSH host as the hex of a JSON object, which the sidecar spells as [user@]host[:port]. */
function plainAuthority(authority: string): string {
  const plain = authority.replace(/(?<=^ssh-remote\+)7b(?:[\da-f]{2})+$/i, (hex) => {
    try {
      const target = JSON.parse(Buffer.from(hex, 'hex').toString()) as Partial<Record<string, string>>;
      const { hostName, user, port, ...more } = target;
      const isPlain = hostName && Object.keys(more).length === 0;
      return isPlain ? `${user ? `${user}@` : ''}${hostName}${port ? `:${port}` : ''}` : hex;
    } catch {
      return hex;
    }
  });
  return plain.toLowerCase();
}
