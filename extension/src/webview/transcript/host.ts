import type { Problem, Requests } from '../../protocol';
import type { FileReference, FromPage, PageMethod, PageState, Sight, ToPage } from '../../viewer/messages';

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  getState(): PageState | undefined;
  setState(state: PageState): void;
};

export type Answer<T> = { result: T; problem?: undefined } | { result?: undefined; problem: Problem };

const editor = acquireVsCodeApi();
const waiting = new Map<number, (answer: Answer<unknown>) => void>();
let lastRequest = 0;

/** The page's side of the conversation with the extension. */
export const host = {
  connect(listener: { show(chatId: string, sight: Sight): void; changed(): void }): void {
    window.addEventListener('message', ({ data }: MessageEvent<ToPage>) => {
      switch (data.kind) {
        case 'show':
          listener.show(data.chatId, data.sight);
          break;
        case 'changed':
          listener.changed();
          break;
        case 'result':
        case 'problem':
          waiting.get(data.id)?.(data);
          waiting.delete(data.id);
      }
    });
    editor.postMessage({ kind: 'ready' });
  },

  request<M extends PageMethod>(method: M, params: Requests[M]['params']): Promise<Answer<Requests[M]['result']>> {
    return new Promise((resolve) => {
      waiting.set(++lastRequest, resolve as (answer: Answer<unknown>) => void);
      editor.postMessage({ kind: 'request', id: lastRequest, method, params });
    });
  },

  openFile: (file: FileReference) => editor.postMessage({ kind: 'openFile', file }),
  savedState: () => editor.getState(),
  saveState: (state: PageState) => editor.setState(state),
};
