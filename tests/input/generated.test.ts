import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { inputSchemaOf, operations } from '../../src/contract/index.ts';
import { openWithEveryKind } from '../support/callers.ts';
import { seeded } from '../support/random.ts';
import { generator } from './generate.ts';

const SEED = Number(process.env.INPUT_SEED ?? 1);
const ROUNDS = Number(process.env.INPUT_ROUNDS ?? 6);
/** A call that waits longer, as for a turn or an answer, must reply once what it waits for has been ended. */
const PATIENCE_MS = 50;
/** These go last, so that the others have something to work on. */
const ENDING =
  /(session|connection)\.update|remove|delete|revoke|close|stop|withdraw|leave|folder\.move|_card$|_step|_back|_progress/;

/** Gives one of everything, and what to put in each field. Every path, command and address is the test's own. */
async function furnish(deck) {
  const { call, world, sessions } = deck;
  for (const id of ['claude', 'codex']) await call('provider.update', { id, command: join(world.home, 'absent') });
  const [other, database] = [join(world.home, 'other'), join(world.home, 'shop.db')];
  mkdirSync(other);
  new Database(database).exec('create table t (a)').close();
  const author = await deck.agent('Author');
  const messageId = await deck.send(author, [
    { write: 'a', text: 'b\n' },
    { write: 'b', text: 'b\n' },
    { call: 'write_report', input: { title: 'R', markdown: 'R' } },
    { call: 'task_spawn', input: { command: 'true' } },
  ]);
  await deck.result(messageId);
  const asker = await deck.agent('Asker', { prompt: '[{"ask":"Why?"}]' });
  const { id: connection } = await call('connection.add', { name: 'db', url: `sqlite:${database}` });
  for (const { id } of Object.values(sessions)) await call('connection.grant', { connection, sessionId: id });
  const ids = async (name, input = {}) => (await call(name, input)).map(({ id }) => id);
  const made = async (name, input) => [(await call(name, input)).id];
  const schedule = { type: 'daily', value: '9am' };
  const session = [author, author, asker, await deck.agent('Idle'), sessions.interactive.id];
  const byKind = {
    session,
    folder: await ids('folder.list'),
    provider: ['scripted'],
    connection: [connection, 'db'],
    project: await ids('project.list'),
    card: [...(await ids('card.list', { project: 'P' })), await deck.add('Later', { blocked: 'Not yet.' })],
    message: [messageId, await deck.send(asker, 'Waits.')],
    approval: [(await deck.nextApproval(asker)).id],
    changes: await ids('changes.list'),
    relay: await ids('relay.list', { sessionId: sessions.subagent.id }),
    task: await ids('task.list'),
    report: await ids('report.list'),
    rule: await ids('rule.list'),
    orchestrator: await ids('orchestrator.list'),
    repeat: await made('repeat.add', { prompt: 'Hi.', folder: 'shop', provider: 'scripted', schedule }),
    channel: await made('channel.addWebhook', { url: world.model.url }),
    terminal: await made('terminal.open', { folder: 'shop' }),
    preview: await made('preview.add', { folder: 'shop', address: world.model.url }),
    token: await made('token.create', { name: 'T' }),
    attachment: await made('attachment.add', { sessionId: author, name: 'a', mediaType: '', base64: 'YQ==' }),
  };
  const byField = {
    ...byKind,
    ...{ chat: session, targetChat: session, teamOf: session, peer: session, watched: session, dependsOn: byKind.card },
    ...{
      path: ['a', '', other, `file://${other}`],
      projectRoot: [other],
      command: ['true'],
      verify: ['true'],
      setup: ['true'],
    },
    ...{ url: [world.model.url, `sqlite:${database}`], address: [world.model.url], endpoint: [world.model.url] },
    ...{
      sql: ['select * from t'],
      workflow: ['task'],
      topic: ['plan'],
      client: ['c'],
      priority: ['low'],
      base64: ['YQ=='],
    },
    ...{ value: ['15m', '9am', 'mon 9:00', '0 9 * * *'], tz: ['UTC'], from: ['2027-01-31'], to: ['2027-02-01'] },
    ...{ text: ['true'], message: ['true', ...byKind.message], base: [''] },
  };
  let words = 0;
  return (operation, field) => {
    const kind = field === 'id' ? operation.split('.')[0] : field.replace(/Ids?$/, '');
    return byField[kind] ?? (field === 'id' ? [...session, ...byKind.card, ...byKind.report] : [`word${++words}`]);
  };
}

test(`no input to an operation or a tool makes the hub fail (seed ${SEED})`, {
  timeout: 120_000 + ROUNDS * 5000,
}, async () => {
  const faults = vi.spyOn(console, 'error').mockImplementation(() => {});
  const deck = await openWithEveryKind();
  const { hub, sessions } = deck;
  // A relative path must not lead into the checkout.
  const cwd = process.cwd();
  process.chdir(deck.world.home);
  onTestFinished(() => process.chdir(cwd));
  const real = await furnish(deck);
  const random = seeded(SEED);
  const [failures, accepted, unanswered] = [new Map(), new Set(), new Set()];

  const isTool = (name) => Array.isArray(operations[name].caller);
  const place = (name) =>
    2 * Number(!isTool(name)) +
    Number(ENDING.test(name)) +
    Number(/^(session|folder|provider|project)\.(remove|delete)/.test(name));
  const names = Object.keys(operations).sort((a, b) => place(a) - place(b));
  for (const name of names) {
    const { caller } = operations[name];
    const schema = inputSchemaOf(operations[name]);
    const generate = generator(random, (field) => real(name, field));
    for (const input of generate(schema, ROUNDS)) {
      const reply = isTool(name)
        ? deck.callTool(sessions[random.pick(caller)].token, name, input)
        : deck.post(`/api/${name}`, caller === 'outside' ? hub.outsideToken : hub.token, input);
      const sent = { name, input: input.slice(0, 300) };
      const fail = (why) => failures.set(`${name} ${why.slice(0, 200)}`, sent.input);
      unanswered.add(sent);
      const checked = reply
        .then(({ status, text }) => {
          if (status >= 500 || text.includes('Crewdeck failed')) fail(text);
          if (status === 200 && !/"isError":true|"error":/.test(text)) accepted.add(name);
        })
        .catch((error) => fail(`was cut off: ${error.message}`))
        .finally(() => unanswered.delete(sent));
      await Promise.race([checked, sleep(PATIENCE_MS)]);
    }
  }

  await deck.call('pause.set', { paused: true });
  for (const { id } of await deck.call('session.list', {})) await deck.call('session.stop', { id });
  await vi.waitFor(() => expect([...unanswered]).toEqual([]), { timeout: 30_000 });
  await deck.close();
  expect(Object.fromEntries(failures)).toEqual({});
  expect(faults.mock.calls).toEqual([]);
  // Input that never gets past the schema would prove little.
  expect(accepted.size / names.length).toBeGreaterThan(0.7);
});
