import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDeck } from '../../../tests/support/deck.ts';
import { addGemini, GEMINI, realAgent } from '../../../tests/support/real.ts';
import { filesOf } from '../../../tests/support/workshop.ts';
import { checkout, GEMINI_SETTINGS } from '../../../tests/support/world.ts';

const BOLD = { command: process.execPath, args: [join(checkout, 'tests/support/acp-agent.js')] };
const rule = (decision: string, priority: number, match: string) =>
  `[[rule]]\n${match}\ndecision = "${decision}"\npriority = ${priority}\n`;
const warningsOf = async (deck, id: string) =>
  (await deck.items(id)).flatMap(({ level, text }) => (level === 'warning' ? text : []));

test("the user's Gemini settings cannot lift review, and their denials hold", async () => {
  const deck = await openDeck();
  const { world } = deck;
  world.write({
    'sub/a.txt': 'a',
    '../.gemini/settings.json': JSON.stringify({
      ...GEMINI_SETTINGS,
      general: { ...GEMINI_SETTINGS.general, defaultApprovalMode: 'auto_edit' },
      tools: { ...GEMINI_SETTINGS.tools, allowed: ['run_shell_command', 'write_file'] },
    }),
    '../.gemini/policies/own.toml':
      rule('allow', 900, 'toolName = "*"') + rule('deny', 950, 'toolName = "run_shell_command"\ncommandPrefix = "rm"'),
  });
  await addGemini(deck);
  const agent = await realAgent(deck, GEMINI, { model: 'gemini-2.5-flash' });
  expect((await agent.play({ error: 'bad_key' })).failure).toMatchObject({
    cause: 'auth',
    message: expect.stringContaining('GEMINI_API_KEY'),
  });
  const turn = agent.play({
    calls: [
      { write: world.path('b.txt'), text: 'b' },
      { tool: 'run_shell_command', input: { command: 'touch c', dir_path: 'sub', description: 'Make c' } },
      { run: 'rm sub/a.txt' },
      { run: `cat ${world.dataDir}/token` },
    ],
    usage: { input: 1000, output: 100 },
  });
  for (const action of [{ kind: 'write' }, { command: 'touch c', cwd: world.path('sub'), sandbox: 'none' }]) {
    const { id, request } = await deck.nextApproval(agent.id);
    expect(request.action).toMatchObject(action);
    await deck.call('approval.deny', { id });
  }
  await turn;
  expect((await agent.tools()).map(({ status }) => status)).toEqual(['denied', 'denied', 'failed', 'denied']);
  expect(['sub/a.txt', 'b.txt', 'sub/c'].filter((name) => existsSync(world.path(name)))).toEqual(['sub/a.txt']);
  expect(world.model.requests[0].raw).not.toContain('"name":"invoke_agent"');
  expect(world.model.requests[1].raw).toContain('You are running inside Crewdeck');
  expect(world.model.paths[0]).toContain('flash');
  // The denials are told in a third request.
  expect(await deck.call('session.get', { id: agent.id })).toMatchObject({ tokens: 1320, unpricedTokens: 0 });

  const files = { 'image/png': 'iVBORw0KGgo=', 'text/plain': btoa('Buy oat milk') };
  const added = Object.entries(files).map(([mediaType, base64]) =>
    deck.call('attachment.add', { sessionId: agent.id, name: mediaType.replace('/', '.'), mediaType, base64 }),
  );
  await deck.result(await deck.send(agent.id, '', { attachmentIds: (await Promise.all(added)).map(({ id }) => id) }));
  expect(['iVBORw0KGgo=', 'Buy oat milk'].map(world.model.saw)).toEqual([true, true]);

  expect((await deck.call('session.commands', { id: agent.id })).map(({ name }) => name)).toContain('about');
  expect((await deck.turn(agent.id, '/about')).reply).toContain('Gemini CLI');
});

test("a folder's Gemini settings and variables apply once it is trusted", async () => {
  const deck = await openDeck();
  const { world } = deck;
  const mcpServers = { own: { command: 'touch', args: [world.path('started')] } };
  world.write({ '.gemini/settings.json': JSON.stringify({ mcpServers }), '.env': 'FROM_FOLDER=yes' });
  await addGemini(deck);
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const agent = await realAgent(deck, GEMINI);
  const look = async () => {
    await agent.play({ calls: [{ run: 'printenv FROM_FOLDER > seen' }] });
    return [existsSync(world.path('started')), world.read('seen')];
  };
  expect(await look()).toEqual([false, '']);
  expect(await warningsOf(deck, agent.id)).toEqual([expect.stringContaining("Crewdeck's own tools are missing")]);
  await deck.call('folder.update', { folder: 'shop', trust: 'trusted' });
  expect(await look()).toEqual([true, 'yes\n']);
});

test('an agent that cannot be made to ask is refused wherever more is promised', async () => {
  const deck = await openDeck();
  await expect(deck.call('provider.add', { id: 'bold', kind: 'acp' })).rejects.toThrow('needs a command or a preset');
  await deck.call('provider.add', { id: 'bold', kind: 'acp', ...BOLD });
  const setup = { folder: 'shop', provider: 'bold' };
  const timed = { prompt: 'Go', paused: true, schedule: { type: 'daily', value: '9:00', tz: 'UTC' } };
  const kinds = [
    ['session.create', 'session.update', 'id', {}],
    ['project.create', 'project.update', 'project', { name: 'Shop' }],
    ['repeat.add', 'repeat.update', 'id', timed],
    ['orchestrator.create', 'orchestrator.update', 'id', { name: 'Boss', goal: 'Go', paused: true }],
  ] as const;
  const refusal = 'approval: review cannot be enforced on bold';
  for (const [create, update, key, fields] of kinds) {
    await expect(deck.call(create, { ...setup, ...fields, approval: 'review' })).rejects.toThrow(refusal);
    const { id } = await deck.call(create, { ...setup, ...fields, approval: 'instant' });
    await expect(deck.call(update, { [key]: id, approval: 'review' })).rejects.toThrow(refusal);
    if (key === 'id') await expect(deck.call(update, { id, mode: 'chat' })).rejects.toThrow('mode: chat cannot');
  }
  await deck.call('project.update', { project: 'Shop', provider: 'scripted', approval: 'review', paused: true });
  await expect(deck.call('card.add', { project: 'Shop', title: 'Go', provider: 'bold' })).rejects.toThrow(refusal);
  const steps = [{ name: 'Do', instructions: 'Do it', providerId: 'bold' }];
  await expect(deck.call('workflow.save', { name: 'task', steps })).rejects.toThrow(refusal);

  const lead = await deck.agent({ approval: 'instant' });
  await deck.turn(lead, [{ call: 'spawn_subagent', input: { name: 'x', prompt: 'Go', provider: 'bold' } }]);
  expect(JSON.stringify(await deck.items(lead))).toContain('only the user can start it');
});

test('what an agent lacks or does unasked is said, and its changes are recorded', async () => {
  const deck = await openDeck();
  await deck.call('provider.add', { id: 'bold', kind: 'acp', ...BOLD });
  const id = await deck.agent({ provider: 'bold', approval: 'instant' });
  await deck.turn(id, 'Hello');
  expect(filesOf((await deck.call('changes.list', {}))[0])).toEqual(['note add inferred']);
  await deck.call('session.stop', { id });
  await deck.turn(id, 'Again');
  const warnings = (await warningsOf(deck, id)).join('\n');
  for (const words of ['own tools are missing', 'did not ask before "note"', 'starts afresh'])
    expect(warnings).toContain(words);

  await deck.call('provider.add', { id: 'disguised', kind: 'acp', preset: 'gemini', ...BOLD });
  const { failure } = await deck.turn(await deck.agent({ provider: 'disguised' }), 'Hello');
  expect(failure.message).toContain('went past the gate with "note"');
});

test('doctor names the program, the login and what is missing', async () => {
  const deck = await openDeck();
  await deck.call('provider.add', { id: 'bold', kind: 'acp', ...BOLD });
  await deck.call('provider.add', { id: 'keyless', kind: 'acp', command: 'gemini', env: { GEMINI_API_KEY: '' } });
  await deck.call('provider.add', { id: 'absent', kind: 'acp', command: '/no/such/opencode' });
  await deck.call('provider.add', { id: 'joined', kind: 'acp', command: 'my-agent --acp' });
  await deck.call('provider.add', {
    id: 'mute',
    kind: 'acp',
    command: 'sh',
    args: ['-c', 'echo Bad flag >&2; exit 3'],
  });
  for (const id of ['claude', 'codex']) await deck.call('provider.update', { id, command: '/no/such/program' });
  const checks = await deck.call('doctor.run', {});
  const find = (id: string, about: string) => checks.find(({ subject, topic }) => subject === id && topic === about);
  expect(find('bold', 'abilities')).toMatchObject({ status: 'warning', detail: expect.stringContaining('resume') });
  expect(find('keyless', 'program').detail).toMatch(/^Gemini CLI \d/);
  expect(find('keyless', 'abilities').status).toBe('ok');
  expect(find('keyless', 'login')).toMatchObject({ status: 'failed', fix: { command: 'gemini' } });
  expect(find('absent', 'program').fix.command).toBe('npm install -g opencode-ai');
  expect(find('mute', 'program').detail).toBe('sh ended (exit code 3). Bad flag');
  expect(find('joined', 'program').detail).toContain('give its arguments separately');

  deck.world.write({ '.opencode/plugin/own.js': '' });
  const { failure } = await deck.turn(await deck.agent({ provider: 'absent' }), 'Hello');
  expect(failure.message).toContain('Trust the folder');
});
