import '../base.css';
import '../transcript/prose.css';
import './attach.css';
import type { ToPage } from '../../attach/messages';
import { count } from '../../common/text';
import type { PullRequest } from '../../protocol';
import { element, present } from '../dom';
import { offerSelection } from '../selection';
import { choices } from './choices';
import { Comments } from './comments';
import { button, send } from './host';
import { notices } from './notices';

const header = element('header');
const banners = element('div', { className: 'banners' });
const sidebar = element('fieldset', { className: 'choices', ariaLabel: 'Choices' });
const comments = new Comments();
const status = element('p', { role: 'status' });
const confirm = element('button', { id: 'confirm', type: 'button', className: 'primary' });
const footer = element(
  'footer',
  {},
  confirm,
  button('Cancel', 'secondary', () => send({ kind: 'close' })),
  status,
);
const main = element('main', {}, sidebar, comments.element);
let chatIds: string[] = [];

function draw(state: ToPage): void {
  const { preview, busy, outdated, canPost } = state;
  const focused = document.activeElement?.id;
  header.replaceChildren(
    element('h1', {}, 'Attach to pull request'),
    ...present([preview?.pullRequest && target(preview.pullRequest)]),
  );
  banners.replaceChildren(...notices(state));
  // The ticks on the page are newer than those of an outdated preview.
  if (preview && !busy && !outdated) {
    sidebar.replaceChildren(...choices(preview));
    comments.show(preview.comments);
    chatIds = preview.chats.map(({ id }) => id);
  }
  sidebar.disabled = busy === 'posting';
  main.ariaBusy = String(busy !== undefined);
  main.classList.toggle('outdated', outdated);
  status.textContent = statusOf(state);
  confirm.textContent = confirmation(state);
  confirm.disabled = !canPost;
  confirm.onclick = () => preview && send({ kind: 'post', previewId: preview.id });
  if (focused) {
    document.getElementById(focused)?.focus({ preventScroll: true });
  }
}

function target(pullRequest: PullRequest): HTMLElement {
  const { host, repo, number, title, url } = pullRequest;
  return element(
    'p',
    {},
    element('a', { href: /^https?:/.test(url) ? url : '', id: 'pull request' }, `${title} #${number}`),
    element('span', {}, `${host}/${repo}`),
    element(
      'span',
      { className: pullRequest.public ? 'badge public' : 'badge' },
      pullRequest.public ? 'Public' : 'Private',
    ),
  );
}

function statusOf({ preview, busy }: ToPage): string {
  if (busy) {
    return busy === 'posting' ? 'Posting…' : 'Preparing the preview…';
  }
  if (!preview?.comments.length) {
    return 'Nothing has been posted.';
  }
  const chats = preview.chats.filter((chat) => chat.selected);
  const turns = chats.flatMap((chat) => chat.turns).filter((turn) => turn.selected);
  return [count(chats.length, 'chat'), count(turns.length, 'turn'), count(preview.redactions, 'redaction')].join(' · ');
}

function confirmation({ preview }: ToPage): string {
  const parts = preview?.comments.length ?? 0;
  return `${preview?.update ? 'Update' : 'Post'} ${parts > 1 ? `${parts} Comments` : 'Comment'}`;
}

offerSelection(() => chatIds);
document.body.append(header, banners, main, footer);
window.addEventListener('message', ({ data }: MessageEvent<ToPage>) => draw(data));
draw({ busy: 'previewing', outdated: true, canPost: false, remedies: [] });
send({ kind: 'ready' });
