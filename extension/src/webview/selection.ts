import type { PageSelection } from '../chats/pageSelection';

export function selectedText(): string {
  return getSelection()?.toString().trim() ?? '';
}

/** Tells the page's context menu, as it opens, what is selected and which chats are on the page. */
export function offerSelection(chatIds: () => string[]): void {
  const describe = () => {
    const text = selectedText();
    const selection: PageSelection = { text, chatIds: chatIds() };
    document.body.dataset.vscodeContext = JSON.stringify({ backstoryHasSelection: text !== '', ...selection });
  };
  document.addEventListener('contextmenu', describe, { capture: true });
}
