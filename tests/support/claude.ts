import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Input } from '../../src/contract/index.ts';
import type { FakeCall, FakeReply } from '../fake-model/index.ts';
import { type Deck, openDeck } from './deck.ts';
import { checkout, type World, writeFiles } from './world.ts';

/** A session of the real Claude Code on a deck. */
export async function claudeOn(deck: Deck, settings: Partial<Input<'session.create'>> = {}) {
  const id = await deck.agent({ provider: 'claude', ...settings });
  const { model } = deck.world;
  /** Sends a message that the model answers with these replies, and gives its id. */
  function prompt(...replies: FakeReply[]) {
    const trigger = `task-${randomUUID()}`;
    model.on(trigger, ...replies);
    return deck.send(id, trigger);
  }
  const tools = async () => (await deck.items(id)).filter((item) => item.type === 'tool');

  /** Runs a turn that makes these calls, answering each request alike. Gives the requests and the calls' items. */
  async function attempt(answer: 'allow' | 'deny', ...calls: FakeCall[]) {
    const before = (await tools()).length;
    let ended = false;
    const asked = new Map();
    const result = deck.result(await prompt(...calls.map((call) => ({ calls: [call] })))).finally(() => {
      ended = true;
    });
    while (!ended) {
      const next = deck.until(() =>
        deck.board().approvals.find((open) => open.sessionId === id && !asked.has(open.id)),
      );
      const approval = await Promise.race([next, result.then(() => undefined)]);
      if (!approval) break;
      asked.set(approval.id, approval.request);
      await deck.call(`approval.${answer}`, { id: approval.id });
    }
    const done = (await tools()).slice(before);
    return {
      ...(await result),
      asked: [...asked.values()],
      titles: [...asked.values()].map(({ title }) => title),
      tools: done,
      statuses: done.map(({ status }) => status),
    };
  }
  return {
    id,
    prompt,
    tools,
    attempt,
    play: async (...replies: FakeReply[]) => deck.result(await prompt(...replies)),
    session: () => deck.call('session.get', { id }),
    lastRequest: () => JSON.parse(model.requests.at(-1).raw),
  };
}

export async function openClaude(
  settings: Partial<Input<'session.create'>> = {},
  options?: Parameters<typeof openDeck>[0],
) {
  const deck = await openDeck(options);
  return { deck, world: deck.world, claude: await claudeOn(deck, settings) };
}

export const writeUserSettings = (world: World, settings: object) =>
  writeFiles(world.home, { '.claude/settings.json': JSON.stringify(settings) });

export const BUNDLED_CLAUDE = join(
  checkout,
  `node_modules/@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}/claude`,
);

/** Makes the provider's command a script that notes each start, and gives a way to read the notes. */
export async function watchStarts(deck: Deck) {
  const log = join(deck.world.base, 'starts');
  writeFiles(deck.world.base, {
    starts: '',
    'wrapper.sh': `echo "$$ $*" >> '${log}'\nexec '${BUNDLED_CLAUDE}' "$@"\n`,
  });
  await deck.call('provider.update', { id: 'claude', command: '/bin/sh', args: [join(deck.world.base, 'wrapper.sh')] });
  return () =>
    [...readFileSync(log, 'utf8').matchAll(/^(\d+) (.*)$/gm)].map(([, pid, args]) => ({ pid: Number(pid), args }));
}
