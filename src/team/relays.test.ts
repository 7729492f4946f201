import { expect, test } from 'vitest';
import { fakeClock } from '../../tests/support/clock.ts';
import { openDeck } from '../../tests/support/deck.ts';
import { forever, untilFile } from '../../tests/support/steps.ts';
import { allowCommands, answers, quiet, received, relay, spawn, titled, tool } from '../../tests/support/team.ts';
import { edgesOf } from '../contract/index.ts';

const report = (text) => [relay('$from', text)];
const tell = (id, text = 'news') => relay(id, text, { expectReport: false });
const agents = async (deck, ...titles) => {
  const ids = [];
  for (const title of titles) ids.push(await deck.agent({ title }));
  return ids;
};
const drawn = (deck) =>
  edgesOf(deck.board()).map(
    ({ kind, from, to, count, back }) =>
      `${kind} ${deck.session(from).title}>${deck.session(to).title} ${count}${back ? ' back' : ''}`,
  );

test('a lead fans out, takes both reports and relays to a verifier, and the edges survive a restart', async () => {
  let deck = await openDeck();
  const lead = await deck.agent({ title: 'lead' });
  const verify = [
    { gather: 2 },
    tool('agent_create', { title: 'check' }),
    relay('$last.chatId', [tool('agent_read', { chatId: '$chat:api' }), ...report('verified')]),
  ];
  await deck.turn(
    lead,
    ['api', 'web'].flatMap((title) => [tool('agent_create', { title }), relay('$last.chatId', report(verify))]),
  );
  await quiet(deck);
  expect((await received(deck, lead)).map(([kind]) => kind)).toEqual(['report', 'report', 'report']);
  const expected = [
    ...['api', 'web', 'check'].flatMap((title) => [
      `pipe lead>${title} 1`,
      `pipe ${title}>lead 1 back`,
      `team lead>${title} 1`,
    ]),
    'ref check>api 1',
  ].sort();
  await deck.until(() => drawn(deck).length === expected.length);
  expect(drawn(deck).sort()).toEqual(expected);
  expect(deck.board().sessions).toMatchObject(Array(4).fill({ teamId: lead, mode: 'act', approval: 'review' }));

  await deck.close();
  deck = await openDeck({ world: deck.world });
  expect(drawn(deck).sort()).toEqual(expected);
  const between = await deck.call('relay.list', { sessionId: lead, peer: await titled(deck, 'check') });
  expect(between).toMatchObject([{ kind: 'delegation' }, { kind: 'report', text: 'verified' }]);
  const chain = await deck.call('relay.chain', { id: between[1].id });
  expect(chain.map(({ kind }) => kind)).toEqual(['delegation', 'report', 'delegation', 'report']);
});

test('a busy target gets its messages once, in order and from their sender, across a restart', async () => {
  let deck = await openDeck();
  const [a, b] = await agents(deck, 'a', 'b');
  await deck.send(b, [forever]);
  await answers(deck, a, [tell(b, 'one'), tell(b, 'two')]);
  await deck.close();
  deck = await openDeck({ world: deck.world });
  await quiet(deck);
  expect(await received(deck, b)).toEqual([
    ['message', 'one'],
    ['message', 'two'],
  ]);
  expect((await deck.items(b)).findLast(({ type }) => type === 'message').from).toEqual({
    type: 'agent',
    sessionId: a,
    title: 'a',
    kind: 'message',
  });
  expect(await received(deck, a)).toEqual([]);
});

test.each([
  ['ends silently', [{ say: 'I am lost' }], /without reporting[\s\S]*I am lost/],
  ['fails', [{ fail: 'no credit' }], /failed[\s\S]*no credit/],
  ['crashes', [{ crash: 'it died' }], /interrupted[\s\S]*it died/],
])('the hub tells the delegator once when a delegate %s, and asks for no report', async (_, script, words) => {
  const deck = await openDeck();
  const [a, b] = await agents(deck, 'a', 'b');
  await deck.turn(a, [relay(b, script)]);
  await quiet(deck);
  await deck.turn(b, 'more');
  await quiet(deck);
  expect(await received(deck, a)).toEqual([['hub', expect.stringMatching(words)]]);
  expect(await received(deck, b)).toHaveLength(1);
});

test('a delegate that waits on its own delegate is not reported, and the board shows who waits', async () => {
  const deck = await openDeck();
  await allowCommands(deck);
  const [a, b, c] = await agents(deck, 'a', 'b', 'c');
  await deck.turn(a, [relay(b, [relay(c, [untilFile('go'), ...report([relay(a, 'all done')])])])]);
  await deck.sessionWhere(b, ({ lastTurn }) => lastTurn);
  expect(deck.board().edges).toMatchObject([
    { from: a, to: b, waiting: true },
    { from: b, to: c, waiting: true },
  ]);
  deck.world.write({ go: '' });
  await quiet(deck);
  expect(await received(deck, a)).toEqual([['report', 'all done']]);
});

test.each([
  ['session.stop', 'stopped by the user'],
  ['session.delete', 'archived or deleted'],
])('%s on a delegate is told to its delegator', async (operation, words) => {
  const deck = await openDeck();
  const [a, b] = await agents(deck, 'a', 'b');
  await deck.turn(a, [relay(b, [forever])]);
  await deck.call(operation, { id: b });
  await quiet(deck);
  expect(await received(deck, a)).toEqual([['hub', expect.stringContaining(words)]]);
});

test('a withdrawn delegation is told to its sender, and no agent wakes a session that the user has stopped', async () => {
  const deck = await openDeck();
  const [a, b] = await agents(deck, 'a', 'b');
  await deck.call('session.stop', { id: b });
  expect(await answers(deck, a, [relay(b, 'work')])).toMatchObject([
    { detail: expect.stringContaining('waits until the user') },
  ]);
  const [{ id }] = await deck.call('message.list', { sessionId: b });
  await deck.call('message.withdraw', { id });
  await quiet(deck);
  expect(await received(deck, a)).toEqual([['hub', expect.stringContaining('withdrew')]]);
  expect(await received(deck, b)).toEqual([]);
});

test('a ping-pong pair is stopped, also after a restart, until the user releases or drops', async () => {
  let deck = await openDeck();
  const { world } = deck;
  world.write({ 'pong.json': JSON.stringify([{ steps: [relay('$from', 'ball')] }]) });
  await deck.call('provider.update', { id: 'scripted', command: `${world.folder}/pong.json` });
  const [a, b] = await agents(deck, 'a', 'b');
  await deck.turn(a, [relay(b, 'ball')]);
  const held = await deck.nextApproval(a);
  await quiet(deck);
  expect(held.request).toMatchObject({ yes: 'Release', detail: expect.stringContaining('limit of 3') });
  expect((await deck.items(a)).findLast(({ type }) => type === 'tool').output).toMatch(/"held".*limit of 3/);
  expect([(await received(deck, a)).length, (await received(deck, b)).length]).toEqual([3, 3]);

  await deck.close();
  deck = await openDeck({ world });
  await deck.call('approval.allow', { id: (await deck.nextApproval(a)).id });
  await deck.call('approval.deny', { id: (await deck.nextApproval(a)).id });
  await quiet(deck);
  expect(await received(deck, b)).toHaveLength(4);
  expect((await deck.call('relay.list', { sessionId: a })).at(-1).status).toBe('dropped');
  expect((await deck.turn(a, [{ sayNotes: true }, relay(b, 'ball')])).reply).toContain('dropped your held message');
  await deck.nextApproval(a);
  expect(await received(deck, b)).toHaveLength(7);
});

test('a ring of three is stopped, and so is sending to oneself', async () => {
  const deck = await openDeck();
  const ring = await agents(deck, 'a', 'b', 'c');
  const scenes = ring.map((_, index) => ({
    when: `for ${index}`,
    steps: [tell(ring[(index + 1) % 3], `for ${(index + 1) % 3}`)],
  }));
  deck.world.write({ 'ring.json': JSON.stringify(scenes) });
  await deck.call('provider.update', { id: 'scripted', command: `${deck.world.folder}/ring.json` });
  expect(await answers(deck, ring[0], [tell(ring[0])])).toEqual([expect.stringContaining('yourself')]);
  await deck.turn(ring[0], 'for 0');
  expect((await deck.nextApproval(ring[0])).request.detail).toContain('lap 3 of a ring');
});

test('the limits are settings, the window moves, and nothing overtakes a held relay', async () => {
  const clock = fakeClock();
  const deck = await openDeck({ clock });
  await deck.call('settings.update', { relaysPerSender: 1 });
  const [a, b, c, d] = await agents(deck, 'a', 'b', 'c', 'd');
  const messageId = await deck.send(a, [tell(b), tell(c), { ask: 'Go on?' }, tell(c), tell(d)]);
  await deck.nextApproval(a);
  const question = await deck.nextApproval(a);
  clock.advance(15 * 60_000);
  await deck.call('approval.allow', { id: question.id, answers: [['yes']] });
  await deck.result(messageId);
  expect((await deck.call('relay.list', { sessionId: a })).map(({ status }) => status)).toEqual([
    'sent',
    'held',
    'held',
    'sent',
  ]);
  await deck.call('session.delete', { id: c });
  expect(await deck.call('approval.list', {})).toEqual([]);
});

test('a relay does not pause what the user has written to a stopped session since', async () => {
  const deck = await openDeck();
  await deck.call('provider.update', { id: 'scripted', concurrency: 1 });
  const [a, b] = await agents(deck, 'a', 'b');
  await allowCommands(deck);
  await deck.call('session.stop', { id: b });
  await deck.send(a, [untilFile('go'), tell(b)]);
  const messageId = await deck.send(b, 'go on');
  deck.world.write({ go: '' });
  expect((await deck.result(messageId)).status).toBe('completed');
});

test('a pair cannot go on through fresh subagents', async () => {
  const deck = await openDeck();
  const [a, b] = await agents(deck, 'a', 'b');
  await deck.turn(a, Array(4).fill(spawn('runner', [tell(b)])));
  await deck.until(() => deck.board().sessions.filter(({ parentId, lastTurn }) => parentId && lastTurn).length === 4);
  expect(await deck.call('approval.list', {})).toMatchObject([{ request: { yes: 'Release' } }]);
});

test('an agent that has moved on to other work can delegate to its former delegator', async () => {
  const deck = await openDeck();
  const [a, b, c] = await agents(deck, 'a', 'b', 'c');
  for (const [from, script] of [
    [a, 'no report on this one'],
    [a, report('done')],
    [c, [relay(a, report('gladly'))]],
  ]) {
    await deck.turn(from, [relay(b, script)]);
    await quiet(deck);
  }
  expect((await received(deck, a)).map(([kind]) => kind)).toEqual(['hub', 'report', 'delegation']);
});
