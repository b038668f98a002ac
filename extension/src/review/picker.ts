import * as vscode from 'vscode';
import { dotted, withoutIcons } from '../common/text';
import type { AuthoredPull } from '../protocol';
import type { Listing } from '../sidebar/listings';
import { Cancelled, problemOf } from '../sidecar/errors';
import type { Sidecar } from '../sidecar/sidecar';
import type { PullChoice } from './pulls';
import { typedPull } from './typedPull';

interface Item extends vscode.QuickPickItem {
  choice?: PullChoice;
}

/** Offers the pull request in view and the branch's at once, and the open ones when the forge has listed them. */
export function pickPull(sidecar: Sidecar, { folder, branch }: Listing, inView?: number): Promise<PullChoice> {
  const box = vscode.window.createQuickPick<Item>();
  const closed = new vscode.CancellationTokenSource();
  const atHand: Item[] = [
    ...(inView ? [{ label: `$(eye) #${inView}`, description: 'in this editor', choice: { pullRequest: inView } }] : []),
    {
      label: '$(git-branch) The pull request that is checked out',
      description: withoutIcons(branch ?? ''),
      choice: {},
    },
  ];
  let offered = atHand;
  let drawn: Item[] = [];
  const draw = () => {
    const typed = typedPull(box.value);
    const items = typed ? numbered(typed, offered) : offered;
    if (items !== drawn) {
      box.items = drawn = items;
    }
  };
  Object.assign(box, {
    title: 'Load Chats from Pull Request',
    placeholder: 'Choose one, or type its number or address',
    matchOnDescription: true,
    busy: true,
  });
  void sidecar
    .request('review/pulls', { folder }, closed.token)
    .then(
      ({ pulls }) => pulls.map(itemOf),
      (error: unknown) => [
        { label: '$(warning) Open pull requests cannot be listed', detail: withoutIcons(problemOf(error).message) },
      ],
    )
    .then((items) => {
      if (!closed.token.isCancellationRequested) {
        offered = [...atHand, ...items];
        box.busy = false;
        draw();
      }
    });
  return new Promise<PullChoice>((resolve, reject) => {
    box.onDidChangeValue(draw);
    box.onDidHide(() => reject(new Cancelled()));
    box.onDidAccept(() => {
      // Enter can come before the rows have followed the typing.
      const [selected, typed] = [box.selectedItems[0]?.choice, typedPull(box.value)];
      const choice = typed && (typed.repo || typed.pullRequest !== selected?.pullRequest) ? typed : selected;
      if (choice) {
        resolve(choice);
      }
    });
    draw();
    box.show();
  }).finally(() => {
    closed.cancel();
    box.dispose();
  });
}

/** The rows for a typed number or address, and not those whose titles happen to hold it. */
function numbered(typed: PullChoice, offered: Item[]): Item[] {
  const listed = offered.filter(({ choice }) => !typed.repo && choice?.pullRequest === typed.pullRequest);
  const label = `$(git-pull-request) ${typed.repo ?? ''}#${typed.pullRequest}`;
  return (listed.length > 0 ? listed : [{ label, choice: typed }]).map((item) => ({ ...item, alwaysShow: true }));
}

function itemOf({ number, title, author, repo }: AuthoredPull): Item {
  return {
    label: `$(git-pull-request) #${number} ${withoutIcons(title)}`,
    description: withoutIcons(dotted(author && `by ${author}`, repo)),
    choice: { pullRequest: number, repo },
  };
}
