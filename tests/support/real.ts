import { randomUUID } from 'node:crypto';
import type { FakeReply } from '../fake-model/index.ts';
import type { Deck } from './deck.ts';

export const CLAUDE = { name: 'Claude', provider: 'claude' };
export const CODEX = { name: 'Codex in code mode', provider: 'codex' };
export const CODEX_DIRECT = { name: 'Codex with direct tools', provider: 'codex', model: 'gpt-5.5' };
export const GEMINI = { name: 'Gemini CLI', provider: 'gemini' };
export const addGemini = (deck: Pick<Deck, 'call'>) =>
  deck.call('provider.add', { id: 'gemini', kind: 'acp', preset: 'gemini' });
export const PROGRAMS = [CLAUDE, CODEX, CODEX_DIRECT];

/** A session of a real agent program, titled with the program's name. */
export async function realAgent(
  deck: Pick<Deck, 'call' | 'send' | 'result' | 'items' | 'world'>,
  { name, ...program }: { name: string; provider: string; model?: string },
  settings = {},
) {
  const { id } = await deck.call('session.create', { folder: 'shop', title: name, ...program, ...settings });
  /** Sends a message that the model answers with these replies, and gives its id. */
  function prompt(...replies: FakeReply[]) {
    const trigger = `task-${randomUUID()}`;
    deck.world.model.on(trigger, ...replies);
    return deck.send(id, trigger);
  }
  return {
    id,
    prompt,
    play: async (...replies: FakeReply[]) => deck.result(await prompt(...replies)),
    tools: async () => (await deck.items(id)).filter((item) => item.type === 'tool'),
  };
}
