import * as vscode from 'vscode';
import type { Summary } from '../protocol';
import { staysInOpik } from './wording';

// A narrow sidebar cuts off a row's description, but never its badge. The row's URI says which badge it has.
const scheme = 'backstory-chat';

export function badgeUri(chat: Summary): vscode.Uri {
  const attached = chat.attached?.stale ? 'stale' : 'attached';
  return vscode.Uri.from({
    scheme,
    path: `/${chat.id}`,
    query: chat.attached ? attached : '',
    fragment: staysInOpik(chat) ? `${chat.sync?.state ?? 'elsewhere'}InOpik` : chat.sync?.state,
  });
}

function badge(text: string, colour?: string): vscode.FileDecoration {
  return new vscode.FileDecoration(text, undefined, colour ? new vscode.ThemeColor(colour) : undefined);
}

const attachedBadges: Record<string, vscode.FileDecoration> = {
  attached: badge('PR'),
  stale: badge('PR', 'gitDecoration.modifiedResourceForeground'),
};

const syncBadges: Record<string, vscode.FileDecoration> = {
  synced: badge('✓'),
  waiting: badge('↑'),
  excluded: badge('⊘'),
  excludedInOpik: badge('⊘☁'),
  elsewhereInOpik: badge('☁'),
  failed: badge('!', 'list.warningForeground'),
};

export function registerBadges(): vscode.Disposable {
  const register = (badgeOf: (uri: vscode.Uri) => vscode.FileDecoration | undefined) =>
    vscode.window.registerFileDecorationProvider({
      provideFileDecoration: (uri) => (uri.scheme === scheme ? badgeOf(uri) : undefined),
    });
  return vscode.Disposable.from(
    register((uri) => syncBadges[uri.fragment]),
    register((uri) => (uri.query === 'stale' ? badge('↻') : undefined)),
    register((uri) => attachedBadges[uri.query]),
  );
}
