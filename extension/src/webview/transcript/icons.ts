// Strokes on a 16 by 16 grid. The page's content policy allows no icon font.
const strokes = {
  chevron: 'M6 4l4 4-4 4',
  up: 'M4 10l4-4 4 4',
  down: 'M4 6l4 4 4-4',
  previous: 'M8 13.5v-11M3.5 7L8 2.5 12.5 7',
  next: 'M8 2.5v11M3.5 9L8 13.5 12.5 9',
  close: 'M4 4l8 8M12 4l-8 8',
  latest: 'M8 2.5v8M4.5 7L8 10.5 11.5 7M3.5 13.5h9',
  file: 'M3.5 1.5h5.5l3.5 3.5v9.5h-9zM9 1.5v3.5h3.5',
  edit: 'M2.5 13.5l.7-3.2 7.8-7.8 2.5 2.5-7.8 7.8zM9.5 4L12 6.5',
  delete: 'M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9',
  shell: 'M1.5 2.5h13v11h-13zM4.5 6l2.2 2-2.2 2M8.5 10.5h3',
  search: 'M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.3 10.3L14 14',
  web: 'M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0M2 8h12M8 2c-3.2 3.5-3.2 8.5 0 12M8 2c3.2 3.5 3.2 8.5 0 12',
  task: 'M2.5 2.5h4v4h-4zM9.5 9.5h4v4h-4zM4.5 6.5v5h5',
  tool: 'M8 1.8l5.5 3.1v6.2L8 14.2l-5.5-3.1V4.9zM2.5 4.9L8 8l5.5-3.1M8 8v6.2',
  thinking: 'M6 11.5c0-2-2.2-2.6-2.2-5.3a4.2 4.2 0 0 1 8.4 0c0 2.7-2.2 3.3-2.2 5.3zM6.5 14h3',
  plan: 'M2.5 4h1M6 4h7.5M2.5 8h1M6 8h7.5M2.5 12h1M6 12h7.5',
  branch:
    'M6 3.5a1.5 1.5 0 1 1-3 0 1.5 1.5 0 0 1 3 0M6 12.5a1.5 1.5 0 1 1-3 0 1.5 1.5 0 0 1 3 0M13 5a1.5 1.5 0 1 1-3 0 1.5 1.5 0 0 1 3 0M4.5 5v6M11.5 6.5c0 3.5-7 1.5-7 4.5',
  commit: 'M10.5 8a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0M1.5 8h4M10.5 8h4',
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1',
};

export type IconName = keyof typeof strokes;

export function icon(name: IconName): SVGElement {
  const namespace = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(namespace, 'svg');
  svg.setAttribute('viewBox', '0 0 16 16');
  svg.classList.add('icon', `icon-${name}`);
  svg.ariaHidden = 'true';
  svg.appendChild(document.createElementNS(namespace, 'path')).setAttribute('d', strokes[name]);
  return svg;
}
