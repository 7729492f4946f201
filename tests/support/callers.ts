import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { vi } from 'vitest';
import { EVERY_SESSION } from '../../src/contract/define.ts';
import type { SessionKind } from '../../src/contract/index.ts';
import { Pool } from '../../src/sessions/pool.ts';
import { worldForTest } from './deck.ts';
import { openKanban } from './kanban.ts';
import { forever } from './steps.ts';

/** A hub with one session of every kind in the middle of a turn, and the tokens that their programs were given. */
export async function openWithEveryKind(options = {}) {
  const use = vi.spyOn(Pool.prototype, 'use');
  const world = await worldForTest();
  // A project that is given a pool would otherwise look for Temporal at its usual port.
  const env = { ...world.env, TEMPORAL_ADDRESS: new URL(world.model.url).host };
  const shop = await openKanban({}, { a: 'a\n' }, { world, env, ...options });
  const { call } = shop;
  await call('settings.update', { parallel: true });
  await call('provider.update', { id: 'scripted', concurrency: 50 });
  shop.script({ Forever: [forever] });
  const parent = await shop.agent('Lead', { prompt: 'Forever' });
  await call('subchat.start', { id: parent, name: 'Helper', prompt: 'Forever' });
  await shop.add('Forever');
  await call('orchestrator.create', { name: 'O', goal: 'Forever', folder: 'shop', provider: 'scripted' });

  const sessions = {} as Record<SessionKind, { id: string; token: string }>;
  for (const kind of EVERY_SESSION) {
    const { id } = await shop.until(() =>
      shop.board().sessions.find((one) => one.kind === kind && one.turn && !one.parked),
    );
    sessions[kind] = { id, token: use.mock.contexts[0].live.get(id).token };
  }

  /** Sends a body as it is, well formed or not, on a new connection: the hub may be closing one that has been idle. */
  async function post(path: string, token: string | undefined, body = '{}') {
    const headers = {
      connection: 'keep-alive',
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...(token && { authorization: `Bearer ${token}` }),
    };
    const [response] = await once(
      request(shop.hub.url + path, { method: 'POST', headers, agent: false }).end(body),
      'response',
    );
    return { status: response.statusCode, text: await text(response) };
  }
  /** Calls a tool as an agent program does. */
  const callTool = (token: string | undefined, name: string, input = '{}') =>
    post(
      '/mcp',
      token,
      `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${input}}}`,
    );
  return { ...shop, sessions, post, callTool };
}
