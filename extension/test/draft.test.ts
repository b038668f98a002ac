import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { Draft } from '../src/attach/draft';
import type { AttachParams, AttachPreview, CheckParams, ChooseParams } from '../src/protocol';
import { failure } from '../src/sidecar/errors';

const pullRequest = { host: 'forge.test', repo: 'acme/shop', number: 7, title: 'Retry', url: '', public: false };

class FakeForge {
  readonly asked: AttachParams[] = [];
  readonly posted: string[] = [];
  fields: Partial<AttachPreview> = {};
  down = false;
  readonly saved: ChooseParams[] = [];
  diskFull = false;
  /** Previews wait for this. */
  slowness = Promise.resolve();
  readonly voided = new Set<string>();

  choose(params: ChooseParams) {
    return this.diskFull
      ? Promise.reject(failure('The disk is full.', 'other'))
      : Promise.resolve(this.saved.push(params));
  }

  check({ previewId }: CheckParams) {
    return Promise.resolve({ void: this.voided.has(previewId) ? 'A privacy choice changed' : null });
  }

  async preview(params: AttachParams): Promise<AttachPreview> {
    const id = `preview ${this.asked.push(params)}`;
    await this.slowness;
    const comments = [{ markdown: id, html: id }];
    const rest = { problem: null, chats: [], redactions: 0, opikLinks: false, update: false, warnings: [] };
    return this.answer({ id, mode: 'brief', pullRequest, comments, ...rest, ...this.fields });
  }

  post(previewId: string) {
    if (this.voided.has(previewId)) {
      return Promise.reject(failure('Preview it again.', 'invalid'));
    }
    this.posted.push(previewId);
    return this.answer({ pullRequest, url: null, comments: 1, chatIds: [], warnings: [] });
  }

  private answer<T>(value: T): Promise<T> {
    return this.down ? Promise.reject(failure('No network.', 'network')) : Promise.resolve(value);
  }
}

async function opened(fields: Partial<AttachPreview> = {}): Promise<{ draft: Draft; forge: FakeForge }> {
  const forge = Object.assign(new FakeForge(), { fields });
  const draft = new Draft({ folder: '/shop' }, forge, () => undefined);
  await draft.change();
  return { draft, forge };
}

/** Nothing here waits for a timer, so one turn of the event loop settles it all. */
const settled = () => setImmediate();

const untick = (turnId?: string) => ({ choices: [{ chatId: 'a', turnId, selected: false }] });

test('a preview that lacks the latest change cannot be posted', async () => {
  const { draft, forge } = await opened();
  const changed = draft.change(untick('secret turn'));
  await draft.post('preview 1');
  await changed;
  await draft.post('preview 1');
  assert.deepEqual(forge.posted, []);
  await draft.post('preview 2');
  assert.deepEqual(forge.posted, ['preview 2']);
});

test('a failed preview blocks the one before it, and loses no choice', async () => {
  const { draft, forge } = await opened();
  forge.down = true;
  await draft.change(untick('secret turn'));
  assert.equal(draft.state.canPost, false);
  assert.equal(draft.state.problem?.kind, 'network');
  forge.down = false;
  await draft.change({ mode: 'full' });
  const where = { folder: '/shop', previewId: 'preview 1' };
  assert.deepEqual(forge.saved, [
    { ...where, ...untick('secret turn') },
    { ...where, mode: 'full' },
  ]);
  assert.equal(draft.state.canPost, true);
});

test('quick changes share one preview, and keep their order', async () => {
  const { draft, forge } = await opened();
  const retick = { chatId: 'a', turnId: 'one', selected: true };
  await Promise.all([draft.change(untick('one')), draft.change(untick('two')), draft.change({ choices: [retick] })]);
  assert.equal(forge.asked.length, 2);
  assert.deepEqual(forge.saved.at(-1)?.choices, [...untick('one').choices, ...untick('two').choices, retick]);
});

test('a tick is sent at once, while a preview hangs', async () => {
  const { draft, forge } = await opened();
  forge.slowness = new Promise(() => undefined);
  void draft.change();
  await settled();
  void draft.change(untick('secret turn'));
  assert.deepEqual(forge.saved.at(-1)?.choices, untick('secret turn').choices);
});

test('a tick that could not be saved blocks posting until it is', async () => {
  const { draft, forge } = await opened();
  forge.diskFull = true;
  await draft.change(untick('secret turn'));
  assert.deepEqual(
    [draft.state.canPost, draft.state.outdated, draft.state.problem?.message],
    [false, true, 'The disk is full.'],
  );
  forge.diskFull = false;
  await draft.change();
  assert.deepEqual(forge.saved.at(-1)?.choices, untick('secret turn').choices);
  assert.equal(draft.state.canPost, true);
});

test('only a void preview is made again, and that repeats no tick', async () => {
  const { draft, forge } = await opened();
  await draft.change({ ids: ['a'] });
  await draft.check();
  assert.equal(forge.asked.length, 2);
  forge.voided.add('preview 2').add('preview 3');
  await draft.check();
  await settled();
  assert.equal(draft.state.preview?.id, 'preview 4');
  assert.equal(draft.state.renewal, 'A privacy choice changed, so the preview was made again.');
  assert.deepEqual([forge.saved.length, forge.asked.at(-1)], [1, { folder: '/shop' }]);
});

test('a post that finds its preview void shows a new one, and waits to be asked again', async () => {
  const { draft, forge } = await opened();
  await settled();
  forge.voided.add('preview 1');
  await draft.post('preview 1');
  await settled();
  assert.match(draft.state.renewal ?? '', /^Posting stopped/);
  assert.deepEqual([draft.state.preview?.id, draft.state.canPost, forge.posted], ['preview 2', true, []]);
});

test('a double click posts once', async () => {
  const { draft, forge } = await opened();
  await Promise.all([draft.post('preview 1'), draft.post('preview 1')]);
  await draft.post('preview 1');
  assert.deepEqual(forge.posted, ['preview 1']);
});

test('a post that failed can be repeated', async () => {
  const { draft, forge } = await opened();
  forge.down = true;
  await draft.post('preview 1');
  assert.equal(draft.state.problem?.message, 'No network.');
  forge.down = false;
  await draft.post('preview 1');
  assert.equal(draft.state.posted?.comments, 1);
  assert.equal(draft.state.problem, undefined);
});

test('there is nothing to post without a pull request or a comment, or with a problem', async () => {
  for (const fields of [
    { pullRequest: null },
    { comments: [] },
    { problem: { kind: 'forgeToken' as const, message: '' } },
  ]) {
    assert.equal((await opened(fields)).draft.state.canPost, false);
  }
});
