import { expect, test } from 'vitest';
import { worldForTest } from '../support/deck.ts';
import { runChaos } from './chaos.ts';

test('a busy hub keeps its promises through kills of itself and of both agent programs', {
  timeout: 300_000,
}, async () => {
  const { killed, acknowledged } = await runChaos(await worldForTest(), { kills: 6, seed: 1 });
  expect(killed).toEqual({ hub: 4, claude: 1, codex: 1 });
  for (const kind of ['messages', 'answers', 'cards']) expect(acknowledged[kind], kind).toBeGreaterThan(0);
});
