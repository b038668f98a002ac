import type { ToPage } from '../../attach/messages';
import type { Problem, PullRequest } from '../../protocol';
import { element, present, type Child } from '../dom';
import { icon } from '../transcript/icons';
import { button, send } from './host';

/** What stands in the way of posting, with the way out, and then what to know before posting. */
export function notices({ problem, remedies, preview, busy, renewal }: ToPage): (Node | string)[] {
  const warnings = (preview?.warnings ?? []).map((warning) => notice('warning', sentence(warning)));
  return present([
    problem && problemNotice(problem, remedies, busy !== undefined),
    renewal && renewalNotice(renewal),
    ...warnings,
  ]);
}

function renewalNotice(text: string): HTMLElement {
  return Object.assign(notice('renewal', sentence(text)), { role: 'status' });
}

function problemNotice(problem: Problem, remedies: string[], busy: boolean): HTMLElement {
  const offers = [
    ...(problem.pullRequests ?? []).map(pullRequestButton),
    ...remedies.map((title, index) =>
      button(title, index === 0 ? 'primary' : 'secondary', () => send({ kind: 'remedy', title })),
    ),
    button('Try Again', 'secondary', () => send({ kind: 'refresh' })),
  ];
  const made = notice(
    'problem',
    sentence(problem.message),
    element('fieldset', { className: 'actions', disabled: busy }, ...offers),
  );
  made.role = 'alert';
  return made;
}

function pullRequestButton({ repo, number, title }: PullRequest): HTMLElement {
  return button(`${repo}#${number}: ${title}`, 'primary', () =>
    send({ kind: 'change', change: { repo, pullRequest: number } }),
  );
}

function notice(kind: string, ...content: Child[]): HTMLElement {
  return element('div', { className: `banner ${kind}` }, icon('warning'), element('div', {}, ...content));
}

/** The sidecar's messages put commands between backticks. */
function sentence(text: string): HTMLElement {
  const parts = text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 0 ? part : element('code', {}, part)));
  return element('p', { className: 'prose' }, ...parts);
}
