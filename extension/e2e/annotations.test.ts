import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before } from 'node:test';
import { edit, eventually, sampleProject, World, type Editor, type Sample } from './rig';
import { openSample, stepsIn } from './rig/gestures';
import { drawnAt, goTo, hoverAt, lineWith, openFile } from './rig/lines';

const deliver = 'src/webhooks/deliver.ts';
const markup = '[run](command:workbench.action.closeAllEditors) ![i](http://127.0.0.1:9/i.png) <b>bold</b> $(zap)';
let world: World;
let sample: Sample;
let editor: Editor;
const step = stepsIn(() => editor);

const signing = `
export function sign(payload: string, secret: string): string {
  const hmac = createHmac('sha256', secret);
  return hmac.update(payload).digest('hex');
}
`;

const alerting = `
export async function giveUp(hook: Webhook): Promise<void> {
  await deadLetters.add(hook);
  const missed = await deadLetters.countFor(hook.merchant);
  if (missed === 1) {
    await mail.send(hook.merchant, 'webhooks-failing');
  }
}
`;

before(async () => {
  world = await World.start();
  sample = await sampleProject(world);
  const { repo } = sample;
  const append = (text: string) => edit(repo, deliver, readFileSync(repo.path(deliver), 'utf8') + text);
  const signs = await world.chat('Sign webhook payloads', repo.root);
  await signs.turn('Let merchants verify that a webhook came from us.', {
    say: 'I would sign each payload with HMAC-SHA256, using the merchant’s secret. Shall I go ahead?',
  });
  await signs.turn('yes', append(signing), { say: 'Payloads are now signed.' });
  await repo.commit('Sign payloads');
  const alerts = await world.chat('Tell merchants of failures', repo.root);
  await alerts.turn('Email the merchant when we give up, but only once.', append(alerting));
  await repo.commit('Tell merchants');

  const rates = await world.chat('List the rates', repo.root);
  const rate = (n: number) => `export const rate${n} = { zone: ${n}, cents: ${n * 7} };\n`;
  const lines = Array.from({ length: 5000 }, (_, n) => rate(n));
  await rates.turn(markup, edit(repo, 'src/rates.ts', lines.join('')));
  repo.write('src/rates.ts', lines.map((line, n) => (n % 10 === 5 ? `// zone ${n} is closed\n` : line)).join(''));
  await repo.commit('List the rates');
  editor = await openSample(world, sample);
});

after(() => world.close());

const shows = (text: string, expected: RegExp, bar = 'solid') =>
  eventually(async () => {
    const drawn = await drawnAt(editor, text);
    assert.match(drawn.before, expected);
    assert.equal(drawn.bar, bar);
    return drawn;
  });

step('each run has its request and age, in its chat’s colour, and other lines have nothing', async () => {
  await openFile(editor, sample.repo.path(deliver), 'await post');
  assert.deepEqual(await drawnAt(editor, 'import { backoff'), { before: '', after: '', colour: '', bar: 'none' });
  await editor.run('Backstory: Toggle Prompt Annotations');
  const retry = await shows('response.status', /^\d+[hm] · A webhook is lost/);
  assert.equal((await shows('queue.schedule', /server is down/)).colour, retry.colour);
  const others = [await shows('digest', /^$/), await shows('mail.send', /^$/)];
  assert.equal(new Set([retry, ...others].map(({ colour }) => colour)).size, 3);
  await shows('await post', /^$/, 'none');
});

step('marks follow typing, and a changed line looks different', async () => {
  await goTo(editor, 'import type');
  await editor.page.keyboard.type('\n// Sent at least once. ');
  await shows('Sent at least once', /^$/, 'none');
  await goTo(editor, 'missed === 1');
  await editor.page.keyboard.press('ArrowLeft');
  await editor.page.keyboard.press('ArrowLeft');
  await editor.page.keyboard.press('ArrowLeft');
  await editor.page.keyboard.type('0');
  await shows('missed === 10', /changed since/, 'dotted');
  await shows('response.status', /A webhook is lost/);
  await editor.screenshot('annotations', ['dark', 'light', 'high-contrast', 'high-contrast-light']);
  await editor.useTheme('dark');
});

step('a hover gives the request and the proposal, and opens the edit beside the file', async () => {
  const hover = await hoverAt(editor, 'digest');
  const commit = (await sample.repo.git('rev-parse', 'HEAD~2')).slice(0, 7);
  const facts = [
    'Sign webhook payloads',
    'Let merchants verify',
    '“yes” accepted',
    'Shall I go ahead',
    'Cursor',
    commit,
  ];
  const text = await hover.innerText();
  assert.deepEqual(
    facts.filter((fact) => !text.includes(fact)),
    [],
  );
  await editor.screenshot('hover', ['dark']);
  await hover.getByText('Open Turn').click();
  await editor.webview.getByText('createHmac').waitFor();
  assert.ok(await lineWith(editor, 'digest').isVisible());
  await editor.screenshot('turn-beside');
  await editor.tab('Sign webhook').getByRole('button', { name: /Close/ }).click();
});

step('a hover attaches its turn', async () => {
  await (await hoverAt(editor, 'mail.send')).getByText('Attach This Turn').click();
  await editor.webview.getByText('1 chat · 1 turn').waitFor();
  assert.ok(await editor.webview.getByRole('checkbox', { name: /Tell merchants of failures/ }).isChecked());
  await editor.tab('Attach to PR').getByRole('button', { name: /Close/ }).click();
});

step('both sides of git’s diff are annotated', async () => {
  await goTo(editor, 'missed === 10');
  await editor.run('File: Save All Files');
  await editor.page.locator('.editor-actions').getByRole('button', { name: 'Open Changes' }).click();
  await editor.page.locator('.monaco-diff-editor.side-by-side').waitFor();
  await shows('missed === 1)', /^$/);
  await shows('missed === 10', /changed since/, 'dotted');
  assert.match(await (await hoverAt(editor, 'missed === 1)')).innerText(), /Pull Request #1/);
  await editor.screenshot('annotations-diff');
  await editor.closeTabs();
});

step('a file of 5,000 lines is marked to its end in any language, and chat text stays text', async () => {
  await openFile(editor, sample.repo.path('src/rates.ts'), 'rate0 =');
  await shows('rate0 =', /\[run\]\(command/);
  await editor.run('Change Language Mode');
  await editor.page.getByPlaceholder('Select Language Mode').fill('Plain Text');
  await editor.pick('Plain Text');
  await editor.page.locator('.statusbar-item', { hasText: 'Plain Text' }).waitFor();
  await goTo(editor, 'rate1 =');
  await editor.page.keyboard.type('\n// One more. ');
  await editor.page.keyboard.press('Control+End');
  await shows('rate4996 =', /\[run\]\(command/);
  await shows('zone 4995 is closed', /^$/, 'none');
  const hover = await hoverAt(editor, 'rate4996 =');
  assert.ok((await hover.innerText()).replaceAll('\u200b', '').includes(markup));
  assert.equal(await hover.locator('blockquote :is(a, img, b, .codicon)').count(), 0);
  await editor.run('View: Revert and Close Editor');
});

step('where lines wrap, the request follows the text', async () => {
  await openFile(editor, sample.repo.path('docs/webhooks.md'), 'tried up to six times');
  await shows('tried up to six times', /^$/);
  await eventually(async () => assert.match((await drawnAt(editor, '# Webhooks')).after, /Tell merchants about/));
  await editor.screenshot('annotations-wrapped');
});

step('the annotations go, and the hint shows on the current line once it is turned on', async () => {
  await openFile(editor, sample.repo.path(deliver), 'await post');
  await shows('response.status', /A webhook is lost/);
  await editor.run('Backstory: Toggle Prompt Annotations');
  await shows('response.status', /^$/, 'none');
  editor.server.configure({ 'backstory.currentLineHint': true });
  await editor.reload();
  await openFile(editor, sample.repo.path(deliver), 'await post');
  await goTo(editor, 'createHmac');
  await eventually(async () => assert.match((await drawnAt(editor, 'createHmac')).after, /^Cursor · .*Let merchants/));
  assert.equal((await drawnAt(editor, 'digest')).after, '');
  await editor.screenshot('hint');
});
