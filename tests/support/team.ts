import { expect } from 'vitest';
import type { Deck } from './deck.ts';

/** A step that calls one of Crewdeck's tools. */
export const tool = (call: string, input: object = {}) => ({ call, input });

const worded = (script: string | object[]) => (typeof script === 'string' ? script : JSON.stringify(script));

/** Steps that hand a text, or a script of its own, to another scripted agent. */
export const relay = (targetChatId: string, script: string | object[], more = {}) =>
  tool('agent_send', { targetChatId, message: worded(script), ...more });
export const spawn = (name: string, script: string | object[]) =>
  tool('spawn_subagent', { name, prompt: worded(script) });

/** Plays a turn, and gives what each of its calls answered: the result, or the words of a refusal. */
export async function answers(deck: Deck, id: string, steps: object[]) {
  const messageId = await deck.send(id, steps);
  expect((await deck.result(messageId)).status).toBe('completed');
  const items = await deck.items(id);
  const { turnId } = items.find((item) => item.type === 'message' && item.messageId === messageId) ?? {};
  return items.flatMap((item) =>
    item.type === 'tool' && item.turnId === turnId
      ? [item.status === 'done' && item.name === 'Crewdeck' ? JSON.parse(item.output) : item.output]
      : [],
  );
}

/** Waits until no session runs or is about to, and none waits on another. */
export async function quiet(deck: Deck) {
  const isQuiet = ({ sessions, edges, tasks }: ReturnType<Deck['board']>) =>
    sessions.every(({ turn, state }) => !turn && state !== 'queued') &&
    edges.every(({ waiting }) => !waiting) &&
    tasks.every(({ status, service }) => status !== 'running' || service);
  // The socket may be behind the hub.
  for (let seen = deck.board(); !isQuiet(await deck.call('board.get', {})); seen = deck.board())
    await deck.until(() => deck.board() !== seen && isQuiet(deck.board()));
}

/** What a session has got from agents and the hub: `[kind, text]`, where the hub's kind is `hub`. */
export async function received(deck: Pick<Deck, 'items'>, id: string) {
  return (await deck.items(id)).flatMap((item) =>
    item.type === 'message' && item.from.type !== 'user'
      ? [[item.from.type === 'agent' ? item.from.kind : 'hub', item.text]]
      : [],
  );
}

export const titled = (deck: Deck, title: string) =>
  deck.until(() => deck.board().sessions.find((session) => session.title === title)?.id);

/** Lets every command run unasked, as the scripted provider has no sandbox. */
export const allowCommands = (deck: Pick<Deck, 'call'>) =>
  deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
