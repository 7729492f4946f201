import { expect, test } from 'vitest';
import { cliOf } from './support/cli.ts';
import { openDeck } from './support/deck.ts';

test('the repeat commands list, change, pause, run and delete a task', async () => {
  const deck = await openDeck();
  const { run, json } = cliOf(deck.world);
  const { id } = await json('repeat', 'add', '--prompt', 'Hello', '--provider', 'scripted', '--every', '90 min');
  expect(await json('repeat', 'set', id, '--prompt', 'Tidy up')).toMatchObject({ prompt: 'Tidy up' });
  const { sessionId } = await json('repeat', 'run', id);
  expect(await json('repeat', 'history', id)).toMatchObject([{ sessionId }]);

  expect(await json('repeat', 'pause', id)).toMatchObject({ paused: true });
  const [list, shown] = await Promise.all([run(['repeat', 'list']), run(['repeat', 'show', id])]);
  expect(list.stdout).toMatch(new RegExp(`${id}.*paused`));
  expect(shown.stdout).toContain('Tidy up');
  expect(await json('repeat', 'resume', id)).toMatchObject({ paused: false });

  await json('repeat', 'delete', id);
  expect(await json('repeat', 'list')).toEqual([]);
});

test('the orchestrator commands list, run, pause and resume one, and the budget commands reset its limit', async () => {
  const deck = await openDeck();
  const { run, json } = cliOf(deck.world);
  await json(...'orchestrator add --name Prices --goal Convert --provider scripted --every 24h'.split(' '));
  expect(await json('orchestrator', 'timeline', 'Prices')).toEqual([]);
  await json('orchestrator', 'run', 'Prices');
  await deck.until(() => deck.board().sessions.length === 1);
  expect(await json('orchestrator', 'timeline', 'Prices')).toMatchObject([{ type: 'fire' }]);

  expect(await json('orchestrator', 'pause', 'Prices')).toMatchObject({ status: 'paused' });
  const [list, shown] = await Promise.all([run(['orchestrator', 'list']), run(['orchestrator', 'show', 'Prices'])]);
  expect(list.stdout).toMatch(/Prices +paused/);
  expect(shown.stdout).toContain('Convert');
  expect(await json('orchestrator', 'resume', 'Prices')).toMatchObject({ status: 'active' });

  const owner = ['--orchestrator', 'Prices'];
  const { limit } = await json('budget', 'show', ...owner);
  expect((await json('budget', 'set', ...owner, '--usd', '7')).limit.usd).toBe(7);
  expect((await run(['budget', 'list'])).stdout).toMatch(/Prices.*\$7/);
  expect((await json('budget', 'reset', ...owner)).limit).toEqual(limit);
});
