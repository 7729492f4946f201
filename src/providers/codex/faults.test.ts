import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { fakeClock } from '../../../tests/support/clock.ts';
import { editConfig, openCodex } from '../../../tests/support/codex.ts';
import { openDeck, worldForTest } from '../../../tests/support/deck.ts';
import { isAlive } from '../../../tests/support/processes.ts';

const eventually = (check) => vi.waitFor(check, { timeout: 30_000 });

/** The live processes that descend from this test and whose command line matches. */
function descendants(pattern: RegExp) {
  const listing = execFileSync('ps', ['-Aww', '-o', 'pid=,ppid=,command='], { encoding: 'utf8' });
  const rows = [...listing.matchAll(/^\s*(\d+)\s+(\d+) (.*)$/gm)];
  const own = new Set([String(process.pid)]);
  for (const parent of own) for (const [, pid, ppid] of rows) if (ppid === parent) own.add(pid);
  return rows.filter(([, pid, , command]) => own.has(pid) && pattern.test(command)).map(([, pid]) => Number(pid));
}
const servers = () => descendants(/vendor\S*codex .*app-server/);
const sleepers = (seconds: number) => descendants(new RegExp(`^sleep ${seconds}$`));

test("stop ends a session's daemons and no other's, and the conversation and its usage go on", async () => {
  const { deck, world, id, model, play } = await openCodex({ approval: 'instant' });
  const other = await deck.agent({ provider: 'codex', approval: 'instant' });
  const daemon = (seconds) => ({ calls: [{ run: `setsid sleep ${seconds} & sleep ${seconds}` }] });
  model.on('Keep going', daemon(602));
  await deck.send(other, 'Keep going');
  const turn = play({ ...daemon(601), say: 'Remember the milk.' });
  await eventually(() => expect([sleepers(601).length, sleepers(602).length]).toEqual([2, 2]));
  const [doomed, server] = [sleepers(601), servers()];
  expect(server).toHaveLength(1);
  await deck.call('session.stop', { id });
  expect(await turn).toMatchObject({ status: 'stopped' });
  await eventually(() => expect(doomed.filter(isAlive)).toEqual([]));

  await play({ calls: [{ run: 'touch again' }] });
  expect(model.requests.at(-1).raw).toContain('Remember the milk.');
  expect((await deck.call('session.get', { id })).tokens).toBe(330);
  expect([sleepers(602).length, servers()]).toEqual([2, server]);
  await deck.call('session.stop', { id: other });
  await deck.call('session.stop', { id });
  await eventually(() => expect(servers()).toEqual([]));
  expect(readdirSync(world.folder)).toEqual(['again']);
});

test('a command that is left running ends with the turn, and a stop withdraws a request', async () => {
  const { deck, id, play, answer, notices } = await openCodex({ approval: 'instant' });
  await play({ calls: [{ tool: 'exec_command', input: { cmd: 'sleep 603', yield_time_ms: 250 } }] });
  await eventually(() => expect(sleepers(603)).toEqual([]));
  expect(await notices()).toEqual([expect.stringContaining('still running')]);
  await deck.call('session.update', { id, approval: 'review' });
  const turn = play({ calls: [{ run: 'touch x' }] });
  await deck.nextApproval(id);
  await deck.call('session.stop', { id });
  expect(await turn).toMatchObject({ status: 'stopped' });
  const next = play({ calls: [{ run: 'touch y' }] });
  expect(await answer('allow')).toMatchObject({ title: 'touch y' });
  expect(await next).toMatchObject({ status: 'completed' });
});

test('after kill -9 every thread is parked, and resumes with its gate and exact usage', async () => {
  const { deck, world, id, model, play, answer, notices } = await openCodex({ model: 'gpt-5.5' });
  const idle = await deck.agent({ provider: 'codex' });
  await deck.turn(idle, 'Hello');
  await play({ say: 'Remember the milk.' });
  const turn = play({ calls: [{ run: 'touch x' }] });
  await deck.nextApproval(id);
  process.kill(servers()[0], 'SIGKILL');
  expect(await turn).toMatchObject({ status: 'interrupted', failure: { message: expect.stringContaining('Codex') } });
  await deck.sessionWhere(idle, ({ parked }) => parked);

  expect((await deck.call('session.get', { id })).tokens).toBe(220);

  const next = play({ calls: [{ run: 'touch y' }] });
  await answer('allow');
  await next;
  expect(readdirSync(world.folder)).toEqual(['y']);
  expect(model.requests.at(-1).raw).toContain('Remember the milk.');
  expect(await deck.call('session.get', { id })).toMatchObject({ tokens: 440, unpricedTokens: 0 });

  await deck.call('session.stop', { id });
  rmSync(join(world.env.CODEX_HOME, 'sessions'), { recursive: true });
  expect(await play()).toMatchObject({ status: 'completed' });
  expect(await notices()).toEqual([expect.stringContaining('no longer has this conversation')]);
});

test('stop ends a server that hangs', async () => {
  const { deck, id, play } = await openCodex();
  const turn = play({ calls: [{ run: 'touch x' }] });
  await deck.nextApproval(id);
  const [server] = servers();
  process.kill(server, 'SIGSTOP');
  await deck.call('session.stop', { id });
  expect(await turn).toMatchObject({ status: 'stopped' });
  expect(await play()).toMatchObject({ status: 'completed' });
  expect(isAlive(server)).toBe(false);
});

test('a rate limit parks the turn until it resets', async () => {
  const clock = fakeClock(Date.now());
  const deck = await openDeck({ clock });
  const id = await deck.agent({ provider: 'codex' });
  deck.world.model.on(
    'Go on',
    { error: { rateLimitSeconds: 63 } },
    { error: { rateLimitSeconds: 7200 }, subscription: true },
  );
  const message = await deck.send(id, 'Go on');
  const heldFor = async () =>
    (await deck.sessionWhere(id, ({ hold }) => hold?.until > clock.now())).hold.until - clock.now();
  expect(await heldFor()).toBe(63_000);
  clock.advance(63_000);
  expect(Math.round((await heldFor()) / 600_000)).toBe(12);
  clock.advance(7_300_000);
  expect(await deck.result(message)).toMatchObject({ status: 'completed' });
});

test('a bad key, empty credit and an unreachable API are named', async () => {
  const { deck, id, model, play, notices } = await openCodex();
  const failure = (cause, pattern) => ({ failure: { cause, message: expect.stringMatching(pattern) } });
  expect(await play({ error: 'bad_key' })).toMatchObject(failure('auth', /Incorrect API key.*codex login/));
  expect(await play({ error: 'no_credit' })).toMatchObject(failure('billing', /Add credit/));
  model.close();
  await deck.send(id, 'Anybody there?');
  await deck.until(() => deck.transcript(id).items.find(({ type }) => type === 'notice'));
  expect(await notices()).toEqual([expect.stringContaining('Trying again')]);
});

test('doctor and a turn name what is missing and how to mend it', async () => {
  const world = await worldForTest();
  const deck = await openDeck({ world });
  await deck.call('provider.add', { id: 'absent', kind: 'codex', command: join(world.base, 'no-codex') });
  await deck.call('provider.add', { id: 'keyless', kind: 'codex', env: { FAKE_OPENAI_KEY: '' } });
  const checks = await deck.call('doctor.run', {});
  const about = (name) => checks.filter(({ subject }) => subject === name);
  expect(about('codex')).toMatchObject([
    { topic: 'program', status: 'ok', detail: expect.stringMatching(/^Codex \d+\.\d+/) },
    { topic: 'login', status: 'ok' },
    { topic: 'sandbox', status: 'ok' },
  ]);
  expect(about('absent')).toMatchObject([{ status: 'failed', fix: { command: 'npm install -g @openai/codex' } }]);
  expect(about('keyless')[1]).toMatchObject({ status: 'failed', detail: 'FAKE_OPENAI_KEY is not set' });
  expect(world.model.requests).toEqual([]);
  const failureOn = async (provider) => (await deck.turn(await deck.agent({ provider }), 'Hello')).failure;
  expect((await failureOn('absent')).message).toContain('npm install -g @openai/codex');
  expect(await failureOn('keyless')).toMatchObject({ cause: 'auth' });
  editConfig(world, (text) => `not toml\n${text}`);
  expect((await failureOn('codex')).message).toContain('config.toml');
});
