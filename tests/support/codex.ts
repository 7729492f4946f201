import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Input } from '../../src/contract/index.ts';
import type { FakeReply } from '../fake-model/index.ts';
import { openDeck } from './deck.ts';
import type { World } from './world.ts';

export const configPath = (world: World) => join(world.env.CODEX_HOME, 'config.toml');

export function editConfig(world: World, change: (text: string) => string) {
  writeFileSync(configPath(world), change(readFileSync(configPath(world), 'utf8')));
}

let prompts = 0;

/** A deck with one session on the real Codex program. */
export async function openCodex(settings: Partial<Input<'session.create'>> = {}, given?: World) {
  const deck = await openDeck({ world: given });
  const { world } = deck;
  const id = await deck.agent({ provider: 'codex', ...settings });
  /** Sends a message that the model answers with `replies`, and gives the end of its turn. */
  async function play(...replies: FakeReply[]) {
    const prompt = `Task ${++prompts}.`;
    world.model.on(prompt, ...replies);
    return deck.turn(id, prompt);
  }
  /** Answers the next approval, and gives what it asked. */
  async function answer(verb: 'allow' | 'deny', more = {}) {
    const approval = await deck.nextApproval(id);
    await deck.call(`approval.${verb}`, { id: approval.id, ...more });
    return approval.request;
  }
  return {
    deck,
    world,
    model: world.model,
    id,
    play,
    answer,
    tools: async () => (await deck.items(id)).filter((item) => item.type === 'tool'),
    notices: async () => (await deck.items(id)).flatMap((item) => (item.type === 'notice' ? item.text : [])),
    lastRequest: () => JSON.parse(world.model.requests.at(-1)?.raw ?? ''),
  };
}
