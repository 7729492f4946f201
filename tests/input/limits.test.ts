import { expect, onTestFinished, test } from 'vitest';
import { limits } from '../../src/contract/index.ts';
import { createRateLimit } from '../../src/server/rate.ts';
import { openWithEveryKind } from '../support/callers.ts';
import { fakeClock } from '../support/clock.ts';

const nested = (levels) => `{"a":${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}}`;
const refusal = (status, words) => ({ status, text: expect.stringContaining(words) });

test('input at a limit is taken, input past it is refused by name, and so is a caller who calls too often', async () => {
  const clock = fakeClock();
  const { post, callTool, call, hub, sessions } = await openWithEveryKind({ clock });
  const { id, token } = sessions.interactive;
  const send = (name, body) => post(`/api/${name}`, hub.token, body);

  expect(await send('board.get', nested(limits.nesting))).toEqual(refusal(400, 'no such field'));
  expect(await send('board.get', nested(limits.nesting + 1))).toEqual(refusal(413, 'limit of 64 levels'));
  expect(await callTool(token, 'agent_list', nested(100_000))).toEqual(refusal(200, 'limit of 64 levels'));
  const many = JSON.stringify({ sessionIds: Array(limits.requestValues + 1).fill(0) });
  expect(await send('board.arrange', many)).toEqual(refusal(413, 'limit of 200000 values'));
  await call('session.send', { id, text: '\\"[{,\\'.repeat(limits.requestValues) });

  const attach = (bytes) =>
    call('attachment.add', { sessionId: id, name: 'a', mediaType: '', base64: Buffer.alloc(bytes).toString('base64') });
  expect(await attach(limits.attachmentBytes)).toMatchObject({ bytes: limits.attachmentBytes });
  await expect(attach(limits.attachmentBytes + 1)).rejects.toThrow('limit of 20 MiB');

  const { callsPerMinute, sessionCallsPerMinute } = limits;
  onTestFinished(() => void Object.assign(limits, { callsPerMinute, sessionCallsPerMinute }));
  Object.assign(limits, { callsPerMinute: 1, sessionCallsPerMinute: 1 });
  clock.advance(60_000);
  const other = await call('token.create', { name: 'other' });
  expect(await send('board.get')).toEqual(refusal(429, 'Try again in 60 s'));
  expect((await post('/api/board.get', other.token)).status).toBe(200);
  expect(await callTool(token, 'agent_list')).toEqual(refusal(200, 'Lead'));
  expect(await callTool(token, 'agent_list')).toEqual(refusal(200, 'calls a minute'));
  expect(await callTool(sessions.subagent.token, 'agent_list')).toEqual(refusal(200, 'Helper'));
  clock.advance(60_000);
  expect((await send('board.get')).status).toBe(200);
});

test('setting the clock back locks nobody out', () => {
  const clock = fakeClock();
  const count = createRateLimit(clock);
  const caller = { type: 'session', id: 's', kind: 'worker' };
  for (let calls = 0; calls < limits.sessionCallsPerMinute; calls++) count(caller);
  expect(() => count(caller)).toThrow('limit of 30000 calls a minute');
  clock.advance(-3_600_000);
  expect(() => count(caller)).not.toThrow();
});
