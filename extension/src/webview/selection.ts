import type { PageSelection } from '../chats/pageSelection';

export function selectedText(): string {
  return getSelection()?.toString().trim() ?? '';
}

/** Tells the page's context menu, as it opens, what is selected and in which chats. With none, it offers nothing. */
export function offerSelection(chatIdsNow: () => string[] | undefined): void {
  const describe = () => {
    const chatIds = chatIdsNow();
    const text = chatIds ? selectedText() : '';
    const selection: PageSelection = { text, chatIds: chatIds ?? [] };
    document.body.dataset.vscodeContext = JSON.stringify({ backstoryHasSelection: text !== '', ...selection });
  };
  document.addEventListener('contextmenu', describe, { capture: true });
}
