import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { cliOf } from './support/cli.ts';
import { openDeck, worldForTest } from './support/deck.ts';
import { forever, untilFile } from './support/steps.ts';
import { connectUser } from './support/user.ts';
import { writeFiles } from './support/world.ts';

const script = (...steps) => JSON.stringify(steps);

test('sessions and approvals are driven from the command line', async () => {
  const deck = await openDeck();
  const { json, run } = cliOf(deck.world);
  const { id } = await json('session', 'new', '--title', 'api', '--provider', 'scripted');
  const waiting = json('session', 'send', id, script({ write: 'a.txt', text: 'a\n' }, { run: 'touch b' }), '--wait');
  await deck.nextApproval(id);
  const [approval] = await json('approval', 'list');
  expect(approval).toMatchObject({ sessionId: id });
  expect((await run(['approval', 'list'])).stdout).toContain('+a');
  await json('approval', 'allow', approval.id);
  await json('approval', 'deny', (await deck.nextApproval(id)).id, '--reason', 'not now');
  expect(await waiting).toMatchObject({ status: 'completed', reply: expect.stringContaining('not now') });
  expect(await run(['approval', 'allow', approval.id])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already allowed'),
  });

  await json('rule', 'add', '--folder', 'shop', '--command', 'touch');
  expect(
    await run(['session', 'send', id, '-', '--wait'], { input: script({ run: 'touch b' }, { say: 'Done.' }) }),
  ).toMatchObject({ code: 0, stdout: 'Done.\n' });
  expect(await json('session', 'list')).toMatchObject([
    { id, title: 'api', kind: 'interactive', state: 'idle', costUsd: 0 },
  ]);
  expect((await run(['session', 'log', id])).stdout).toContain('[Bash] touch b (denied)');

  await json('session', 'send', id, script(forever));
  expect(await json('session', 'stop', id)).toMatchObject({ lastTurn: 'stopped' });
  expect((await run(['session', 'send', id, script({ fail: 'No credit.' }), '--wait'])).code).toBe(1);
  expect((await run(['session', 'show', id])).stdout).toMatch(/problem +No credit\./);
});

test('run streams a turn on the running hub, asks on the terminal, and prints no control codes', async () => {
  const { world } = await openDeck();
  const steps = script(
    { run: 'touch a \u001b[8m' },
    { ask: 'Which?', options: ['Tea', 'Coffee'] },
    { say: '\u001b]0;title\u0007All \u001b[31mdone.', everyMs: 1 },
  );
  const { stdout, stderr, code } = await cliOf(world).run(['run', steps, '--provider', 'scripted'], {
    input: 'y\n2\n',
  });
  expect([code, stdout]).toEqual([0, 'Going with: Coffee\nAll done.\n']);
  expect(stderr).toContain('touch a \\u001b[8m');
  expect(stderr).not.toContain('\u001b');
  expect(existsSync(world.path('a'))).toBe(true);
});

test('run starts its own hub, registers the folder, and denies what nobody can answer', async () => {
  const world = await worldForTest();
  world.model.on('make a note', { calls: [{ write: world.path('note.txt'), text: 'n' }] }, { say: 'It was denied.' });
  expect(await cliOf(world).json('run', 'make a note')).toMatchObject({ status: 'completed', reply: 'It was denied.' });
  expect(world.model.saw('nobody is there to answer')).toBe(true);
  expect([existsSync(world.path('note.txt')), existsSync(join(world.dataDir, 'hub.json'))]).toEqual([false, false]);
});

test('run on its own hub waits for subagents and tasks, asks for them, and gives the last word', async () => {
  const task = { call: 'task_spawn', input: { command: 'touch a; echo built', outsideSandbox: true } };
  const steps = script(
    { call: 'spawn_subagent', input: { name: 'builder', prompt: script(task) } },
    { say: 'Waiting.' },
  );
  const world = await worldForTest();
  await (await openDeck({ world })).close();
  const { stdout, stderr, code } = await cliOf(world).run(['run', steps, '--provider', 'scripted'], { input: 'y\n' });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^Waiting\.\n.*exited with code 0[\s\S]*built/)]);
  expect(stderr).toContain('"builder" asks');
});

test('commands that share a hub of their own all get to finish, and none waits for an answer', async () => {
  const world = await worldForTest();
  const before = await openDeck({ world });
  await before.call('rule.add', { folder: 'shop', grant: { kind: 'command', prefix: untilFile('go').run } });
  await before.close();
  const { start, json } = cliOf(world);
  const owner = start(['run', script({ say: 'Working.' }, untilFile('go')), '--provider', 'scripted']);
  const exited = once(owner, 'exit');
  await once(owner.stdout, 'data');
  const steps = script({ write: 'go', text: '' }, { waitMs: 200 }, { run: 'touch a' });
  const guest = await json('run', steps, '--provider', 'scripted', '--approval', 'instant');
  expect(guest.reply).toContain('nobody is there to answer');
  expect([(await exited)[0], existsSync(join(world.dataDir, 'hub.json'))]).toEqual([0, false]);
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s stops the turn that run started', async (signal) => {
  const deck = await openDeck();
  const child = cliOf(deck.world).start(['run', script({ say: 'Working.' }, forever), '--provider', 'scripted']);
  await once(child.stdout, 'data');
  child.kill(signal);
  expect((await once(child, 'exit'))[0]).toBe(1);
  expect(await deck.call('session.list', {})).toMatchObject([{ lastTurn: 'stopped' }]);
});

test('bad usage exits 2, a refusal exits 1, and neither changes anything', async () => {
  const deck = await openDeck();
  const { run } = cliOf(deck.world);
  for (const args of [
    ['sesion'],
    ['session', 'new', '--mode', 'yolo'],
    ['session', 'show'],
    ['rule', 'add', '--folder', 'shop'],
    ['--port', 'x'],
  ]) {
    expect([args, (await run(args)).code]).toEqual([args, 2]);
  }
  const refused = await run(['session', 'new', '--folder', deck.world.home, '--provider', 'nope', '--json']);
  expect([refused.code, JSON.parse(refused.stdout).error.field]).toEqual([1, 'provider']);
  expect(await deck.call('folder.list', {})).toHaveLength(1);
  expect(await run(['serve', '--port', '0', '--no-open'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already running'),
  });
  expect((await run(['session', 'list', '--data-dir', join(deck.world.base, 'none')])).stderr).toContain(
    'No hub is running',
  );
});

test.each([
  ['too long', 'a'.repeat(2 ** 23)],
  ['UTF-16', Buffer.from('\ufeffFix it', 'utf16le')],
])('a prompt that is %s is refused, and leaves no session behind', async (_, input) => {
  const deck = await openDeck();
  const refused = await cliOf(deck.world).run(['run', '-', '--provider', 'scripted'], { input });
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('text: ')]);
  expect(await deck.call('session.list', {})).toEqual([]);
});

test('a .env file is read whole, or refused by line without showing a value', async () => {
  const deck = await openDeck();
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const load = (text) => {
    deck.world.write({ '.env': text });
    return cliOf(deck.world).run(['provider', 'set', 'scripted', '--dotenv', '.env']);
  };
  for (const text of ['A=1\nsk-secret\nB=2\n', 'A=1\nB: sk-secret\n', 'A=1\nB="sk-secret\n']) {
    const { code, stderr } = await load(text);
    expect([code, /line 2/.test(stderr), stderr.includes('sk-secret')]).toEqual([1, true, false]);
  }
  expect((await load('A=x#y\n  \n  # old=1\nB = "two words"\rC=3\n')).code).toBe(0);
  const id = await deck.agent();
  await deck.turn(id, [{ run: 'echo "$A,$B,$C"' }]);
  expect((await deck.items(id))[1].output).toBe('x#y,two words,3\n');
});

test("the user's commands are refused inside an agent", async () => {
  const deck = await openDeck();
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const id = await deck.agent();
  await deck.turn(id, [{ run: `node ${join(import.meta.dirname, '../dist/crewdeck.js')} approval list` }]);
  expect((await deck.items(id))[1]).toMatchObject({
    status: 'failed',
    output: expect.stringContaining('refused inside an agent'),
  });
});

test('folders, providers, rules, mailboxes and settings have commands', async () => {
  const deck = await openDeck();
  const { json, run } = cliOf(deck.world);
  writeFiles(deck.world.home, {
    'blog/.mcp.json': '{"mcpServers":{}}',
    'work.env': '\ufeffexport A="one two"\r\nB=2\r\n',
  });
  await json('folder', 'add', '~/blog');
  expect((await run(['folder', 'show', 'blog'])).stdout).toContain('mcpServers');
  expect(await json('folder', 'trust', 'blog')).toMatchObject({ trust: 'trusted' });
  expect(
    await json(
      'provider',
      'add',
      'work',
      '--kind',
      'scripted',
      '--dotenv',
      '~/work.env',
      '--env',
      'LANG',
      '--concurrency',
      '1',
    ),
  ).toMatchObject({ envNames: ['A', 'B', 'LANG'], concurrency: 1 });
  const rule = await json('rule', 'add', '--folder', 'blog', '--all-commands');
  expect((await run(['rule', 'list'])).stdout).toMatch(/blog +all +all commands/);
  await json('rule', 'remove', rule.id);
  expect(await json('settings', '--parallel', 'off')).toMatchObject({ parallel: false, idleMinutes: 10 });

  const id = await deck.agent({ prompt: script(forever) });
  const [{ messageId }] = await json('session', 'broadcast', 'first', '--preamble', 'Note.');
  await json('message', 'edit', messageId, 'second');
  expect(await json('message', 'list', id)).toMatchObject([{ text: 'second' }]);
  expect(await json('session', 'set', id, '--mode', 'chat', '--steps', '9')).toMatchObject({
    mode: 'chat',
    stepBudget: 9,
  });
  expect(await json('status')).toMatchObject({ agents: 1, running: 1, approvals: 0 });
});

test('a stray rejection is logged, and the hub goes on', async () => {
  const world = await worldForTest();
  world.write({ 'stray.cjs': "process.on('SIGUSR2', () => Promise.reject(new Error('Stray')))" });
  const { start, json } = cliOf(world);
  const hub = start(['serve', '--port', '0', '--no-open'], { NODE_OPTIONS: '--require ./stray.cjs' });
  onTestFinished(() => hub.kill() && once(hub, 'exit'));
  await once(hub.stdout, 'data');
  hub.kill('SIGUSR2');
  expect(String(await once(hub.stderr, 'data'))).toContain('Stray');
  expect(await json('session', 'list')).toEqual([]);
});

test('doctor says what is usable and how to mend the rest', async () => {
  const world = await worldForTest();
  const { stdout, code } = await cliOf(world).run(['doctor'], {
    env: { PATH: world.env.PATH.split(':').slice(1).join(':') },
  });
  expect(code).toBe(0);
  expect(stdout).toMatch(/^ok +claude program/m);
  expect(stdout).toMatch(/^failed +codex program[\s\S]*\$ npm (i|install) .*@openai\/codex/m);
});

test('the demo needs no key, does real work in a sample folder, and leaves nothing', async () => {
  const world = await worldForTest();
  const child = cliOf(world).start(['demo', '--no-open', '--json']);
  onTestFinished(() => void child.kill());
  const { folder, dataDir } = JSON.parse((await once(createInterface(child.stdout), 'line'))[0]);
  const user = await connectUser(JSON.parse(readFileSync(join(dataDir, 'hub.json'), 'utf8')));
  onTestFinished(user.close);
  expect(user.board().demo).toBe(true);
  const api = user.board().sessions.find(({ title }) => title === 'api');
  await user.call('approval.allow', { id: (await user.nextApproval(api.id)).id });
  await user.sessionWhere(api.id, ({ lastTurn }) => lastTurn === 'completed');
  expect((await user.items(api.id)).findLast(({ type }) => type === 'tool')).toMatchObject({
    status: 'done',
    output: expect.stringContaining('pass 1'),
  });
  child.kill('SIGINT');
  await once(child, 'exit');
  expect([existsSync(folder), existsSync(dataDir), world.model.requests]).toEqual([false, false, []]);
});
