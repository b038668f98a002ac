import { isInside, type Location } from '../host/paths';

/** Of folders that may lie in one another, the one nearest above a file. */
export function nearestAbove<T extends { uri: Location }>(file: Location, folders: readonly T[]): T | undefined {
  return folders
    .filter(({ uri }) => isInside(comparable(file), comparable(uri)))
    .sort((a, b) => b.uri.path.length - a.uri.path.length)[0];
}

/** The editor spells a drive's letter in either case. */
function comparable({ scheme, authority, path }: Location): Location {
  return { scheme, authority, path: path.replace(/^\/[A-Z]:/, (drive) => drive.toLowerCase()) };
}
