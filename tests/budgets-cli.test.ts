import { expect, test } from 'vitest';
import { cliOf } from './support/cli.ts';
import { openDeck } from './support/deck.ts';

test('the commands set limits, report usage and pause everything', async () => {
  const deck = await openDeck();
  const { run, json } = cliOf(deck.world);
  await deck.call('project.create', { name: 'Shop', folder: 'shop', provider: 'scripted' });
  await deck.turn(await deck.agent({ title: '@risk' }), [{ usage: { input: 900, output: 100, costUsd: 2 } }]);

  const [project, day, usage, csv, bare] = await Promise.all([
    json('budget', 'set', '--project', 'Shop', '--tokens', '2.5M'),
    run(['budget', 'set', '--usd', '$2.50']),
    json('usage', '--days', '7'),
    run(['usage', 'export']),
    run(['budget', 'set']),
  ]);
  expect(project.limit).toEqual({ usd: 25, tokens: 2_500_000, per: 'day' });
  expect(day.stdout).toContain('warning, 80%');
  expect([usage.days.length, usage.total.costUsd]).toEqual([7, 2]);
  expect(csv.stdout).toContain(`"'@risk"`);
  expect(bare.code).toBe(2);

  expect(await json('pause')).toEqual({ paused: true });
  await deck.close();
  const refused = await run(['run', 'Hello', '--provider', 'scripted']);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('Everything is paused') });
});
