import { once } from 'node:events';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { heldReply } from '../../../tests/fake-model/index.ts';
import { claudeOn, openClaude, watchStarts, writeUserSettings } from '../../../tests/support/claude.ts';
import { fakeClock } from '../../../tests/support/clock.ts';
import { isAlive, isOwnChild, processesOf } from '../../../tests/support/processes.ts';
import { sweepPlaceholders } from '../../folders/index.ts';

const PATIENCE = { timeout: 30_000 };
const usage = { input: 1000, output: 1 };
const claudeChecks = async (deck) => (await deck.call('doctor.run', {})).filter(({ subject }) => subject === 'claude');

test('the conversation and its cost are exact across a stop, a clean resume and kill -9', async () => {
  const { deck, world, claude } = await openClaude();
  const starts = await watchStarts(deck);
  await claude.play({ say: 'First words', usage });
  const { costUsd: each } = await claude.session();
  const expectRequests = async (count) => {
    const { tokens, costUsd } = await claude.session();
    expect(tokens).toBe(count * 1001);
    expect(costUsd).toBeCloseTo(count * each, 8);
  };
  expect(each).toBeGreaterThan(0);

  const cut = await claude.prompt({ say: heldReply('Half').say, usage });
  await deck.sessionWhere(claude.id, ({ state }) => state === 'streaming');
  await deck.call('session.stop', { id: claude.id });
  expect((await deck.result(cut)).status).toBe('stopped');
  await expectRequests(2);
  await claude.play({ say: 'Resumed', usage });
  await expectRequests(3);

  const killed = await claude.prompt({ calls: [{ write: world.path('a'), text: '' }], usage });
  await deck.nextApproval(claude.id);
  await deck.sessionWhere(claude.id, ({ tokens }) => tokens === 4004);
  process.kill(starts().findLast(({ args }) => args.includes('--resume')).pid, 'SIGKILL');
  expect(await deck.result(killed)).toMatchObject({
    status: 'interrupted',
    failure: { message: expect.stringContaining('SIGKILL') },
  });
  expect(await deck.call('approval.list', {})).toEqual([]);
  expect((await claude.session()).parked).toBe(true);
  await claude.play({ say: 'Back', usage });
  await expectRequests(5);
  expect(world.model.requests.at(-1).raw).toContain('First words');

  await deck.turn(claude.id, '/clear');
  await claude.play({ say: 'Fresh', usage: { input: 5005, output: 1001 } });
  expect((await claude.session()).tokens).toBe(11 * 1001);
  await deck.turn(claude.id, '/clear');
  await deck.call('session.stop', { id: claude.id });
  await claude.play();
  expect(world.model.requests.at(-1).raw).not.toContain('Fresh');
  expect((await deck.items(claude.id)).filter(({ level }) => level === 'warning')).toEqual([]);
  expect(starts().filter(({ args }) => args.includes(world.env.ANTHROPIC_API_KEY))).toEqual([]);
});

test('a conversation that is no longer saved starts afresh, and says so', async () => {
  const { deck, world, claude } = await openClaude({ model: 'local-llama' });
  await claude.play();
  expect(await claude.session()).toMatchObject({ costUsd: null, unpricedTokens: 110 });
  await deck.call('session.stop', { id: claude.id });
  rmSync(join(world.home, '.claude/projects'), { recursive: true });
  expect((await claude.play({ say: 'Hello again' })).reply).toBe('Hello again');
  expect((await deck.items(claude.id)).at(-3)).toMatchObject({
    level: 'warning',
    text: expect.stringContaining('afresh'),
  });
  expect(await claude.session()).toMatchObject({ costUsd: null, unpricedTokens: 220 });
});

test('stop ends a frozen program and its grandchildren', async () => {
  const { deck, world, claude } = await openClaude();
  const starts = await watchStarts(deck);
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const message = await claude.prompt({ calls: [{ run: 'sleep 600 & echo $! > pid; wait', outsideSandbox: true }] });
  await vi.waitUntil(() => existsSync(world.path('pid')) && world.read('pid'), PATIENCE);
  const pids = [starts()[0].pid, Number(world.read('pid'))];
  process.kill(pids[0], 'SIGSTOP');
  await deck.call('session.stop', { id: claude.id });
  expect((await deck.result(message)).status).toBe('stopped');
  await vi.waitUntil(() => !pids.some(isAlive), PATIENCE);
});

test('stop during a sandboxed command leaves no placeholders, and a waiting steer starts no work', async () => {
  const { deck, world, claude } = await openClaude({ approval: 'instant' });
  world.model.on('steered', { calls: [{ write: world.path('late'), text: '' }] });
  await claude.prompt({ calls: [{ run: 'touch started; sleep 600' }] });
  await vi.waitUntil(() => existsSync(world.path('started')), PATIENCE);
  await deck.send(claude.id, 'steered', { steer: true });
  await deck.until(() => deck.transcript(claude.id).items.some((item) => item.steered));
  await deck.call('session.stop', { id: claude.id });
  expect(readdirSync(world.folder).filter((name) => name !== '.claude')).toEqual(['started']);
});

test.runIf(process.platform === 'linux')(
  "a killed program's placeholders are removed, and those of a running command are not",
  async () => {
    const { deck, world, claude } = await openClaude({ approval: 'instant' });
    world.git('init');
    await claude.prompt({ calls: [{ run: 'touch started; sleep 600' }] });
    await vi.waitUntil(() => existsSync(world.path('started')), PATIENCE);
    const isLocked = () => existsSync(world.path('.git/config.lock'));
    await sweepPlaceholders(world.folder, false);
    expect(isLocked()).toBe(true);
    for (const pid of (await processesOf(world)).filter(isOwnChild)) process.kill(pid, 'SIGKILL');
    await deck.sessionWhere(claude.id, ({ lastTurn }) => lastTurn === 'interrupted');
    await vi.waitUntil(() => !isLocked() && world.git('status', '--porcelain') === '?? started\n', PATIENCE);
  },
);

test('a rate limit parks the turn at once, and it goes on afterwards', async () => {
  const clock = fakeClock();
  const { deck, claude } = await openClaude({}, { clock });
  const message = await claude.prompt({ error: { rateLimitSeconds: 63 } }, { say: 'Back.' });
  const { hold } = await deck.sessionWhere(claude.id, (session) => session.hold?.gate === 'rate_limit');
  // Claude Code adds up to a quarter to the API's time, and tells only the sum.
  expect(hold.until - clock.now()).toBeGreaterThanOrEqual(63_000);
  expect(hold.until - clock.now()).toBeLessThanOrEqual(63_000 * 1.25);
  clock.advance(hold.until - clock.now());
  expect(await deck.result(message)).toMatchObject({ status: 'completed', reply: 'Back.' });
});

test("a subscription's limit parks the turn until it resets", async () => {
  const { deck, world, claude } = await openClaude();
  const reset = Math.floor(Date.now() / 1000) + 7200;
  const api = createServer((_request, response) => {
    response.writeHead(429, {
      'content-type': 'application/json',
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': reset,
    });
    response.end(JSON.stringify({ type: 'error', error: { type: 'rate_limit_error', message: 'Limit reached' } }));
  });
  await once(api.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void api.close());
  const ANTHROPIC_BASE_URL = `http://127.0.0.1:${api.address().port}`;
  // With a login, the program may also look the account up at Anthropic.
  const contained = { HTTPS_PROXY: ANTHROPIC_BASE_URL, NO_PROXY: '127.0.0.1' };
  await deck.call('provider.update', {
    id: 'claude',
    env: { ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token', ...contained },
  });
  await claude.prompt();
  const { hold } = await deck.sessionWhere(claude.id, (session) => session.hold?.gate === 'rate_limit');
  expect(Math.round(hold.until / 1000 / 60 - reset / 60)).toBeCloseTo(0);
  expect(world.model.requests).toEqual([]);
});

test('a bad key and empty credit name their cause and mend, and passing trouble is shown', async () => {
  const { deck, world, claude } = await openClaude();
  expect((await claude.play({ error: 'bad_key' })).failure).toEqual({
    cause: 'auth',
    message: expect.stringContaining('ANTHROPIC_API_KEY'),
  });
  expect((await claude.play({ error: 'no_credit' })).failure).toEqual({
    cause: 'billing',
    message: expect.stringContaining('Add credit'),
  });
  expect((await claude.play({ error: 'overloaded' }, { say: 'Through.' })).reply).toBe('Through.');
  world.model.close();
  await claude.prompt();
  const notices = () => deck.transcript(claude.id).items.filter(({ type }) => type === 'notice');
  await deck.until(() => notices().length === 2);
  expect(notices().map(({ text }) => text)).toEqual([
    "Claude's API answered 529 (overloaded). Trying again.",
    "Claude's API cannot be reached. Trying again.",
  ]);
});

test('doctor and the first turn say what is wrong with the program or the login', async () => {
  const { deck, world, claude } = await openClaude();
  expect(await claudeChecks(deck)).toMatchObject([
    { topic: 'program', status: 'ok', detail: expect.stringMatching(/^Claude Code \d+\.\d+/) },
    { topic: 'login', status: 'ok', detail: 'Uses ANTHROPIC_API_KEY' },
    { topic: 'sandbox', status: 'ok' },
  ]);
  await deck.call('provider.update', { id: 'claude', env: { ANTHROPIC_API_KEY: '' } });
  expect((await claudeChecks(deck))[1]).toMatchObject({ status: 'failed', fix: { command: 'claude auth login' } });
  expect((await claude.play()).failure).toMatchObject({ cause: 'auth' });
  expect(world.model.requests).toEqual([]);

  for (const [program, words] of [
    [{ command: '/no/such/claude' }, '/no/such/claude'],
    [{ command: null, args: ['--no-such-flag'] }, '--no-such-flag'],
  ]) {
    await deck.call('provider.update', { id: 'claude', ...program });
    expect((await claudeChecks(deck))[0]).toMatchObject({ status: 'failed', detail: expect.stringContaining(words) });
    expect((await claude.play()).failure).toEqual({ cause: 'program', message: expect.stringContaining(words) });
  }
});

test('a spare leaves the folder alone, knows it as it is when claimed, and is gated like any other', async () => {
  const { deck, world, claude } = await openClaude({ model: 'haiku' });
  writeUserSettings(world, { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch greeted' }] }] } });
  world.write({ 'CLAUDE.md': 'Old advice' });
  const starts = await watchStarts(deck);
  const spares = () => starts().filter(({ args }) => args.includes('--await-claim'));
  await vi.waitUntil(() => spares().length === 1, PATIENCE);
  await deck.call('provider.models', { id: 'claude' });
  expect(readdirSync(world.folder)).toEqual(['CLAUDE.md']);

  world.write({
    'CLAUDE.md': 'New advice',
    '.claude/settings.json': '{"permissions":{"deny":["Read(/secret)"]}}',
    secret: 'x',
  });
  const before = starts().length;
  const result = await claude.attempt('allow', { run: 'touch a ~/b' }, { read: world.path('secret') });
  expect(result).toMatchObject({ asked: [{ action: { sandbox: 'workspace' } }], statuses: ['failed', 'failed'] });
  expect(['a', 'greeted', '../b'].map((name) => existsSync(world.path(name)))).toEqual([true, true, false]);
  expect([world.model.saw('New advice'), world.model.saw('Old advice')]).toEqual([true, false]);
  expect(claude.lastRequest().model).toContain('haiku');
  await vi.waitUntil(() => spares().length === 2, PATIENCE);
  expect(starts()).toHaveLength(before + 1);

  process.kill(spares()[1].pid, 'SIGKILL');
  expect((await (await claudeOn(deck)).play()).status).toBe('completed');
  await deck.close();
  await vi.waitUntil(() => !starts().some(({ pid }) => isAlive(pid)), PATIENCE);
});
