// A chat may come from another system than this one, so these functions go by a path's shape alone.

/** Whether a location is a URI. A scheme has two letters or more, which tells it from a drive. */
export function isUri(location: string): boolean {
  return /^[a-z][a-z0-9+.-]+:\/\//i.test(location);
}

/** Writes a path or a URI as a URI's path: with forward slashes, and a drive as /c:. */
export function slashed(location: string): string {
  const path = isUri(location) ? decoded(location.replace(/^[^/]*\/\/[^/]*/, '')) : location.replaceAll('\\', '/');
  return path.replace(/^\/?([a-z]):(?=\/|$)/i, (_, drive: string) => `/${drive.toLowerCase()}:`);
}

/** The path from the repository's root to a file, or undefined if the file is named by a path outside it. */
export function withinRepo(location: string, repo: string | null): string | undefined {
  const path = slashed(location);
  if (!path.startsWith('/')) {
    return path.startsWith('~/') ? undefined : path.replace(/^(\.\/)+/, '');
  }
  const root = repo === null ? undefined : slashed(repo).replace(/\/?$/, '/');
  return root !== undefined && `${path}/`.startsWith(root) ? path.slice(root.length) || '.' : undefined;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
