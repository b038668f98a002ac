import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Draft } from '../src/attach/draft';
import type { AttachParams, AttachPreview } from '../src/protocol';
import { failure } from '../src/sidecar/errors';

const pullRequest = { host: 'forge.test', repo: 'acme/shop', number: 7, title: 'Retry', url: '', public: false };

class FakeForge {
  readonly asked: AttachParams[] = [];
  readonly posted: string[] = [];
  fields: Partial<AttachPreview> = {};
  down = false;

  preview(params: AttachParams): Promise<AttachPreview> {
    const id = `preview ${this.asked.push(params)}`;
    const comments = [{ markdown: id, html: id }];
    const rest = { problem: null, chats: [], redactions: 0, opikLinks: false, update: false, warnings: [] };
    return this.answer({ id, mode: 'brief', pullRequest, comments, ...rest, ...this.fields });
  }

  post(previewId: string) {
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
  assert.deepEqual(forge.asked.at(-1), { folder: '/shop', mode: 'full', ...untick('secret turn') });
  assert.equal(draft.state.canPost, true);
});

test('quick changes share one preview, and keep their order', async () => {
  const { draft, forge } = await opened();
  const retick = { chatId: 'a', turnId: 'one', selected: true };
  await Promise.all([draft.change(untick('one')), draft.change(untick('two')), draft.change({ choices: [retick] })]);
  assert.equal(forge.asked.length, 2);
  assert.deepEqual(forge.asked[1]?.choices, [...untick('one').choices, ...untick('two').choices, retick]);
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
