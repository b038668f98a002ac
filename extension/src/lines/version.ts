import { posix } from 'node:path';

/** The schemes of documents that hold a repository's file: its own, git's, and those of GitHub Pull Requests. */
export const schemes = ['file', 'vscode-remote', 'git', 'review', 'pr'];

/** Which text of which file a document shows. */
export interface Version {
  /** The path of the file's URI in the working tree. */
  path: string;
  /** Left out for the working tree and for git's index. */
  revision?: string;
  pullRequest?: number;
}

/** The queries are other extensions' private data, so a shape that is not known gives no version. */
export function versionOf(uri: { scheme: string; path: string; query: string }): Version | undefined {
  if (uri.scheme === 'file' || uri.scheme === 'vscode-remote') {
    return { path: uri.path };
  }
  const query = fieldsOf(uri.query);
  const text = (name: string) => (typeof query[name] === 'string' ? query[name] : undefined);
  const named = text('path');
  // Git's extension may add `.git`, to keep linters away.
  const path = named?.endsWith('.git') === false ? uri.path.replace(/\.git$/, '') : uri.path;
  switch (uri.scheme) {
    case 'git': {
      const ref = text('ref');
      if (ref === undefined || 'submoduleOf' in query) {
        return undefined;
      }
      return /^([~:]\d?)?$/.test(ref) ? { path } : { path, revision: ref };
    }
    case 'review': {
      const [revision, root] = [text('commit'), text('rootPath')];
      const inRoot = root && named && !named.startsWith('/') ? posix.join(root, named) : path;
      return revision ? { path: inRoot, revision } : undefined;
    }
    case 'pr': {
      const revision = text(query.isBase ? 'baseCommit' : 'headCommit');
      const pullRequest = !query.isBase && typeof query.prNumber === 'number' ? query.prNumber : undefined;
      return revision ? { path, revision, pullRequest } : undefined;
    }
    default:
      return undefined;
  }
}

function fieldsOf(json: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(json) as object) };
  } catch {
    return {};
  }
}

/** Whether two readings of a file have the same lines, whatever encoding and line ends each assumed. */
export function haveSameLines(a: string, b: string): boolean {
  const skeleton = (text: string) => text.replace(/[^\n -~]/g, '');
  return skeleton(a) === skeleton(b);
}
