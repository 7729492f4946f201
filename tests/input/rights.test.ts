import { once } from 'node:events';
import { expect, test } from 'vitest';
import WebSocket from 'ws';
import * as contract from '../../src/contract/index.ts';
import * as address from '../../src/server/address.ts';
import { openWithEveryKind } from '../support/callers.ts';

const { operations, LIVE_PATH, RUNNER_PATH, TERMINAL_PATH, LIVE_PROTOCOL, TOKEN_PROTOCOL_PREFIX } = contract;
/** No operation has this field, so a call that is let in is refused as invalid, and does nothing. */
const INERT = '{"no such field":1}';
const otherRoutes = Object.entries({ ...contract, ...address }).flatMap(([name, path]) =>
  name.endsWith('_PATH') ? path : [],
);

function opens(url, ...options) {
  const socket = new WebSocket(url.replace('http', 'ws'), ...options);
  return once(socket, 'open').then(
    () => socket.close() ?? true,
    (error) => (/40[134]/.test(error.message) ? false : Promise.reject(error)),
  );
}

test('every operation, tool, route and socket lets in exactly the callers that have a right to it', async () => {
  const deck = await openWithEveryKind();
  const { call, hub, post, callTool } = deck;
  const newDevice = async (name) => {
    const body = JSON.stringify({ code: hub.signInLink().split('=')[1], name });
    return JSON.parse((await post('/api/auth.redeem', undefined, body)).text).token;
  };
  const newToken = async (name, runner = false) => (await call('token.create', { name, runner })).token;
  const { subagent } = deck.sessions;
  const callers = [
    { who: 'nobody' },
    { who: 'a guess', token: 'cdt_guess' },
    { who: 'a revoked token', token: await newToken('old') },
    { who: 'a revoked device', token: await newDevice('old') },
    { who: 'the CLI', token: hub.token, is: 'user' },
    { who: 'a token', token: await newToken('new'), is: 'user' },
    { who: 'a device', token: await newDevice('new'), is: 'user' },
    { who: 'a runner', token: await newToken('runner', true), is: 'runner' },
    { who: 'a revoked runner', token: await newToken('old runner', true) },
    { who: 'an outside program', token: hub.outsideToken, is: 'outside' },
    ...Object.entries(deck.sessions).map(([kind, { token }]) => ({ who: `a ${kind} session`, token, kind })),
  ];
  for (const token of ['old', 'old runner']) await call('token.revoke', { token });
  await call('device.revoke', { device: 'old' });
  const terminal = await call('terminal.open', { folder: 'shop' });
  const sockets = { user: [LIVE_PATH, TERMINAL_PATH + terminal.id], runner: [RUNNER_PATH] };

  const kinds = new Set(['anyone', ...callers.flatMap(({ is, kind }) => is ?? kind ?? [])]);
  const unwalked = Object.values(operations).flatMap(({ caller }) => [caller].flat().filter((one) => !kinds.has(one)));
  expect(unwalked, 'A new kind of caller needs a line above').toEqual([]);

  for (const { who, token, is, kind } of callers) {
    const [statuses, wanted] = [{}, {}];
    for (const [name, { caller }] of Object.entries(operations)) {
      statuses[name] = (await post(`/api/${name}`, token, INERT)).status;
      wanted[name] = caller === 'anyone' || caller === is ? 400 : is ? 403 : 401;
    }
    expect(statuses, who).toEqual(wanted);

    const listed = await post('/mcp', token, '{"jsonrpc":"2.0","id":1,"method":"tools/list"}');
    expect(listed.status, who).toBe(kind ? 200 : 401);
    if (kind) {
      const own = Object.keys(operations).filter((name) => [operations[name].caller].flat().includes(kind));
      expect(
        JSON.parse(listed.text).result.tools.map(({ name }) => name),
        who,
      ).toEqual(own);
      for (const name of Object.keys(operations)) {
        const { text } = await callTool(token, name, INERT);
        expect(text, `${who}: ${name}`).toContain(
          own.includes(name) ? 'there is no such field' : 'is not for this agent',
        );
      }
    }

    for (const path of is === 'user' ? [] : otherRoutes)
      expect([401, 403, 404], `${who}: ${path}`).toContain((await post(path, token)).status);
    for (const path of [...otherRoutes, TERMINAL_PATH + terminal.id]) {
      const ways = token
        ? [[{ headers: { authorization: `Bearer ${token}` } }], [[LIVE_PROTOCOL, TOKEN_PROTOCOL_PREFIX + token]]]
        : [[]];
      const may = !!sockets[is]?.includes(path);
      for (const way of ways) expect(await opens(hub.url + path, ...way), `${who}: ${path}`).toBe(may);
    }
  }

  expect((await post('/health', undefined)).status).toBe(200);
  await call('session.stop', { id: subagent.id });
  expect((await callTool(subagent.token, 'agent_list')).status).toBe(401);
});
