import { offerSelection } from '../selection';
import { host } from './host';
import { Page } from './page';
import { linkedFile } from './parts';
import '../base.css';
import './page.css';
import './steps.css';
import './prose.css';

let page: Page | undefined;

host.connect({
  show(chatId, turnId) {
    if (!page) {
      page = new Page(chatId);
      offerSelection(() => [chatId]);
      const savedTurn = host.savedState()?.turnId;
      host.saveState({ chatId, turnId: savedTurn });
      if (savedTurn) {
        page.showTurn(savedTurn, false);
      }
    }
    if (turnId) {
      page.showTurn(turnId);
    }
    page.chat.refresh();
    // The saved copy is shown at once. The agent may have changed old messages since, which only a full read finds.
    void host.request('chats/outline', { id: chatId, reread: true }).then(() => page?.chat.refresh());
  },
  changed: () => page?.chat.refresh(),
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
  if (!event.ctrlKey && !event.metaKey && !event.altKey && !event.shiftKey) {
    keys[event.key]?.(event);
  }
});

function openLinkedFile(event: Event): void {
  const link = event.target instanceof Element && event.target.closest<HTMLElement>('a[data-path]');
  if (link) {
    event.preventDefault(); // The link may be on a fold's line.
    page?.keepInPlace(link); // The file opens beside the page, and narrows it.
    host.openFile(linkedFile(link));
  }
}
