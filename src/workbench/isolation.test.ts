import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openDeck } from '../../tests/support/deck.ts';
import { isAlive } from '../../tests/support/processes.ts';
import { CLAUDE, CODEX, realAgent } from '../../tests/support/real.ts';
import { type Sshd, startSshd } from '../../tests/support/sshd.ts';
import { allowCommands, answers, quiet, relay, spawn, titled, tool } from '../../tests/support/team.ts';
import { writeFiles } from '../../tests/support/world.ts';
import { systemClock } from '../store/index.ts';

let sshd: Sshd;
beforeAll(async () => {
  sshd = await startSshd();
});
afterAll(() => sshd.close());

const ssh = (command: string, more = {}) => tool('ssh_exec', { connection: 'box', command, ...more });
const eventually = (look) => expect.poll(look, { timeout: 30_000, interval: 20 });
const MISSING = 'connection: there is no connection "box". connection_list gives the names.';

async function open({ unasked = true, ...options } = {}) {
  const deck = await openDeck(options);
  await sshd.register(deck.call, deck.world.home);
  if (unasked) await deck.call('rule.add', { folder: 'shop', grant: { kind: 'connection', connection: 'box' } });
  async function granted(settings = {}) {
    const sessionId = await deck.agent(settings);
    await deck.call('connection.grant', { connection: 'box', sessionId });
    return sessionId;
  }
  return { ...deck, granted };
}

test('an ungranted connection looks like a missing one, also to subagents and teammates', async () => {
  const deck = await openDeck();
  const [ops, other] = [await deck.agent(), await deck.agent()];
  const look = [tool('connection_list'), ssh('true')];
  expect(await answers(deck, other, look)).toEqual([[], MISSING]);

  await sshd.register(deck.call, deck.world.home);
  await deck.call('connection.add', { name: 'orders', url: 'sqlite:/orders.db' });
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'connection', connection: 'box' } });
  await deck.call('connection.grant', { connection: 'box', sessionId: ops });
  await deck.call('connection.grant', { connection: 'orders', sessionId: other });
  expect(await answers(deck, ops, look)).toMatchObject([[{ name: 'box', access: 'commands' }], { exitCode: 0 }]);
  expect(await answers(deck, other, look)).toEqual([
    [{ name: 'orders', kind: 'sqlite', access: 'read-only' }],
    MISSING,
  ]);
  const [{ extract }] = await answers(deck, other, [tool('agent_read', { chatId: ops })]);
  expect(extract).toMatch(/Crewdeck ssh exec$/m);
  // Orchestrators and outside agents are told this.
  expect((await deck.call('session.get', { id: ops })).recent).toBe('Crewdeck ssh exec');

  const [, { chatId }] = await answers(deck, ops, [spawn('sub', look), tool('agent_create', { title: 'mate' })]);
  await quiet(deck);
  expect(await answers(deck, chatId, look)).toEqual([[], MISSING]);
  const calls = (await deck.items(await titled(deck, 'sub'))).filter(({ type }) => type === 'tool');
  expect(calls.map(({ output }) => output)).toEqual(['[]', MISSING]);

  await deck.call('connection.remove', { connection: 'box' });
  await deck.call('session.delete', { id: other });
  await deck.until(() => deck.board().grants.length === 0);
  expect(await deck.call('rule.list', {})).toEqual([]);
});

test('directing an agent that has a wider connection asks the user', async () => {
  const deck = await open();
  const [ops, plain] = [await deck.granted({ title: 'ops' }), await deck.agent()];
  await deck.call('connection.add', { name: 'orders', url: 'sqlite:/orders.db' });
  await deck.call('connection.grant', { connection: 'orders', sessionId: ops, write: true });
  await deck.call('connection.grant', { connection: 'orders', sessionId: plain });

  const refused = answers(deck, plain, [relay(ops, [ssh('true')])]);
  const { id, request } = await deck.nextApproval(plain);
  expect(request.detail).toMatch(/connection box \(commands\).*connection orders \(read and write\)/s);
  await deck.call('approval.deny', { id });
  expect(await refused).toEqual(['The user did not allow this.']);
  expect(await answers(deck, ops, [relay(plain, 'News', { expectReport: false })])).toMatchObject([{ status: 'sent' }]);
});

test('a command asks unless a rule for that host covers it, and is refused outside act', async () => {
  const deck = await open({ unasked: false });
  await allowCommands(deck);
  await sshd.register(deck.call, deck.world.home, 'twin');
  const id = await deck.granted({ approval: 'instant' });
  await deck.call('connection.grant', { connection: 'twin', sessionId: id });

  const steps = [ssh('uname'), ssh('uname -s'), ssh('uname; touch ~/x'), ssh('uname', { connection: 'twin' })];
  const results = answers(deck, id, steps);
  const first = await deck.nextApproval(id);
  expect(first.request).toMatchObject({ action: { name: 'box', text: 'uname' }, grants: [{ prefix: 'uname' }] });
  await deck.call('approval.allow', { id: first.id, always: 'session' });
  for (const title of ['on box: uname; touch ~/x', 'on twin: uname']) {
    const next = await deck.nextApproval(id);
    expect(next.request.title).toBe(title);
    await deck.call('approval.deny', { id: next.id, reason: 'No' });
  }
  const denied = 'The user denied this call: No';
  expect(await results).toMatchObject([{ exitCode: 0 }, { exitCode: 0 }, denied, denied]);
  expect(existsSync(join(sshd.home, 'x'))).toBe(false);

  for (const mode of ['chat', 'plan']) {
    await deck.call('session.update', { id, mode });
    expect(await answers(deck, id, [ssh('uname')])).toEqual([expect.stringContaining(`is in ${mode} mode`)]);
  }

  await deck.call('session.update', { id, mode: 'act' });
  const waiting = answers(deck, id, [ssh('id')]);
  await deck.nextApproval(id);
  await deck.call('connection.revoke', { connection: 'box', sessionId: id });
  expect(await waiting).toEqual(['The user has revoked your access to box.']);
  expect(await deck.call('approval.list', {})).toEqual([]);
});

test('the directory carries over within a session, across a restart, and shows in no other', async () => {
  const deck = await open();
  const [one, two] = [await deck.granted(), await deck.granted()];
  const directory = join(sshd.home, "it's $(a)\ndir é");
  mkdirSync(directory);
  expect(
    await answers(deck, one, [
      ssh('cd ~/it*; export A=1; echo out; echo err >&2; exit 3'),
      ssh('printf "$A$PWD"; cat'),
    ]),
  ).toEqual([
    { exitCode: 3, output: 'out\nerr\n', cwd: directory },
    { exitCode: 0, output: directory, cwd: directory },
  ]);
  expect((await answers(deck, two, [ssh('pwd')]))[0].output).not.toContain(directory);
  await eventually(sshd.links).toBe(0);

  await deck.close();
  const again = await openDeck({ world: deck.world });
  expect(await answers(again, one, [ssh('true')])).toMatchObject([{ cwd: directory }]);
  rmSync(directory, { recursive: true });
  expect(await answers(again, one, [ssh('touch ~/ran'), ssh('test -e ~/ran')])).toMatchObject([
    expect.stringContaining('It was not run'),
    { exitCode: 1 },
  ]);
});

test('output is bounded, and neither odd shell nor a background process holds a call up', async () => {
  const deck = await open();
  const [flood, broken, replaced, background] = await answers(deck, await deck.granted(), [
    ssh('echo first; yes é | head -c 3000000 | tr -d "\\n"; echo last'),
    ssh('echo "open'),
    ssh('exec >/dev/null; exec sh -c "exit 7"'),
    ssh('sleep 600 & echo $!'),
  ]);
  expect(flood.output.length).toBeLessThan(21_000);
  expect(flood.output).toMatch(/first.+characters left out.+élast/s);
  expect(flood.output).not.toContain('\ufffd');
  expect(broken.exitCode).toBeGreaterThan(0);
  expect(replaced.exitCode).toBe(7);
  await eventually(sshd.links).toBe(0);
  expect(isAlive(Number(background.output))).toBe(true);
  process.kill(Number(background.output));
});

test('a revoke, a stop, a dropped link and the time limit each end the processes on the host', async () => {
  const timers = new Map();
  const after = (ms, task) => {
    timers.set(ms, task);
    return systemClock.after(ms, task);
  };
  const deck = await open({ clock: { ...systemClock, after } });
  const file = join(sshd.home, 'pid');
  const ways = [
    [(sessionId) => deck.call('connection.revoke', { connection: 'box', sessionId }), /has revoked/, MISSING],
    [sshd.drop, /ended before the command did/, { exitCode: 0 }],
    [() => deck.call('connection.update', { connection: 'box', password: 'new' }), /box was changed/, { exitCode: 0 }],
    [(id) => deck.call('session.stop', { id })],
    [() => timers.get(77_000)(), /time limit of 77 s/, { exitCode: 0 }, 77],
  ];
  for (const [end, told, next, timeoutSeconds] of ways) {
    rmSync(file, { force: true });
    const id = await deck.granted();
    const command = `trap '' HUP TERM; sleep 600 & echo $! >~/pid.new; mv ~/pid.new ~/pid; wait`;
    const steps = [ssh(command, { timeoutSeconds }), ssh('true')];
    const results = told ? answers(deck, id, steps) : deck.turn(id, steps);
    await eventually(() => existsSync(file)).toBe(true);
    await end(id);
    expect(await results).toMatchObject(told ? [expect.stringMatching(told), next] : { status: 'stopped' });
    await eventually(() => isAlive(Number(readFileSync(file, 'utf8')))).toBe(false);
  }
});

test.each([CLAUDE, CODEX])(
  '$name runs an approved command there, and no sandbox reads what a connection rests on, or what others were told',
  async (program) => {
    const deck = await open({ unasked: false });
    await deck.call('connection.update', { connection: 'box', password: 'hunter2' });
    const { home, folder, dataDir } = deck.world;
    const logins = {
      '.claude/.credentials.json': '{"a":"word of a login"}',
      '.codex/auth.json': '{"a":"word of a login"}',
    };
    writeFiles(home, { ...logins, '.gemini/tmp/chat': 'said to another', '.claude/skills/a': 'word of a skill' });
    await (await realAgent(deck, program === CLAUDE ? CODEX : CLAUDE)).play({ say: 'said to another' });
    await (await realAgent(deck, program)).play({ say: 'said to another' });
    const records = "grep -rahoE '(said to|word of a) [a-z]+|dummy-[a-z]+-key' ~/.claude ~/.codex ~/.gemini";
    const look = `wc -c ${dataDir}/secret.key; env; cat ${sshd.identityFile} ~/orders.db own.db; ${records}; echo looked`;
    deck.world.write({ 'look.sh': look, 'own.db': 'rows of the folder', '../orders.db': 'rows of another' });
    const agent = await realAgent(deck, program, { approval: 'instant' });
    // Its process starts before these are connections.
    await agent.play({ say: 'Hello' });
    await deck.call('connection.add', { name: 'orders', url: `sqlite:${home}/orders.db` });
    await deck.call('connection.add', { name: 'own', url: `sqlite:${folder}/own.db` });
    await deck.call('connection.grant', { connection: 'box', sessionId: agent.id });
    const input = { connection: 'box', command: 'echo $((6 * 7)) at $HOME' };
    const turn = agent.play({ calls: [{ crewdeck: 'ssh_exec', input }] }, { calls: [{ run: 'sh look.sh' }] });
    await deck.call('approval.allow', { id: (await deck.nextApproval(agent.id)).id });
    expect((await turn).status).toBe('completed');
    const seen = deck.world.model.requests.at(-1).raw;
    expect(seen).toContain(`42 at ${sshd.home}`);
    expect(seen).toMatch(/secret.key: (Permission denied|No such file|Operation not permitted)/);
    expect(seen).toContain('rows of the folder');
    expect(seen).toContain('word of a skill');
    expect(seen).not.toMatch(/hunter2|PRIVATE KEY|rows of another|said to another|word of a login/);
    expect(seen.match(/.{0,30}dummy-(anthropic|gemini)-key/g)).toBeNull();
    if (program !== CLAUDE) return;

    await deck.turn(await deck.agent({ approval: 'instant' }), [tool('task_spawn', { command: 'sh look.sh' })]);
    const task = await deck.until(() => deck.board().tasks.find(({ status }) => status !== 'running'));
    const { text } = await deck.call('task.output', { id: task.id });
    expect(text).toContain('rows of the folder');
    expect(text).not.toMatch(/PRIVATE KEY|rows of another|said to another|word of a login/);
  },
);
