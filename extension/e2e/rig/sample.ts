import { existsSync, readFileSync } from 'node:fs';
import type { Chat, Repo, Step, World } from './world';

export const branch = 'retry-webhooks';

export const titles = {
  /** On main. */
  rounding: 'Fix rounding in order totals',
  // On the branch, oldest first.
  cause: 'Why do webhooks get lost?',
  retries: 'Retry failed webhooks with backoff',
  docs: 'Document the retry schedule',
};

export interface Sample {
  repo: Repo;
  pullRequest: number;
  chats: Record<keyof typeof titles, Chat>;
}

const deliver = `import type { Webhook } from './types';

export async function deliver(hook: Webhook): Promise<boolean> {
  const response = await post(hook.url, hook.payload);
  return response.ok;
}
`;

const deliverWithRetries = `import { backoff, maxAttempts } from './backoff';
import type { Webhook } from './types';

export async function deliver(hook: Webhook): Promise<boolean> {
  const response = await post(hook.url, hook.payload);
  if (response.status >= 500 && hook.attempt < maxAttempts) {
    await queue.schedule(hook, backoff(hook.attempt));
  }
  return response.ok;
}
`;

const backoff = `export const maxAttempts = 6;

export function backoff(attempt: number): number {
  return 30_000 * 4 ** (attempt - 1);
}
`;

const context = {
  totalUsedTokens: 61_400,
  maxTokens: 200_000,
  categories: [
    { id: 'system_prompt', label: 'System prompt', estimatedTokens: 4_100 },
    { id: 'tools', label: 'Tools', estimatedTokens: 11_800 },
    { id: 'rules', label: 'Rules', estimatedTokens: 3_300 },
    { id: 'conversation', label: 'Conversation', estimatedTokens: 42_200 },
  ],
};

/** A small shop with one chat on main, and three on a checked-out branch that has a pull request. */
export async function sampleProject(world: World): Promise<Sample> {
  const repo = await world.repo('storefront');
  repo.write('README.md', '# Storefront\n');
  repo.write('src/webhooks/deliver.ts', deliver);
  await repo.commit('Deliver webhooks');

  const rounding = await world.chat(titles.rounding, repo.root);
  await rounding.turn(
    'Order totals are sometimes off by a cent. Round once, at the end.',
    edit(
      repo,
      'src/orders/total.ts',
      'export const total = (lines: Line[]) => Math.round(sum(lines.map(exactCents)));\n',
    ),
    { say: 'Each line was rounded before the sum. `src/orders/total.ts` now rounds only the total.' },
  );
  await repo.commit('Round order totals once');

  await repo.git('switch', '--create', branch);
  const cause = await world.chat(titles.cause, repo.root);
  await cause.turn(
    'Merchants say some order.paid webhooks never arrive. Why?',
    { read: repo.path('src/webhooks/deliver.ts'), output: deliver },
    {
      say: 'A delivery is tried once, and a failure is dropped:\n\n```4:5:src/webhooks/deliver.ts\n  const response = await post(hook.url, hook.payload);\n  return response.ok;\n```',
    },
  );
  const retries = await retriesChat(world, repo);
  const docs = await world.chat(titles.docs, repo.root);
  await docs.turn(
    'Tell merchants about the retries in the docs.',
    edit(
      repo,
      'docs/webhooks.md',
      '# Webhooks\n\nA delivery that fails with a server error is tried up to six times.\n',
    ),
    { say: 'Added the schedule to `docs/webhooks.md`.' },
  );
  await repo.commit('Document webhook retries');

  const pullRequest = await repo.openPullRequest(branch);
  await world.reachPresent();
  return { repo, pullRequest, chats: { rounding, cause, retries, docs } };
}

async function retriesChat(world: World, repo: Repo): Promise<Chat> {
  const chat = await world.chat(titles.retries, repo.root, {
    promptTokenBreakdown: context,
    usageData: { 'gpt-5': { costInCents: 42, amount: 3 } },
  });
  await chat.turn(
    'A webhook is lost when the merchant’s server is down. Retry with exponential backoff, but never on a 4xx.',
    { think: 'Timers would not survive a deploy, so the retries belong in the job queue.' },
    { read: repo.path('src/webhooks/deliver.ts'), output: deliver },
    edit(repo, 'src/webhooks/backoff.ts', backoff),
    edit(repo, 'src/webhooks/deliver.ts', deliverWithRetries),
    { shell: 'npm test -- webhooks', output: '✓ retries a 503\n✓ gives up on a 404\n\nTests: 12 passed', exitCode: 0 },
    {
      say: 'A 5xx now goes back on the job queue, so a retry **survives a deploy**. There are six attempts over about three hours; the schedule is in `src/webhooks/backoff.ts:3`.',
      tokens: [18_400, 1_250],
    },
  );
  await repo.commit('Retry failed webhooks');

  const helper = await chat.subagent('Find the callers of deliver');
  await helper.turn(
    'List every caller of deliver(), and say whether it can run twice.',
    { grep: 'deliver\\(', output: 'src/orders/pay.ts:41\nsrc/orders/refund.ts:27' },
    { say: 'Both callers send an event id, so a repeat is harmless.' },
  );
  await chat.add({
    prompt: 'Could the retries all land at once after an outage? And is a double delivery safe?',
    attached: [repo.path('src/webhooks/backoff.ts')],
    steps: [
      { task: 'Find the callers of deliver', subagent: helper.id },
      edit(
        repo,
        'src/webhooks/backoff.ts',
        backoff.replace('(attempt - 1);', '(attempt - 1) * (0.75 + Math.random() / 2);'),
      ),
      {
        shell: 'npm test -- backoff',
        output: '✗ waits 30 s after the first attempt\n\nTests: 1 failed, 3 passed',
        exitCode: 1,
      },
      edit(
        repo,
        'src/webhooks/backoff.test.ts',
        'test("first wait", () => expect(backoff(1)).toBeWithin(22_500, 37_500));\n',
      ),
      { shell: 'npm test', output: 'Tests: 148 passed', exitCode: 0 },
      {
        say: 'They could, so each wait now varies by a quarter:\n\n| Attempt | Wait |\n|---|--:|\n| 2 | 23–38 s |\n| 3 | 1.5–2.5 min |\n| 6 | 96–160 min |\n\nA double delivery is safe, because:\n\n- every payload carries an `eventId`\n- both callers keep it across retries',
        tokens: [24_900, 980],
      },
    ],
  });
  await repo.commit('Spread retries out');
  return chat;
}

/** Changes a file, and returns the step that records it. */
export function edit(repo: Repo, name: string, after: string): Step {
  const path = repo.path(name);
  const before = existsSync(path) ? readFileSync(path, 'utf8') : '';
  repo.write(name, after);
  return { edit: path, before, after };
}
