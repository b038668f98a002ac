import { posix } from 'node:path';

/** The parts of a vscode.Uri that place a file. */
export interface Location {
  scheme: string;
  authority: string;
  path: string;
}

/** Whether a file is the folder or lies below it, once `..` is resolved. */
export function isInside(file: Location, folder: Location): boolean {
  if (file.scheme !== folder.scheme || file.authority.toLowerCase() !== folder.authority.toLowerCase()) {
    return false;
  }
  // A Windows machine takes a backslash as a separator.
  const tidy = (path: string) => posix.normalize(`/${path.replaceAll('\\', '/')}/`);
  return tidy(file.path).startsWith(tidy(folder.path));
}
