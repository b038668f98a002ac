import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { test, type TestContext } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { CancellationTokenSource, type Event } from 'vscode-jsonrpc/node';
import { Interrupted } from '../src/sidecar/connection';
import { Cancelled, failure } from '../src/sidecar/errors';
import { Sidecar, type SidecarOptions } from '../src/sidecar/sidecar';

const fake = (mode = '') =>
  Promise.resolve({ path: process.execPath, args: [resolve('extension/test/fakeSidecar.mjs'), mode] });
const unused = () => Promise.reject(new Error('not expected'));
const ignore = () => undefined;

function start(t: TestContext, program: SidecarOptions['program'] = fake, secondMs?: number): Sidecar {
  const sidecar = new Sidecar({
    program,
    initializeParams: () => ({ folders: [] }),
    handlers: {
      'editor/secret': ({ host }) => Promise.resolve({ values: [`for ${host}`] }),
      'editor/readFile': unused,
      'editor/readDirectory': unused,
    },
    log: { info: ignore, warn: ignore, error: ignore },
    backOffMs: 1,
    secondMs,
  });
  t.after(() => sidecar.stop());
  void sidecar.start();
  return sidecar;
}

const ask = (sidecar: Sidecar, query: string) => sidecar.request('chats/search', { query });
const next = <T>(event: Event<T>) => new Promise<T>((done) => event(done));
const pidOf = async (sidecar: Sidecar) => Number((await sidecar.started()).version);

test('a request waits for the start, and the sidecar can call back', async (t) => {
  assert.deepEqual(await ask(start(t), 'secret'), { values: ['for forge.test'] });
});

test('an error carries its problem', async (t) => {
  await assert.rejects(ask(start(t), 'network'), {
    problem: { kind: 'network', message: 'A problem of kind network.' },
  });
});

test('a request can be cancelled', async (t) => {
  const sidecar = start(t);
  const source = new CancellationTokenSource();
  const pending = sidecar.request('chats/search', { query: 'hang' }, source.token);
  assert.deepEqual(await next(sidecar.onDidProgress), { task: 'index', done: 1, total: 2 });
  source.cancel();
  await assert.rejects(pending, Cancelled);
});

test('a crash rejects pending requests, and a new process announces a change', async (t) => {
  const sidecar = start(t);
  const first = await pidOf(sidecar);
  const changed = next(sidecar.onDidChangeChats);
  await Promise.all(['hang', 'crash'].map((query) => assert.rejects(ask(sidecar, query), Interrupted)));
  assert.deepEqual(await ask(sidecar, 'ok'), { hits: [] });
  await changed;
  assert.notEqual(await pidOf(sidecar), first);
});

test('restarts end at the fifth crash, until it is started by hand', async (t) => {
  let launches = 0;
  const sidecar = start(t, () => fake(++launches <= 5 ? 'crash' : ''));
  await assert.rejects(ask(sidecar, 'ok'), /stopped 5 times in a row \(exit status 3\)/);
  assert.equal(launches, 5);
  await sidecar.start();
  assert.deepEqual(await ask(sidecar, 'ok'), { hits: [] });
});

test('a program that cannot be run is reported', async (t) => {
  await assert.rejects(
    ask(
      start(t, () => Promise.resolve({ path: resolve('no-such-program'), args: [] })),
      'ok',
    ),
    /ENOENT/,
  );
  await assert.rejects(
    ask(
      start(t, () => Promise.reject(failure('Wrong platform.'))),
      'ok',
    ),
    /Wrong platform/,
  );
});

test('a refusal to start is not retried', async (t) => {
  let launches = 0;
  const sidecar = start(t, () => fake(++launches === 1 ? 'refuse' : ''));
  await assert.rejects(ask(sidecar, 'ok'), /damagedIndex/);
  assert.equal(launches, 1);
});

test('a newer index stops the sidecar', async (t) => {
  const sidecar = start(t);
  await assert.rejects(ask(sidecar, 'newerIndex'));
  await assert.rejects(ask(sidecar, 'ok'), /newerIndex/);
});

test('starts that overlap leave one process, and a stop leaves none', async (t) => {
  const sidecar = start(t);
  const first = await pidOf(sidecar);
  await Promise.all([sidecar.start(), sidecar.start()]);
  const second = await pidOf(sidecar);
  await sidecar.stop();
  for (const pid of [first, second]) {
    assert.throws(() => process.kill(pid, 0), { code: 'ESRCH' });
  }
});

const needsSignals = { skip: process.platform === 'win32' && 'Windows cannot stop a process with a signal' };
const quickSecondMs = 150;

test('a sidecar that hangs is said to, then replaced, and only what it held is dropped', needsSignals, async (t) => {
  const sidecar = start(t, fake, quickSecondMs);
  const first = await pidOf(sidecar);
  process.kill(first, 'SIGSTOP');
  const dropped = assert.rejects(ask(sidecar, 'ok'), Interrupted);
  assert.equal((await next(sidecar.onDidChangeState)).kind, 'stalled');
  assert.deepEqual(await ask(sidecar, 'ok'), { hits: [] });
  await dropped;
  assert.notEqual(await pidOf(sidecar), first);
  assert.throws(() => process.kill(first, 0), { code: 'ESRCH' });
});

test('a stalled sidecar that speaks again is kept, and loses no request', needsSignals, async (t) => {
  const sidecar = start(t, fake, 2 * quickSecondMs);
  const first = await pidOf(sidecar);
  process.kill(first, 'SIGSTOP');
  const held = ask(sidecar, 'ok');
  await next(sidecar.onDidChangeState);
  process.kill(first, 'SIGCONT');
  await next(sidecar.onDidChangeChats);
  assert.deepEqual(await held, { hits: [] });
  assert.equal(await pidOf(sidecar), first);
});

test('neither a sleep of the machine nor a long request is a hang', needsSignals, async (t) => {
  const sidecar = start(t, fake, quickSecondMs);
  const first = await pidOf(sidecar);
  const source = new CancellationTokenSource();
  const long = sidecar.request('chats/search', { query: 'hang' }, source.token);
  const longerThanPatience = 12 * quickSecondMs;
  process.kill(first, 'SIGSTOP');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, longerThanPatience);
  await setTimeout(1); // The watchdog wakes first.
  process.kill(first, 'SIGCONT');
  await setTimeout(longerThanPatience);
  source.cancel();
  await assert.rejects(long, Cancelled);
  assert.equal(await pidOf(sidecar), first);
});
