import { homedir } from 'node:os';

/** Writes the home folder as ~. */
export function withoutHome(text: string, home = homedir()): string {
  const literal = home.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return home.length > 1 ? text.replace(new RegExp(`${literal}(?![\\w-])`, 'g'), '~') : text;
}
