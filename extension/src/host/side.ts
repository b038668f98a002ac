/** What the editor tells of where the extension runs. */
export interface Placement {
  appName: string;
  /** The extension runs in the editor's server, and not beside the window. */
  inServer: boolean;
  inBrowser: boolean;
  extensionPath: string;
}

/** Whether Cursor's window, and so its chats, are on another machine. A browser's editor has no other side to be on. */
export function isFarFromCursor({ appName, inServer, inBrowser, extensionPath }: Placement): boolean {
  const inCursorsServer = /[\\/]\.cursor(-nightly)?-server[\\/]/.test(extensionPath);
  return inCursorsServer || (inServer && !inBrowser && /cursor/i.test(appName));
}
