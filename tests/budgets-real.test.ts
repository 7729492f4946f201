import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDeck } from './support/deck.ts';
import { CLAUDE, CODEX, realAgent } from './support/real.ts';

const resetsAt = Math.round(Date.now() / 1000) + 3600;
const headers = {
  'anthropic-ratelimit-unified-status': 'allowed',
  'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  'anthropic-ratelimit-unified-reset': `${resetsAt}`,
  'anthropic-ratelimit-unified-5h-utilization': '0.25',
  'anthropic-ratelimit-unified-5h-reset': `${resetsAt}`,
  'anthropic-ratelimit-unified-7d-utilization': '0.5',
  'anthropic-ratelimit-unified-7d-reset': `${resetsAt + 86_400}`,
  'x-codex-primary-used-percent': '25',
  'x-codex-primary-window-minutes': '300',
  'x-codex-primary-reset-at': `${resetsAt}`,
  'x-codex-secondary-used-percent': '50',
  'x-codex-secondary-window-minutes': '10080',
  'x-codex-secondary-reset-at': `${resetsAt + 86_400}`,
};

test.for([CLAUDE, CODEX])('$name waits within its turn at a limit, and reports its windows', async (program) => {
  const deck = await openDeck();
  // Claude reports windows only under a login, with which it may also look the account up: the fake model refuses that.
  const contained = { HTTPS_PROXY: deck.world.model.url, NO_PROXY: '127.0.0.1' };
  await deck.call('provider.update', {
    id: 'claude',
    env: {
      ANTHROPIC_API_KEY: '',
      CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token',
      CLAUDE_CODE_OAUTH_SCOPES: 'user:inference user:profile',
      CLAUDE_CODE_SUBSCRIPTION_TYPE: 'max',
      ...contained,
    },
  });
  const { id, prompt } = await realAgent(deck, program, { approval: 'instant' });
  await deck.call('budget.set', { scope: 'session', id, tokens: 5000 });
  const write = (name, input) => ({
    usage: { input, output: 10 },
    calls: [{ write: join(deck.world.folder, name), text: 'x\n' }],
    headers,
  });
  // A real model is slower than a reading of usage.
  async function* after(spent) {
    await deck.sessionWhere(id, ({ tokens }) => tokens >= spent);
    yield 'Next.';
  }
  const message = await prompt(
    write('warned', 4500),
    { ...write('a', 1500), say: after(4500) },
    { ...write('b', 10), say: after(6000) },
    { say: 'Both.', headers },
  );

  await deck.sessionWhere(id, ({ hold, turn }) => turn && hold?.gate === 'budget');
  expect(existsSync(join(deck.world.folder, 'b'))).toBe(false);
  await deck.call('approval.allow', { id: (await deck.nextApproval(id)).id });
  expect(await deck.result(message)).toMatchObject({ status: 'completed', reply: 'Both.' });
  expect(existsSync(join(deck.world.folder, 'b'))).toBe(true);

  expect(await deck.call('usage.windows', {})).toMatchObject([
    { providerId: program.provider, name: '5 hours', usedPercent: 25, resetsAt: resetsAt * 1000 },
    { providerId: program.provider, name: '7 days', usedPercent: 50 },
  ]);
});
