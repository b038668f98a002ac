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
import { edit } from './rig/sample';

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

/** Waits until a mark is what the eye meets at its place: not scrolled away, cut off or covered. */
async function marked(kind: 'match' | 'written', words: string, within = 'main'): Promise<void> {
  await eventually(async () => {
    const marks = editor.webview.locator(within).locator(`mark.${kind}`);
    assert.equal((await marks.allTextContents()).join(''), words);
    const inSight = await marks.evaluateAll(([mark]) => {
      const box = mark?.getClientRects()[0];
      return box && mark.contains(document.elementFromPoint(box.left + 2, box.top + box.height / 2));
    });
    assert.ok(inSight, `“${words}” is out of sight`);
  });
}

const findBox = () => editor.webview.getByRole('textbox', { name: 'Find in the chat' });
const counted = (count: string) => editor.webview.getByRole('search').getByText(count, { exact: true }).waitFor();

async function find(words: string): Promise<void> {
  await editor.webview.locator('body').press('Control+f');
  await findBox().fill(words);
}

async function openResult(query: string, title: string, snippet: string): Promise<void> {
  await editor.row(title).waitFor();
  await editor.run('Backstory: Search Chats');
  await editor.page.getByPlaceholder('Search titles').fill(query);
  // The chat is listed before anything is typed, too, but with no snippet.
  await editor.pick(new RegExp(`${title}.*${snippet}`, 's'));
}

const lines = (count: number, label: string) => Array.from({ length: count }, (_, i) => `${label} ${i}\n`).join('');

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

test('finds text wherever the chat holds it, and follows the chat', async () => {
  const chat = await world.chat('Needles in a haystack', sample.repo.root);
  const helper = await chat.subagent('Look around');
  await helper.turn('Look.', { think: 'Hm.\n\nA quokka, in a subagent.' });
  const hiding: Turn = {
    prompt: `${lines(80, 'Log line')}A Quokka, late in a prompt.`,
    steps: [
      ...steps(400, 'hay'),
      { say: 'A quo**kka**, in two pieces, and [a link](https://a.test/quokka) that hides one.' },
      { think: 'Let me see.\n\nA quokka, in thinking.' },
      { shell: 'ls', output: `${lines(90, 'file')}quokka.txt` },
      { edit: 'zoo.txt', before: '', after: `${lines(700, 'cage')}${'wide '.repeat(80)}quokka\n` },
      { task: 'Look around', subagent: helper.id },
    ],
  };
  await chat.add(...turns(60).with(39, hiding));
  await open('Needles in a haystack');
  await find('quokka');
  const places = ['.prompt', '.run > .prose', '.aside', '.output', '.diff', '.subagent'];
  for (const [i, place] of places.entries()) {
    await counted(`${i + 1} of 6`);
    await marked('match', i === 0 ? 'Quokka' : 'quokka', place);
    await editor.page.keyboard.press(i % 2 ? 'F3' : 'Enter');
  }
  await counted('1 of 6');
  await findBox().press('Shift+Enter');
  await marked('match', 'quokka', '.subagent');
  await editor.webview.locator('[aria-live]', { hasText: /6 of 6 for “quokka”.*in a subagent/s }).waitFor();

  await chat.turn('One more quokka');
  await counted('6 of 7');
  await marked('match', 'quokka', '.subagent');
  await editor.webview.getByRole('button', { name: 'Previous match' }).click();
  await marked('match', 'quokka', '.diff');

  await findBox().fill('');
  await findBox().pressSequentially('jk');
  await counted('No results');
  await findBox().press('Escape');
  await text('Reply hay.13').dblclick({ position: { x: 10, y: 8 } });
  await editor.page.keyboard.press('Control+f');
  await marked('match', 'Reply', '.prose:has-text("Reply hay.13")');
  await findBox().fill('hay.1');
  await counted('5 of 111');
  await eventually(async () => {
    const tinted = await turn(40).evaluate(() => Array.from(CSS.highlights.get('match') ?? [], String));
    assert.deepEqual([...new Set(tinted)], ['hay.1']);
  });
  await editor.screenshot('transcript-find', ['high-contrast', 'high-contrast-light', 'light', 'dark']);
  await findBox().press('Escape');
  await findBox().waitFor({ state: 'hidden' });
  assert.equal(await editor.webview.locator('mark').count(), 0);
  assert.ok(await turn(40).evaluate((element) => element === document.activeElement));
});

test('opens a search result at its match, with a way to the others', async () => {
  const chat = await world.chat('Three hits', sample.repo.root);
  await chat.add(
    { prompt: 'Bill them.', steps: [{ think: '🧾 An invoice is due.' }] },
    { prompt: 'Go on.', steps: [...steps(150, 'filler'), { say: '🧾 So `calculateInvoiceTotal` adds the café.' }] },
  );
  await openResult('"cafe invoice"', 'Three hits', 'adds the');
  await counted('2 of 3');
  await marked('match', 'Invoice', 'code');
  await editor.page.keyboard.press('Enter');
  await counted('3 of 3');
  await marked('match', 'café');
  await editor.screenshot('transcript-result');
  await editor.page.keyboard.press('Enter');
  await marked('match', 'invoice', '.aside');
});

test('opens beside a file, at the edit that wrote its line', async () => {
  const chat = await world.chat('Write the rates', sample.repo.root);
  const helper = await chat.subagent('Write the table');
  const table = 'CREATE TABLE regional_rates (\n  region_code TEXT PRIMARY KEY,\n  basis_points INTEGER\n);\n';
  sample.repo.write('db/rates.sql', table);
  await helper.turn('Write it.', { shell: `cat > db/rates.sql <<'EOF'\n${table}EOF`, output: '', exitCode: 0 });
  const path = 'src/billing/taxes/regional/europe/reducedRates.ts';
  const rates = Array.from({ length: 60 }, (_, i) => `export const reducedRate${i} = lookUpRate('zone-${i}');\n`);
  await chat.turn(
    'Add the rates. The old ones are in src/webhooks/deliver.ts:4, as of 10:30.',
    ...steps(100, 'rates'),
    edit(sample.repo, path, rates.join('')),
    { task: 'Write the table', subagent: helper.id },
    { say: 'See src/webhooks/backoff.ts:3, or localhost:3000.' },
  );
  await open('Write the rates');
  const why = async (name: string, line: number) => {
    await editor.quickOpen(`${name}:${line}`, name);
    await editor.page.locator('.statusbar', { hasText: `Ln ${line}, Col 1` }).waitFor();
    await editor.run('Backstory: Why Is This Line Here?');
  };
  await why('reducedRates.ts', 45);
  await marked('written', `+${rates[44]?.trim()}`, '.diff');
  await editor.page.locator('.view-line', { hasText: 'reducedRate44' }).waitFor();
  await editor.clearMessages();
  assert.equal(await editor.tab('Write the rates').locator('.italic').count(), 0, 'the tab is no preview');
  await editor.screenshot('transcript-edit', ['high-contrast', 'light', 'dark']);

  await editor.tab('reducedRates.ts').click();
  await why('rates.sql', 3);
  await marked('written', '  basis_points INTEGER', '.subagent');
  await editor.page.locator('.view-line', { hasText: 'basis_points' }).waitFor();
  await editor.clearMessages();

  const links = editor.webview.locator('.prompt, .prose').getByRole('link');
  assert.deepEqual(await links.allTextContents(), ['src/webhooks/deliver.ts:4', 'src/webhooks/backoff.ts:3']);
  const size = editor.page.viewportSize();
  await editor.page.setViewportSize({ width: 900, height: 860 });
  const row = fold('reducedRates.ts').first();
  await row.scrollIntoViewIfNeeded();
  await eventually(async () => {
    const fits = await row.evaluate((summary) => {
      const [subject, folders, name] = ['.subject', '.folders', '.file-name'].map((part) =>
        summary.querySelector(part),
      );
      const right = (part?: Element | null) => Math.round(part?.getBoundingClientRect().right ?? NaN);
      return {
        narrow: window.innerWidth < 340,
        foldersCut: folders && folders.scrollWidth > folders.clientWidth,
        nameWhole: right(name) <= right(subject) && summary.clientHeight < 30,
      };
    });
    assert.deepEqual(fits, { narrow: true, foldersCut: true, nameWhole: true });
  });
  await editor.screenshot('transcript-narrow');
  await editor.page.setViewportSize(size ?? { width: 1360, height: 860 });
  await links.last().click();
  await editor.tab('backoff.ts').waitFor();
});

test('opens 5,000 messages at a turn, and builds only what is near', async () => {
  const chat = await world.chat('A thousand turns', sample.repo.root);
  await chat.add(...turns(1000).with(599, { prompt: 'Where is the zeppelin?', steps: steps(4, '600') }));
  await openResult('zeppelin', 'A thousand turns', 'Where is');
  await marked('match', 'zeppelin');
  await seen(text('Reply 600.3'));
  await text('Reply 598.3').waitFor();

  await findBox().press('Escape');
  await turn(600).press('j');
  await eventually(async () => assert.equal(await top(turn(601)), 0));
  await turn(601).press('End');
  await seen(text('Reply 1000.3'));

  await find('reply 77.');
  await counted('1 of 2');
  await marked('match', 'Reply 77.');
  assert.ok((await builtSteps()) < 500);
});

test('shows and follows one turn of 5,000 messages', async () => {
  const chat = await openNewChat('One long turn', [{ prompt: 'Keep going', steps: steps(5000, 'long') }]);
  await seen(text('Reply long.1'));
  await editor.webview.getByRole('button', { name: 'Latest' }).click();
  await seen(text('Reply long.4999'));
  await chat.add({ steps: [{ say: 'All done.' }] });
  await seen(text('All done.'));
  await find('long.2500');
  await counted('1 of 1');
  await marked('match', 'long.2500', '.output');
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
