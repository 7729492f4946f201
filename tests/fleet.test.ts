import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Card, Input } from '../src/contract/index.ts';
import { cliOf } from './support/cli.ts';
import { guardTemporal, startRunner, startTemporal } from './support/fleet.ts';
import { done } from './support/kanban.ts';
import { isAlive } from './support/processes.ts';
import { serve } from './support/serve.ts';
import { connectUser } from './support/user.ts';
import { startWiretap } from './support/wiretap.ts';
import { createWorld, type World, writeFiles } from './support/world.ts';

// One Temporal server, one hub and two runners serve these tests, which build on each other. Hub and runners
// reach Temporal with a namespace, TLS and an API key.

const SLOW = { timeout: 240_000 };
const POLL = { timeout: 120_000, interval: 100 };
/** Only where a heartbeat is to be missed: on a busy machine it also moves steps by itself. */
const QUICK = { CREWDECK_HEARTBEAT_SECONDS: '3' };
const NAMESPACE = 'crew';

let world: World;
let temporal: Awaited<ReturnType<typeof startTemporal>>;
let guard: Awaited<ReturnType<typeof guardTemporal>>;
let hub: Awaited<ReturnType<typeof serve>>;
let user: Awaited<ReturnType<typeof connectUser>>;
let tap: Awaited<ReturnType<typeof startWiretap>>;
let token: string;
let alpha: ReturnType<typeof startRunner>;
let beta: typeof alpha;
const runners = [];
const cards = new Map<string, Card>();

async function startHub(more = {}) {
  hub = await serve({ ...world, env: { ...world.env, ...more } }, hub?.port);
  user = await connectUser(hub);
  user.onEvent((event) => event.type === 'card.changed' && cards.set(event.card.id, event.card));
  for (const { id: project } of await user.call('project.list', {}))
    for (const card of await user.call('card.list', { project })) cards.set(card.id, card);
}

function runner(name: string, more = {}) {
  runners.push(startRunner(world, { name, hub: hub.url, token, slots: 4, ...more }));
  return runners.at(-1);
}

const script = (scenes: Record<string, object[]>) =>
  writeFiles(world.base, {
    'scenes.json': JSON.stringify(Object.entries(scenes).map(([when, steps]) => ({ when, steps }))),
  });
const flag = (name: string) => join(world.base, 'flags', name);
const raise = (name: string) => writeFiles(join(world.base, 'flags'), { [name]: '' });
/** Says where it runs with the flag `NAME-MACHINE`, and waits for the flag `until`. */
const hold = (name: string, until: string) => ({
  run: `touch ${flag(name)}-$MACHINE; until [ -e ${flag(until)} ]; do sleep 0.1; done`,
});
const raised = (pattern: RegExp) => readdirSync(flag('')).filter((name) => pattern.test(name));
const untilRaised = (pattern: RegExp, count = 1) =>
  expect.poll(() => raised(pattern).length, POLL).toBeGreaterThanOrEqual(count);
const add = async (title: string, more: Partial<Input<'card.add'>> = {}) =>
  (await user.call('card.add', { project: 'P', title, ...more })).id;
const cardWhere = (id: string, fits: (card: Card) => unknown) =>
  user.until(() => cards.has(id) && fits(cards.get(id)) && cards.get(id));
const isDone = (id: string) => cardWhere(id, ({ column }) => column === 'done');
const workerOf = async (id: string) => (await cardWhere(id, ({ workerId }) => workerId)).workerId;
const machines = async () => (await user.call('machine.list', {}))[0].machines;
const landed = (path: string) => world.git('show', `HEAD:${path}`);
const subjects = () => world.git('log', '--format=%s').trim().split('\n');
const setProject = (changes) => user.call('project.update', { project: 'P', ...changes });

beforeAll(async () => {
  world = await createWorld();
  temporal = await startTemporal(world, NAMESPACE);
  guard = await guardTemporal(world, temporal.env.TEMPORAL_ADDRESS);
  Object.assign(world.env, temporal.env, guard.env);
  world.write({
    'list.txt': 'one\ntwo\nthree\n',
    'large.bin': crypto.getRandomValues(Buffer.alloc(60_000)),
    '.gitignore': 'built\n',
  });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']]) world.git(...args);
  raise('ready');
  await startHub(QUICK);
  tap = await startWiretap(hub.url);
  await user.call('provider.add', {
    id: 'scripted',
    kind: 'scripted',
    command: join(world.base, 'scenes.json'),
    concurrency: 1,
  });
  await user.call('settings.update', { parallel: false });
  const cli = cliOf(world);
  ({ token } = await cli.json('token', 'new', 'farm', '--runner'));
  await cli.json('project', 'new', '--name', 'P', '--provider', 'scripted', '--pool', 'farm', '--workers', '6');
}, SLOW.timeout);

afterAll(async () => {
  user?.close();
  tap?.close();
  await Promise.all(runners.map(({ dispose }) => dispose()));
  await hub?.stop();
  guard?.close();
  await temporal?.stop();
  world.dispose();
});

test('20 cards land exactly once, though a runner is killed, one is frozen and the hub restarts', SLOW, async () => {
  const rule = await user.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const numbers = Array.from({ length: 19 }, (_, index) => index + 1);
  const stepsOf = (n: number) => [
    { write: `card-${n}.txt`, text: `secret work ${n}\n` },
    ...(n <= 6 ? [hold(`early${n}`, 'thaw')] : n >= 14 ? [hold(`late${n}`, 'restarted')] : []),
    { run: `echo $MACHINE > by-${n}.txt` },
    { usage: { input: 10, output: 10, costUsd: 0.01 } },
    done(),
  ];
  script(Object.fromEntries(numbers.map((n) => [`Secret job ${n}.`, stepsOf(n)])));
  const ids = [];
  for (const n of numbers) ids.push(await add(`Secret job ${n}.`));
  await user.sessionWhere(
    await workerOf(ids[0]),
    ({ hold }) => hold?.text === 'Waiting for a runner: the pool farm is empty',
  );
  expect((await cliOf(world).run(['card', 'list', '--project', 'P'])).stdout).toContain('the pool farm is empty');

  // Six run at once, though the hub's own limits would allow one.
  [alpha, beta] = [runner('alpha', { slots: 3 }), runner('beta', { slots: 3, hub: tap.url })];
  await untilRaised(/^early/, 6);
  await expect.poll(machines, POLL).toMatchObject([
    { name: 'alpha', slots: 3, version: expect.stringMatching(/^\d/), steps: { length: 3 } },
    { name: 'beta', slots: 3, steps: { length: 3 } },
  ]);
  await expect.poll(async () => (await user.call('changes.list', {})).length, POLL).toBe(6);
  expect(world.git('status', '--porcelain')).toBe('');

  alpha.signal('SIGKILL');
  beta.signal('SIGSTOP');
  await alpha.exited;
  alpha = runner('alpha', { slots: 6 });
  await untilRaised(/^early.*alpha/, 6);
  await expect.poll(async () => (await machines())[0].steps.length, POLL).toBe(6);
  // The frozen runner's commands end, and it has the rest of each script to play as soon as it wakes.
  raise('thaw');
  beta.signal('SIGCONT');
  await Promise.all(ids.slice(0, 6).map(isDone));
  for (const [index, id] of ids.slice(0, 6).entries()) {
    const { runs, spend } = await user.call('card.get', { id });
    expect(runs).toMatchObject([{ machine: landed(`by-${index + 1}.txt`).trim() }]);
    expect(spend.costUsd).toBeGreaterThan(0);
  }

  await untilRaised(/^late/, 3);
  user.close();
  await hub.stop('SIGKILL');
  await startHub();
  raise('restarted');
  await Promise.all(ids.map(isDone));

  await user.call('rule.remove', { id: rule.id });
  await setProject({ approval: 'review' });
  const snoop = 'env; cat /proc/*/environ; cat ../../private/*';
  world.model.on(
    'Secret job 20.',
    {
      calls: [
        { run: `(${snoop}) 2>&1 | tr '\\0' '\\n' | grep -aE 'cdr[_]|TEMPORAL[_]|MACHINE=' | sort -u > card-20.txt` },
      ],
    },
    { calls: [{ crewdeck: 'complete_step', input: { summary: 'Done by Claude.' } }] },
    { say: 'Finished.' },
  );
  const real = await add('Secret job 20.', { provider: 'claude' });
  const workerId = await workerOf(real);
  const approval = await user.nextApproval(workerId);
  const { machine } = user.session(workerId);
  expect(approval.request).toMatchObject({
    tool: 'Bash',
    action: { sandbox: 'workspace' },
    cwd: world.folder,
    machine,
  });
  await user.call('approval.allow', { id: approval.id });
  expect((await isDone(real)).spend.costUsd).toBeGreaterThan(0);
  expect(landed('card-20.txt')).toBe(`MACHINE=${machine}\n`);
  expect((await user.call('card.get', { id: real })).runs).toMatchObject([{ machine, summary: 'Done by Claude.' }]);

  expect(subjects().sort()).toEqual(['First', ...[...numbers, 20].map((n) => `Secret job ${n}.`)].sort());
  for (const n of numbers) expect(world.read(`card-${n}.txt`)).toBe(`secret work ${n}\n`);
  expect(world.git('ls-files').trim().split('\n')).toHaveLength(3 + 19 * 2 + 1);
  expect(world.git('status', '--porcelain')).toBe('');
  expect(await user.call('project.get', { project: 'P' })).toMatchObject({ paused: false });

  // The large file went to a runner with its first steps, and not again.
  const packs = tap.fromHub.flatMap(({ method, input }) => (method === 'pack' ? input.length : []));
  expect(packs.filter((length) => length > 60_000).length).toBeLessThanOrEqual(3);
  expect(packs.at(-1)).toBeLessThan(60_000);
});

test("Codex's hook and tools reach the hub's gate, and it cannot find the runner's token", SLOW, async () => {
  world.model.on(
    'Codex job',
    { calls: [{ write: 'codex.txt', text: 'patched\n' }] },
    {
      calls: [
        {
          run: `(env; cat /proc/*/environ) 2>&1 | tr '\\0' '\\n' | grep -aE 'cdr[_]|TEMPORAL[_]|MACHINE=' | sort -u > seen.txt`,
        },
      ],
    },
    { calls: [{ crewdeck: 'complete_step', input: { summary: 'Done by Codex.' } }] },
    { say: 'Finished.' },
  );
  const id = await add('Codex job', { provider: 'codex' });
  const workerId = await workerOf(id);
  const patch = await user.nextApproval(workerId);
  expect(patch.request.action).toMatchObject({ kind: 'write' });
  // The new setting reaches the running worker.
  await setProject({ approval: 'instant' });
  await isDone(id);
  expect(landed('codex.txt')).toBe('patched\n');
  expect(landed('seen.txt')).toMatch(/^MACHINE=\w+\n$/);
  const [{ files }] = await user.call('changes.list', { sessionId: workerId });
  expect(files).toMatchObject([
    { path: 'codex.txt', attribution: 'declared' },
    { path: 'seen.txt', attribution: 'inferred' },
  ]);
});

test('a card keeps its changes through subagents, review and failed landings', SLOW, async () => {
  await user.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  await setProject({ verify: 'test ! -e broken', setup: 'echo yes > built' });
  script({
    'the branch has changed the same lines': [
      { sayNotes: true },
      { edit: 'list.txt', from: 'TWO', to: 'TWO 2' },
      done(),
    ],
    'a git hook refused': [hold('refused', 'mend'), { write: 'helper.txt', text: 'mended\n' }, done()],
    'failed on a clean copy': [{ run: 'rm broken' }, done()],
    'Your step: review': [{ run: 'cat helper.txt task.txt built list.txt > reviewed.txt' }, done()],
    'Your background task': [done()],
    'It is written.': [{ call: 'task_spawn', input: { command: 'sleep 0.2; echo task > task.txt' } }],
    'Write a helper': [{ write: 'helper.txt', text: 'helper\n' }, { say: 'It is written.' }],
    Long: [
      { edit: 'list.txt', from: 'two', to: '2' },
      { write: 'broken', text: '' },
      { call: 'spawn_subagent', input: { name: 'Helper', prompt: 'Write a helper' } },
    ],
  });
  const moved = user.until(() =>
    [...cards.values()].some(({ title, column }) => title === 'Long' && column === 'review'),
  );
  await setProject({ workflow: 'review' });
  const id = await add('Long');
  await moved;
  await setProject({ paused: true, workflow: 'task' });
  await cardWhere(id, ({ phase }) => phase === 'landing');
  world.write({ 'list.txt': 'one\nTWO\nthree\n' });
  world.git('commit', '-am', 'By hand');
  // A file of the user's own is in the card's way, and then a hook refuses it once.
  world.write({ 'task.txt': 'mine\n', '.git/hooks/pre-commit': '#!/bin/sh\ngrep -q mended helper.txt\n' });
  chmodSync(world.path('.git/hooks/pre-commit'), 0o755);
  await setProject({ paused: false });
  await cardWhere(id, ({ note }) => note?.includes('in the way of task.txt'));
  expect(world.git('status', '--porcelain')).toBe('?? task.txt\n');
  world.git('stash', '--include-untracked');
  await untilRaised(/^refused/);
  expect(world.git('status', '--porcelain')).toBe('');
  raise('mend');
  await isDone(id);
  rmSync(world.path('.git/hooks/pre-commit'));

  expect(landed('reviewed.txt')).toBe('helper\ntask\nyes\none\n2\nthree\n');
  expect(world.read('list.txt')).toBe('one\nTWO 2\nthree\n');
  expect(world.git('show', '--name-only', '--format=').trim().split('\n')).toEqual([
    'helper.txt',
    'list.txt',
    'reviewed.txt',
    'task.txt',
  ]);
  expect(world.git('status', '--porcelain')).toBe('');
  const { runs, verifyRuns } = await user.call('card.get', { id });
  expect(verifyRuns.map(({ passed }) => passed)).toEqual([false, true, true, true, true]);
  const said = (await user.items(runs[1].sessionId)).find(({ type }) => type === 'text').text;
  expect(said).toContain('-two\n+2\n');

  await user.call('card.revert', { id, confirmed: true });
  expect(world.read('list.txt')).toBe('one\nTWO\nthree\n');
  await setProject({ verify: null, setup: null });
});

test("a card's own ignore rules decide what lands", SLOW, async () => {
  const rules = "printf '.env\\n' > .gitignore";
  script({ Rules: [{ run: 'echo key > .env; echo kept > built' }, { run: rules }, done()] });
  const id = await add('Rules');
  expect((await isDone(id)).note).toBe('.env was not committed: git ignores it.');
  expect(world.git('show', '--name-only', '--format=')).toBe('.gitignore\nbuilt\n');
  expect([world.git('status', '--porcelain'), existsSync(world.path('.env'))]).toEqual(['', false]);
});

test('a change that clashes with the branch is not lost if its worker fails to make it again', SLOW, async () => {
  script({
    'clashed with the branch and were dropped': [{ edit: 'list.txt', from: 'deux', to: 'deux zwei' }, done()],
    'the branch has changed the same lines': [done()],
    Clash: [{ edit: 'list.txt', from: 'TWO', to: 'zwei' }, hold('clash', 'moved'), done()],
  });
  const id = await add('Clash');
  await untilRaised(/^clash/);
  world.write({ 'list.txt': 'one\ndeux\nthree\n' });
  world.git('commit', '-am', 'By hand again');
  raise('moved');
  expect((await isDone(id)).note).toContain('list.txt clashed with the branch');
  expect(landed('list.txt')).toBe('one\ndeux zwei\nthree\n');
});

test('a file that has landed where a card needs a directory sends the card back', SLOW, async () => {
  script({
    'where it needs a directory': [{ run: 'rm spot; mkdir spot; echo again > spot/inner' }, done()],
    Spot: [{ write: 'spot/inner', text: 'first\n' }, hold('spot', 'taken'), done()],
  });
  const id = await add('Spot');
  await untilRaised(/^spot/);
  world.write({ spot: 'a file\n' });
  for (const args of [
    ['add', 'spot'],
    ['commit', '-m', 'Take the spot'],
  ])
    world.git(...args);
  raise('taken');
  await isDone(id);
  expect(landed('spot/inner')).toBe('again\n');
});

test('Stop, Pause-all and a budget reach a remote worker, and its card can come home', SLOW, async () => {
  script({
    'Go on': [done()],
    Continue: [{ run: 'cat kept.txt > home.txt' }, done()],
    'changes so far': [{ run: 'cat kept.txt > home.txt' }, done()],
    Costly: [
      { write: 'kept.txt', text: 'kept\n' },
      hold('costly', 'paused'),
      { usage: { input: 1, output: 1, costUsd: 50 } },
      { run: `echo $$ > ${flag('pid')}; sleep 600` },
    ],
  });
  await user.call('budget.set', { scope: 'project', id: 'P', usd: 40 });
  const id = await add('Costly');
  const workerId = await workerOf(id);
  await untilRaised(/^costly/);
  await user.call('pause.set', { paused: true });
  raise('paused');
  await user.sessionWhere(workerId, ({ hold, costUsd }) => hold && costUsd === 50);
  await user.call('pause.set', { paused: false });
  await user.sessionWhere(workerId, ({ hold }) => hold?.gate === 'budget');
  expect(raised(/^pid/)).toEqual([]);
  await user.call('budget.set', { scope: 'project', id: 'P', usd: 1000 });
  await expect.poll(() => existsSync(flag('pid')) && readFileSync(flag('pid'), 'utf8'), POLL).toMatch(/\n/);

  await user.call('session.stop', { id: workerId });
  await expect.poll(() => isAlive(Number(readFileSync(flag('pid'), 'utf8'))), POLL).toBe(false);
  await expect.poll(async () => (await machines()).flatMap(({ steps }) => steps), POLL).toEqual([]);
  expect(existsSync(world.path('kept.txt'))).toBe(false);

  await setProject({ pool: null });
  await user.call('card.update', { id, blocked: null });
  await isDone(id);
  expect(landed('home.txt')).toBe('kept\n');
  await setProject({ pool: 'farm' });
});

test('a worker that is between two turns outlasts a restart of the hub, and its runner drains', SLOW, async () => {
  script({
    'Your background task': [hold('drained', 'drain'), { run: 'mv before.txt after.txt' }, done()],
    Drained: [
      { write: 'before.txt', text: 'kept\n' },
      { call: 'task_spawn', input: { command: 'sleep 600' } },
    ],
  });
  const id = await add('Drained');
  await user.sessionWhere(await workerOf(id), ({ lastTurn }) => lastTurn === 'completed');
  // With the other runner out of reach, the step can only go to this one.
  tap.cut = true;
  tap.drop();
  user.close();
  await hub.stop();
  await startHub(QUICK);
  await untilRaised(/^drained-alpha/);
  alpha.signal('SIGTERM');
  await expect.poll(async () => (await machines())[0].draining, POLL).toBe(true);
  tap.cut = false;
  raise('drain');
  expect(await alpha.exited).toBe(0);
  await isDone(id);
  expect(world.read('after.txt')).toBe('kept\n');
  expect(readdirSync(alpha.dataDir)).not.toContain('cards');
});

test('a runner that is cut off allows no call, and a restart of Temporal loses no card', SLOW, async () => {
  script({
    Cut: [hold('cut', 'cut'), { run: `touch ${flag('after')} cut.txt` }, done()],
    Waits: [{ write: 'waited.txt', text: '' }, done()],
  });
  const cut = await add('Cut');
  await untilRaised(/^cut-beta/);
  const ended = beta.says('has ended', beta.said().split('has ended').length);
  tap.cut = true;
  raise('cut');
  await temporal.stop();
  const waits = await add('Waits');
  await user.sessionWhere(await workerOf(waits), ({ hold }) => hold?.text.startsWith('Temporal at 127.0.0.1'));
  await Promise.all([ended, temporal.start()]);
  expect(raised(/^after/)).toEqual([]);
  tap.cut = false;
  await Promise.all([cut, waits].map(isDone));
  expect(subjects().slice(0, 3).sort()).toEqual(['Cut', 'Drained', 'Waits']);
});

test('a runner cannot claim an attempt that is not its own, or write outside the folder', SLOW, async () => {
  const file = (text: string, mode = 0o100644) => ({ mode, data: Buffer.from(text).toString('base64') });
  const forgeries = {
    'up.txt': [{ path: '../escaped', before: null, after: file('x') }],
    'hook.txt': [{ path: '.GIT/hooks/pre-commit', before: null, after: file('x') }],
    'link.txt': [
      { path: 'way', before: null, after: file(world.home, 0o120000) },
      { path: 'way/escaped', before: null, after: file('x') },
    ],
  };
  let forged = false;
  tap.tamper = ({ method, input, result }) => {
    if (method === 'claim' && !forged) [input.attempt, forged] = [input.attempt + 1, true];
    if (result?.changes?.[0]) result.changes = forgeries[result.changes[0].path];
  };
  script(Object.fromEntries(Object.keys(forgeries).map((name) => [name, [{ write: name, text: '' }, done()]])));
  const heard = tap.fromHub.length;
  const head = world.git('rev-parse', 'HEAD');
  for (const id of [await add('up.txt'), await add('hook.txt')])
    expect((await cardWhere(id, ({ blocked }) => blocked)).blocked).toContain('must be a path within the folder');
  expect(tap.fromHub.slice(heard)).toContainEqual(
    expect.objectContaining({ message: 'This attempt is not the current one.' }),
  );
  await add('link.txt');
  await expect
    .poll(async () => (await user.call('project.get', { project: 'P' })).pauseReason, POLL)
    .toContain('way/escaped would not be a file of the folder');
  expect(existsSync(join(world.home, 'escaped'))).toBe(false);
  expect([world.git('rev-parse', 'HEAD'), world.git('status', '--porcelain')]).toEqual([head, '']);
});

test("Temporal's history holds ids and nothing else, in its failures too", SLOW, async () => {
  const connection = await Connection.connect({ address: temporal.env.TEMPORAL_ADDRESS });
  const client = new Client({ connection, namespace: NAMESPACE });
  const texts = new Set<string>();
  const gather = (value: unknown) => {
    if (typeof value === 'string' || value instanceof Uint8Array) texts.add(Buffer.from(value as string).toString());
    else if (value && typeof value === 'object') Object.values(value).forEach(gather);
  };
  let workflows = 0;
  for await (const { history } of client.workflow.list().intoHistories()) {
    gather(history);
    workflows++;
  }
  await connection.close();
  expect(workflows).toBeGreaterThan(20);
  expect(texts).toContain('The attempt ended.');
  const isId = /^("?(crewdeck-step-)?(s|runner)_[0-9a-f]{12}"?|[0-9a-f-]{36}|[\d.]*|@temporalio\/worker@[\w.+]+)$/;
  const ours = ['cardStep', 'seatWorker', 'crewdeck-farm', 'crewdeck-hub', 'AttemptEnded', 'The attempt ended.'];
  const temporals =
    /^(Server|TypeScriptSDK|temporal-typescript|activity Heartbeat timeout|binary\/null|json\/plain|Activity (task failed|cancelled)|Workflow cancelled)$/;
  expect([...texts].filter((text) => !isId.test(text) && !ours.includes(text) && !temporals.test(text))).toEqual([]);
});

test('revoking its token cuts a runner off', SLOW, async () => {
  const own = await user.call('token.create', { name: 'gamma', runner: true });
  const gamma = runner('gamma', { token: own.token });
  await gamma.says('has joined the pool farm');
  await user.call('token.revoke', { token: 'gamma' });
  expect(await gamma.exited).toBe(1);
  expect(gamma.said()).toContain('it was revoked');
  expect((await machines()).map(({ name }) => name)).toEqual(['beta']);
});
