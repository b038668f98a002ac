import assert from 'node:assert/strict';
import { after, afterEach, before, test } from 'node:test';
import type { Locator } from 'playwright-core';
import {
  branch,
  eventually,
  sampleProject,
  titles,
  World,
  type Editor,
  type Chat,
  type Sample,
  type Step,
  type Turn,
} from './rig';
import { chooseInMenu, openSample } from './rig/gestures';

let world: World;
let sample: Sample;
let editor: Editor;

before(async () => {
  world = await World.start();
  sample = await sampleProject(world);
  editor = await openSample(world, sample);
});
afterEach(() => editor.closeTabs());
after(() => world.close());

const turn = (position: number) =>
  editor.webview.getByRole('article', { name: `Turn ${position}`, exact: true }).first();
const text = (words: string) => editor.webview.getByText(words, { exact: true });
const fold = (summary: string | RegExp) => editor.webview.locator('summary', { hasText: summary });
const unfold = (summary: Locator) => summary.locator('.icon-chevron').click();
const top = (part: Locator) => part.evaluate((element) => Math.round(element.getBoundingClientRect().top) || 0);
const builtSteps = () => editor.webview.locator('.run > *').count();

async function open(title: string): Promise<void> {
  await editor.row(title).click();
  await editor.webview.getByRole('heading', { level: 1, name: title }).waitFor();
}

async function openNewChat(title: string, turns: Turn[]): Promise<Chat> {
  const chat = await world.chat(title, sample.repo.root);
  await chat.add(...turns);
  await open(title);
  return chat;
}

async function seen(part: Locator): Promise<void> {
  await eventually(async () => {
    const onScreen = await part.evaluate((element) => {
      const box = element.getBoundingClientRect();
      return box.height > 0 && box.top > -1 && box.top < window.innerHeight;
    });
    assert.ok(onScreen, `${part.toString()} is off the screen`);
  });
}

function steps(count: number, label: string): Step[] {
  return Array.from({ length: count }, (_, i) =>
    i % 2 ? { say: `Reply ${label}.${i}` } : { shell: `check ${label}.${i}`, output: 'ok' },
  );
}

function turns(count: number): Turn[] {
  return Array.from({ length: count }, (_, i) => ({ prompt: `Question ${i + 1}`, steps: steps(4, String(i + 1)) }));
}

test('shows a chat with its facts, replies, diffs and subagent', async () => {
  await open(titles.retries);
  await text('survives a deploy').waitFor();
  const commit = (await sample.repo.git('rev-parse', 'HEAD~2')).slice(0, 7);
  await turn(1).locator('.facts', { hasText: commit }).waitFor();
  assert.match(await turn(1).locator('.facts').innerText(), new RegExp(`${branch}.*gpt-5.*18.4K in, 1.3K out`, 's'));
  assert.match(await editor.webview.locator('header').innerText(), /2 turns.*\$0\.42.*Tools 11.8K.*3 files changed/s);
  assert.equal(await editor.webview.getByRole('meter').getAttribute('aria-valuenow'), '31');
  assert.equal(await editor.webview.locator('.fold-content').count(), 0, 'folded content is built on demand');

  await unfold(fold(/Edit.*deliver\.ts/));
  await editor.webview.locator('ins', { hasText: 'queue.schedule' }).waitFor();
  await editor.screenshot('transcript', ['high-contrast', 'high-contrast-light', 'light', 'dark']);

  await unfold(fold('Find the callers of deliver'));
  await unfold(fold('exit 1'));
  await text('Both callers send an event id, so a repeat is harmless.').waitFor();
  await turn(2).evaluate((element) => element.scrollIntoView());
  await editor.screenshot('transcript-subagent');
});

test('shows a plan, and names a cited file from the repository’s root', async () => {
  const citation = `\`\`\`4:5:${sample.repo.path('src/webhooks/deliver.ts')}\nreturn response.ok;\n\`\`\``;
  await openNewChat('Plan it', [{ prompt: 'How?', steps: [{ plan: '# Outline\n\n1. Queue it' }, { say: citation }] }]);
  await editor.webview.getByRole('link', { name: 'src/webhooks/deliver.ts:4-5', exact: true }).waitFor();
  await unfold(fold(/^Plan$/));
  await editor.webview.getByRole('heading', { level: 3, name: 'Outline' }).waitFor();
});

test('keeps its colours and borders in high contrast', async () => {
  await open(titles.retries);
  await editor.useTheme('high-contrast');
  await unfold(fold(/Edit.*backoff\.ts\+1−1/));
  const style = (selector: string, property: string) =>
    editor.webview
      .locator(selector)
      .first()
      .evaluate((element, name) => getComputedStyle(element).getPropertyValue(name), property);
  assert.equal(await style('.prompt', 'color'), 'rgb(255, 255, 255)');
  assert.match(await style('.prompt', 'border-top-color'), /^rgb\(/, 'an opaque border');
  assert.notEqual(await style('ins', 'border-left-color'), await style('del', 'border-left-color'));
  assert.notEqual(await style('.bar .hue-0', 'background-color'), await style('.bar .hue-1', 'background-color'));
  await editor.useTheme('dark');
});

test('opens the files that a chat names', async () => {
  const filler = { prompt: 'Explain.', steps: [{ say: 'A reply that wraps anew when the tab narrows. '.repeat(150) }] };
  const answer = {
    prompt: 'Where?',
    steps: [{ say: 'In `src/webhooks/backoff.ts:3`, `total.ts` and `src/gone.ts`.' }],
  };
  await openNewChat('Name some files', [filler, answer, filler]);
  await text('total.ts').waitFor();
  await turn(2).evaluate((element) => element.scrollIntoView());
  await text('src/webhooks/backoff.ts:3').click();
  await editor.tab('backoff.ts').waitFor();
  await editor.page.locator('.statusbar', { hasText: 'Ln 3, Col 1' }).waitFor();
  await seen(text('Where?'));
  await editor.webview.getByRole('link', { name: 'total.ts' }).press('Enter');
  await editor.tab('total.ts').waitFor();
  await text('src/gone.ts').click();
  await editor.toast('src/gone.ts was not found').waitFor();
  await editor.clearMessages();
});

test('follows a running chat, and keeps the reader’s place', async () => {
  const chat = await openNewChat('A running chat', turns(12));
  await unfold(fold('check 6.0'));
  const place = await top(fold('check 6.0'));
  await chat.turn('Question 13', { shell: 'make', output: 'built' }, { say: 'Half a' });
  await editor.webview.getByRole('status').getByText('New turn: Question 13').waitFor();
  await text('Half a').waitFor();
  assert.equal(await top(fold('check 6.0')), place);
  await text('$ check 6.0').waitFor();

  await unfold(fold('make'));
  await editor.webview.getByRole('button', { name: 'Latest' }).click();
  await chat.stream('Half a reply, and the rest.');
  await seen(text('Half a reply, and the rest.'));
  await text('built').waitFor();
  await chat.add({ steps: steps(30, 'more') });
  await seen(text('Reply more.29'));

  await chat.rewind(11);
  await chat.turn('Question 12, reworded');
  await turn(12).getByText('Question 12, reworded').waitFor();
  assert.equal(await editor.webview.getByRole('article').count(), 12);
});

test('chat text stays text', async () => {
  const hostile = [
    '<script>document.body.dataset.ran = "yes"</script>',
    '<img src="x" onerror="document.body.dataset.ran = \'yes\'">',
    `![pixel](${world.env.OPIK_URL_OVERRIDE ?? ''}/pixel.png)`,
    '[run](command:workbench.action.terminal.new) [code](javascript:alert(1)) [editor](vscode://settings)',
  ].join('\n\n');
  const all: Step[] = [
    { think: hostile },
    { shell: hostile, output: hostile },
    { edit: '<b>a</b>.ts', before: '', after: hostile },
    { fail: hostile },
  ];
  await openNewChat('<i>Markup</i> in a title', [{ prompt: hostile, steps: [...all, { say: hostile }] }]);
  await editor.webview.locator('.prose', { hasText: '[image: pixel]' }).waitFor();
  for (const summary of await turn(1).locator('summary').all()) {
    await unfold(summary);
  }
  await editor.webview.locator('ins', { hasText: '<script>' }).waitFor();
  assert.equal(await editor.webview.locator('main').locator('script, img, i, b, [href], [onerror]').count(), 0);
  assert.equal(await editor.webview.locator('body').getAttribute('data-ran'), null);
  const policy = await editor.webview.locator('meta[http-equiv="Content-Security-Policy"]').getAttribute('content');
  assert.match(policy ?? '', /^default-src 'none';/);
  assert.doesNotMatch(policy ?? '', /unsafe|img-src|connect-src/);
  await editor.screenshot('transcript-markup');
});

test('opens 5,000 messages at a turn, and builds only what is near', async () => {
  const chat = await world.chat('A thousand turns', sample.repo.root);
  await chat.add(...turns(1000).with(599, { prompt: 'Where is the zeppelin?', steps: steps(4, '600') }));
  await editor.row('A thousand turns').waitFor();
  await editor.run('Backstory: Search Chats');
  await editor.page.getByPlaceholder('Search titles').fill('zeppelin');
  await editor.pick('A thousand turns');
  await seen(text('Reply 600.3'));
  await text('Reply 598.3').waitFor();
  assert.equal(await top(turn(600)), 0);

  await turn(600).press('j');
  await eventually(async () => assert.equal(await top(turn(601)), 0));
  await turn(601).press('End');
  await seen(text('Reply 1000.3'));
  assert.ok((await builtSteps()) < 500);
});

test('shows and follows one turn of 5,000 messages', async () => {
  const chat = await openNewChat('One long turn', [{ prompt: 'Keep going', steps: steps(5000, 'long') }]);
  await seen(text('Reply long.1'));
  await editor.webview.getByRole('button', { name: 'Latest' }).click();
  await seen(text('Reply long.4999'));
  await chat.add({ steps: [{ say: 'All done.' }] });
  await seen(text('All done.'));
  assert.ok((await builtSteps()) < 500);
});

test('opens at a prompt that is chosen in the sidebar, and empties when the chat is forgotten', async () => {
  await openNewChat('Soon forgotten', turns(8));
  await editor.row('Soon forgotten').locator('.monaco-tl-twistie').click();
  await editor.row('Turn 3: Question 3').click();
  await eventually(async () => assert.equal(await top(turn(3)), 0));
  assert.ok(await turn(3).evaluate((element) => element === document.activeElement));

  await chooseInMenu(editor, 'Soon forgotten', 'Forget Chat');
  await editor.dialog.getByRole('button', { name: 'Forget' }).click();
  await editor.webview.getByRole('alert').getByText('no copy of this chat').waitFor();
  assert.doesNotMatch(await editor.webview.locator('main').innerText(), /Question|Soon forgotten/);
  await editor.screenshot('transcript-forgotten');
});

test('comes back at the same turn after a reload', async () => {
  await openNewChat('Before the reload', turns(30));
  await text('Reply 30.3').waitFor();
  await turn(20).evaluate((element) => {
    element.scrollIntoView();
    return new Promise((resolve) => window.addEventListener('scrollend', () => resolve(null)));
  });
  await editor.reload();
  await seen(text('Reply 20.3'));
});
