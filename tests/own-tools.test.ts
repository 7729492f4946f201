import { expect, test, vi } from 'vitest';
import { watchStarts } from './support/claude.ts';
import { openDeck } from './support/deck.ts';
import { PROGRAMS, realAgent } from './support/real.ts';

const claim = (input = {}) => ({ calls: [{ crewdeck: 'changes_claim', input }] });
const DESCRIPTION = 'Crewdeck cannot tell whose change it is';

test.each(PROGRAMS)("$name has Crewdeck's tools from the start, in plan mode and after a resume", async (program) => {
  let deck = await openDeck();
  const { world } = deck;
  const agent = await realAgent(deck, program, { mode: 'plan' });
  expect((await agent.play(claim({ mine: ['a', 'b'] }))).status).toBe('completed');
  await deck.call('session.update', { id: agent.id, mode: 'act' });
  const call = { name: 'Crewdeck', title: 'changes claim (mine: a, b)', status: 'done' };
  expect(await agent.tools()).toMatchObject([call]);
  expect(world.model.requests[0].raw).toContain(DESCRIPTION);
  expect(world.model.requests[1].raw).toContain('stillUncertain');

  await deck.close();
  deck = await openDeck({ world });
  const before = world.model.requests.length;
  world.model.on('Once more', claim({ mine: 7 }), claim());
  await deck.turn(agent.id, 'Once more');
  expect(world.model.requests[before].raw).toContain(DESCRIPTION);
  expect((await deck.items(agent.id)).filter(({ type }) => type === 'tool').slice(1)).toMatchObject([
    { status: 'failed', output: expect.stringContaining('mine: expected array') },
    { status: 'done', title: 'changes claim', output: '{"stillUncertain":[]}' },
  ]);
});

test("Claude has them on a spare process, beside the user's own servers and with tool search on", async () => {
  const deck = await openDeck();
  const { world } = deck;
  const projects = { [world.folder]: { mcpServers: { own: { command: '/bin/true' } } } };
  world.write({
    '../.claude/.claude.json': JSON.stringify({ projects }),
    '../.claude/settings.json': JSON.stringify({ env: { ENABLE_TOOL_SEARCH: 'true' } }),
  });
  const agent = await realAgent(deck, PROGRAMS[0]);
  const starts = await watchStarts(deck);
  await vi.waitUntil(() => starts().some(({ args }) => args.includes('--await-claim')), 20_000);
  await agent.play(claim());
  expect(starts().filter(({ args }) => !args.includes('--await-claim'))).toEqual([]);
  expect(await agent.tools()).toMatchObject([{ status: 'done' }]);
  const { tools } = JSON.parse(world.model.requests[0].raw);
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['ToolSearch', 'mcp__crewdeck__changes_claim']));
  expect(tools.find(({ name }) => name === 'mcp__crewdeck__changes_claim').defer_loading).toBeUndefined();
});
