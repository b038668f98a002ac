import * as vscode from 'vscode';
import { MaxMessageBytes, type DirectoryResult, type FileParams, type FileResult } from '../protocol';
import { isInside, isOnSameMachine } from './paths';

/** Names a file or folder to the sidecar: by path on this machine, and by URI on another. */
export function addressOf(uri: vscode.Uri): string {
  return uri.scheme === 'file' ? uri.fsPath : uri.toString();
}

/** Parses a URI from the sidecar, and names its machine as this window does. */
export function uriOf(address: string): vscode.Uri {
  const uri = vscode.Uri.parse(address);
  const folder = vscode.workspace.workspaceFolders?.find((each) => isOnSameMachine(uri, each.uri));
  return folder ? uri.with({ authority: folder.uri.authority }) : uri;
}

export function windowFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map((folder) => addressOf(folder.uri));
}

export async function readFile(params: FileParams): Promise<FileResult> {
  const bytes = await readInWindow(params, (uri) => vscode.workspace.fs.readFile(uri));
  const text = bytes ? new TextDecoder().decode(bytes) : null;
  if (!fitsInMessage(text)) {
    throw new Error(`${params.uri} is larger than the limit of 16 MiB for one message`);
  }
  return { text };
}

export async function readDirectory(params: FileParams): Promise<DirectoryResult> {
  if (!isInWindow(uriOf(params.uri))) {
    // An empty list would say that the folder has no .env file.
    throw new Error('it is not open in this window');
  }
  const entries = (await readInWindow(params, (uri) => vscode.workspace.fs.readDirectory(uri))) ?? [];
  const named = (type: vscode.FileType) => entries.filter((entry) => entry[1] & type).map(([name]) => name);
  return { files: named(vscode.FileType.File), folders: named(vscode.FileType.Directory) };
}

export function fitsInMessage(text: string | null): boolean {
  const envelopeBytes = 8192;
  return Buffer.byteLength(JSON.stringify(text)) + envelopeBytes <= MaxMessageBytes;
}

const absent = ['FileNotFound', 'FileIsADirectory', 'FileNotADirectory'];

function isInWindow(uri: vscode.Uri): boolean {
  return vscode.workspace.workspaceFolders?.some((folder) => isInside(uri, folder.uri)) ?? false;
}

/** To the sidecar, no file exists outside the window's folders. */
async function readInWindow<T>(params: FileParams, read: (uri: vscode.Uri) => Thenable<T>): Promise<T | undefined> {
  const uri = uriOf(params.uri);
  if (!isInWindow(uri)) {
    return undefined;
  }
  try {
    return await read(uri);
  } catch (error) {
    // Any other failure is passed on: an unread .env file must not pass for an absent one.
    if (error instanceof vscode.FileSystemError && absent.includes(error.code)) {
      return undefined;
    }
    throw error;
  }
}
