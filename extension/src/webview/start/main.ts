import { steps, type Step } from '../../setup/steps';
import '../base.css';
import { element } from '../dom';
import './start.css';

function section({ title, paragraphs, buttons }: Step): HTMLElement {
  const links = Object.entries(buttons).map(([label, command]) => element('a', { href: `command:${command}` }, label));
  return element(
    'section',
    {},
    element('h2', {}, title),
    ...paragraphs.map((text) => element('p', {}, text)),
    element('div', { className: 'buttons' }, ...links),
  );
}

document.body.append(
  element(
    'main',
    {},
    element('h1', {}, 'Get Started with Backstory'),
    element('p', {}, 'Find the chats behind your code, and share them when you choose.'),
    element('div', { className: 'steps' }, ...steps.map(section)),
  ),
);
