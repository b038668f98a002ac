import { offerSelection } from '../selection';
import type { Finder } from './finder';
import { host } from './host';
import { Page } from './page';
import { linkedFile } from './parts';
import '../base.css';
import './page.css';
import './steps.css';
import './prose.css';
import './find.css';

const onMac = navigator.userAgent.includes('Macintosh');

let page: Page | undefined;

host.connect({
  show(chatId, sight) {
    if (!page) {
      page = new Page(chatId);
      offerSelection(() => (page?.isOwn ? [chatId] : undefined));
      const savedTurn = host.savedState()?.turnId;
      host.saveState({ chatId, turnId: savedTurn });
      if (savedTurn && !sight.turnId) {
        page.showTurn(savedTurn, false);
      }
    }
    page.chat.refresh();
    void page.show(sight);
    // The saved copy is shown at once. The agent may have changed old messages since, which only a full read finds.
    void host.request('chats/outline', { id: chatId, reread: true }).then(() => page?.refresh());
  },
  changed: () => page?.refresh(),
});

const keys: Partial<Record<string, (event: Event) => void>> = {
  Enter: openLinkedFile,
  j: () => page?.move(1),
  k: () => page?.move(-1),
  End: (event) => {
    event.preventDefault();
    page?.showLatest();
  },
};

document.addEventListener('click', openLinkedFile);
document.addEventListener('keydown', (event) => {
  const action = page && findAction(event, page.finder);
  const modified = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey;
  if (action) {
    event.preventDefault();
    event.stopPropagation(); // The editor would act on the key as well.
    action();
  } else if (!modified && !(event.target instanceof HTMLInputElement)) {
    keys[event.key]?.(event);
  }
});

/** The editor's own keys for finding. */
function findAction(event: KeyboardEvent, finder: Finder): (() => void) | undefined {
  const { key, code, shiftKey, ctrlKey, metaKey, altKey, isComposing } = event;
  const command = !altKey && (onMac ? metaKey && !ctrlKey : ctrlKey && !metaKey);
  const plain = !ctrlKey && !metaKey && !altKey;
  // On a keyboard with no Latin letters, a key goes by its place.
  const letter = /^[ -~]$/.test(key) ? key.toUpperCase() : code.replace(/^Key/, '');
  if (command && letter === 'F' && !shiftKey) {
    return () => finder.open();
  }
  if ((plain && key === 'F3') || (onMac && command && letter === 'G')) {
    return () => finder.move(shiftKey ? -1 : 1);
  }
  return plain && key === 'Escape' && !isComposing && finder.widget.isOpen ? () => finder.close() : undefined;
}

function openLinkedFile(event: Event): void {
  const link = event.target instanceof Element && event.target.closest<HTMLElement>('a[data-path]');
  if (link) {
    event.preventDefault(); // The link may be on a fold's line.
    page?.keepInPlace(link); // The file opens beside the page, and narrows it.
    host.openFile(linkedFile(link));
  }
}
