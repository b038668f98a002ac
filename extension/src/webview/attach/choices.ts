import { agentOf } from '../../common/agents';
import { count, dotted } from '../../common/text';
import type { AttachMode, AttachPreview, Choice, OfferedChat, OfferedTurn } from '../../protocol';
import { element, present } from '../dom';
import { icon } from '../transcript/icons';
import { button, send } from './host';

const modes: { mode: AttachMode; name: string; holds: string }[] = [
  { mode: 'brief', name: 'Brief', holds: 'Files, prompts, closing replies and commands' },
  { mode: 'full', name: 'Full', holds: 'Every prompt, reply, command and diff' },
  { mode: 'link', name: 'Link', holds: 'Only titles and links to Opik' },
];

/** Whether each chat shows its turns, once the user has said. */
const unfolded = new Map<string, boolean>();

export function choices(preview: AttachPreview): (Node | string)[] {
  const ticked = preview.chats.filter((chat) => chat.selected).length;
  return present([
    element('h2', {}, 'What to post'),
    element(
      'div',
      { role: 'radiogroup', ariaLabel: 'What to post' },
      ...modes.map((mode) => modeRow(mode, preview.mode)),
    ),
    preview.pullRequest?.public && preview.mode !== 'link' && opikLinksRow(preview.opikLinks),
    element('h2', {}, 'Chats', element('span', { className: 'count' }, `${ticked} of ${preview.chats.length}`)),
    element('ul', {}, ...preview.chats.map((chat) => chatRow(chat, preview.chats.length))),
  ]);
}

function modeRow({ mode, name, holds }: (typeof modes)[number], chosen: AttachMode): HTMLElement {
  const onchange = () => send({ kind: 'change', change: { mode } });
  return labelled(
    element('input', { type: 'radio', name: 'mode', id: `mode ${mode}`, checked: mode === chosen, onchange }),
    name,
    holds,
  );
}

function opikLinksRow(checked: boolean): HTMLElement {
  const onchange = () => send({ kind: 'change', change: { opikLinks: box.checked } });
  const box: HTMLInputElement = element('input', { type: 'checkbox', id: 'opik links', checked, onchange });
  return labelled(box, 'Link to Opik', 'Shows your Opik’s address to everyone');
}

function chatRow(chat: OfferedChat, chatCount: number): HTMLElement {
  const ticked = chat.turns.filter((turn) => turn.selected).length;
  const box = tick({ chatId: chat.id, selected: chat.selected });
  box.indeterminate = chat.selected && ticked < chat.turns.length;
  const summary = element(
    'summary',
    { id: `turns ${chat.id}` },
    icon('chevron'),
    `${chat.selected ? ticked : 0} of ${count(chat.turns.length, 'turn')}`,
  );
  const turns = element('ul', {}, ...chat.turns.map((turn) => turnRow(chat, turn)));
  const details = element(
    'details',
    { open: unfolded.get(chat.id) ?? (chat.selected && chatCount <= 3 && chat.turns.length > 1) },
    summary,
    turns,
  );
  details.ontoggle = () => unfolded.set(chat.id, details.open);
  const read = button('Read', 'text-button', () => send({ kind: 'openChat', chatId: chat.id }), `read ${chat.id}`);
  read.ariaLabel = `Read ${chat.title}`;
  const reason = dotted(chat.agent !== 'cursor' && agentOf(chat.agent).name, chat.reason);
  return element('li', { className: 'chat' }, labelled(box, chat.title, reason), read, details);
}

function turnRow(chat: OfferedChat, turn: OfferedTurn): HTMLElement {
  const box = tick({ chatId: chat.id, turnId: turn.id, selected: chat.selected && turn.selected });
  // A branch is worth naming only where it tells turns apart.
  const branch = chat.turns.some((other) => other.branch !== turn.branch) ? turn.branch : null;
  return element(
    'li',
    { title: turn.prompt },
    labelled(box, turn.prompt || 'No prompt was kept', turn.removed ? `no longer in ${agentOf(chat.agent).name}` : branch && `on ${branch}`),
  );
}

function tick(choice: Choice): HTMLInputElement {
  const box = element('input', {
    type: 'checkbox',
    id: `tick ${choice.chatId} ${choice.turnId ?? ''}`,
    checked: choice.selected,
  });
  box.onchange = () => send({ kind: 'change', change: { choices: [{ ...choice, selected: box.checked }] } });
  return box;
}

function labelled(input: HTMLInputElement, name: string, hint: string | null): HTMLElement {
  return element(
    'label',
    {},
    input,
    element('span', {}, element('span', { className: 'name' }, name), hint && element('small', {}, ` ${hint}`)),
  );
}
