import type { FromPage } from '../../attach/messages';
import { element } from '../dom';

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

const editor = acquireVsCodeApi();

export function send(message: FromPage): void {
  editor.postMessage(message);
}

/** Every control has an id, by which it gets the focus back after it is drawn again. */
export function button(title: string, className: string, onclick: () => void, id = title): HTMLButtonElement {
  return element('button', { id, type: 'button', className, onclick }, title);
}
