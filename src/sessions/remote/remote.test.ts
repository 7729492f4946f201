import { existsSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { claudeOn } from '../../../tests/support/claude.ts';
import { cliOf } from '../../../tests/support/cli.ts';
import { openDeck } from '../../../tests/support/deck.ts';
import { done } from '../../../tests/support/kanban.ts';
import { startBox } from '../../../tests/support/remote.ts';
import { forever } from '../../../tests/support/steps.ts';
import { filesOf } from '../../../tests/support/workshop.ts';
import { writeFiles } from '../../../tests/support/world.ts';

async function openBox(files = {}, options = {}) {
  const box = await startBox(files, options);
  onTestFinished(box.close);
  const deck = await openDeck();
  await box.register(deck.call, deck.world);
  return {
    ...deck,
    deck,
    box,
    agent: (title, settings = {}) => deck.agent({ title, folder: 'app', approval: 'instant', ...settings }),
    allowCommands: () => deck.call('rule.add', { folder: 'app', grant: { kind: 'all_commands' } }),
    changesOf: async (sessionId) => (await deck.call('changes.list', { sessionId }))[0],
    tools: async (id) => (await deck.items(id)).filter((item) => item.type === 'tool'),
  };
}

const remote = (name, input) => ({ call: `remote_${name}`, input });

test.each([
  ['claude', null],
  ['codex', null],
  ['codex', 'gpt-5.5'],
])('%s (%s) works on the host through the gate, and has no local tools', async (provider, model) => {
  const { deck, world, box, changesOf } = await openBox({ 'a.txt': 'one\ntwo\n', 'AGENTS.md': 'Prices are in cents.' });
  const agent = await claudeOn(deck, { provider, model, folder: 'app' });
  const own = (name, input) => ({ crewdeck: `remote_${name}`, input });
  const { asked, tools, status } = await agent.attempt(
    'allow',
    own('read', { path: 'a.txt' }),
    own('edit', { path: 'a.txt', old_string: 'two', new_string: '2' }),
    own('shell', { command: 'env > env.txt; echo made' }),
  );
  expect(status).toBe('completed');
  const edits = [{ path: join(box.root, 'a.txt'), op: 'update', patch: '@@ -1,2 +1,2 @@\n one\n-two\n+2\n' }];
  expect(asked).toMatchObject([
    { tool: 'Edit', title: 'a.txt', action: { kind: 'write', edits } },
    { tool: 'Bash', cwd: box.root, action: { kind: 'command', sandbox: 'none' } },
  ]);
  expect(tools).toMatchObject([
    { name: 'Read', kind: 'read', status: 'done', output: 'one\ntwo' },
    { name: 'Edit', kind: 'write', status: 'done', edits },
    { name: 'Bash', kind: 'command', status: 'done', output: 'made' },
  ]);
  expect([box.read('a.txt'), existsSync(box.root)]).toEqual(['one\n2\n', false]);
  expect(box.read('env.txt')).not.toMatch(/dummy|ANTHROPIC|CODEX/);
  expect(filesOf(await changesOf(agent.id))).toEqual(['a.txt update declared', 'env.txt add inferred']);
  expect(['Prices are in cents.', 'ttwo'].map((text) => world.model.requests.at(-1).raw.includes(text))).toEqual([
    true,
    true,
  ]);

  // A resumed conversation must be without them too.
  await deck.call('session.stop', { id: agent.id });
  const local = await agent.attempt(
    'allow',
    { run: `touch ${world.path('ran')}` },
    { write: world.path('written'), text: 'x\n' },
  );
  expect([local.status, local.asked, existsSync(world.path('ran')), existsSync(world.path('written'))]).toEqual([
    'completed',
    [],
    false,
    false,
  ]);
  // Codex always offers its patch tool, which has nothing to act on.
  expect(world.model.saw('No execution environment')).toBe(provider === 'codex');
  for (const { raw } of world.model.requests) {
    const { tools = [], input = [] } = JSON.parse(raw);
    const offered = JSON.stringify([tools, input.filter(({ type }) => type === 'additional_tools')]);
    expect(raw).not.toContain('<cwd>');
    expect(offered).toContain('remote_shell');
    expect(offered).not.toMatch(
      /("name":"|### `)(Bash|Read|Write|Edit|Grep|Glob|NotebookEdit|exec_command|shell|view_image)["`]/,
    );
  }
});

test("Claude's subagents use the host too, and its plan changes nothing until it is accepted", async () => {
  const { deck, world, box } = await openBox({ 'a.txt': 'one\n' });
  const claude = await claudeOn(deck, { folder: 'app', mode: 'plan' });
  const write = (path) => ({ crewdeck: 'remote_write', input: { path, content: 'x' } });
  const later = [
    { calls: [write('early')] },
    { say: 'First one, then two.', calls: [{ tool: 'ExitPlanMode', input: {} }] },
    { calls: [write('planned')] },
  ];
  // The subagent's prompt is in its parent's conversation too, so both take their replies from here.
  world.model.on(
    'look-around',
    { calls: [{ crewdeck: 'remote_read', input: { path: 'a.txt' } }] },
    { say: 'Seen.' },
    ...later,
  );
  const turn = claude.play({
    calls: [{ tool: 'Agent', input: { description: 'Look', prompt: 'look-around', subagent_type: 'general-purpose' } }],
  });
  for (const request of [
    { type: 'plan', plan: 'First one, then two.' },
    { tool: 'Write', title: 'planned' },
  ]) {
    const approval = await deck.nextApproval(claude.id);
    expect(approval.request).toMatchObject(request);
    await deck.call('approval.allow', { id: approval.id });
  }
  await turn;
  const [agent, read] = await claude.tools();
  expect(read).toMatchObject({ name: 'Read', output: 'one', parent: agent.n });
  expect([box.exists('early'), box.exists('planned')]).toEqual([false, true]);
});

test.each(['claude', 'codex'])(
  '%s is forked and rewound in a remote folder, and reads an attachment',
  async (provider) => {
    const { deck, world, box, call, tools } = await openBox({ 'a.txt': 'one\n' });
    const agent = await claudeOn(deck, { provider, folder: 'app', approval: 'instant' });
    const own = (name, input) => ({ calls: [{ crewdeck: `remote_${name}`, input }] });
    await agent.play({ say: 'The word is teapot.' });
    const note = { sessionId: agent.id, name: 'note.txt', mediaType: 'text/plain', base64: btoa('a note of mine') };
    const attachmentIds = [(await call('attachment.add', note)).id];
    world.write({ 'here.txt': 'a file of the hub' });
    world.model.on('make-it-a-digit', own('edit', { path: 'a.txt', old_string: 'one', new_string: '1' }), {
      say: 'Edited.',
    });
    const messageId = await deck.send(agent.id, `make-it-a-digit as in @${world.path('here.txt')}`, { attachmentIds });
    await deck.result(messageId);
    expect(world.model.saw('a file of the hub')).toBe(false);
    const [path] = /\/[^\s"]+\/note\.txt/.exec(world.model.requests.at(-1).raw);
    await agent.play(own('read', { path }));
    expect((await tools(agent.id)).at(-1).output).toBe('a note of mine');

    const fork = await call('session.fork', { id: agent.id });
    await call('session.rewind', { id: agent.id, messageId, revert: true, confirmed: true });
    expect(box.read('a.txt')).toBe('one\n');
    for (const id of [fork.id, agent.id]) {
      world.model.on(`read-${id}`, own('read', { path: 'a.txt' }), { say: 'Read.' });
      await deck.turn(id, `read-${id}`);
      const { raw } = world.model.requests.at(-1);
      expect(['teapot', 'Edited.', 'taking over'].map((text) => raw.includes(text))).toEqual([
        true,
        id === fork.id,
        false,
      ]);
      expect((await tools(id)).at(-1).output).toBe('one');
    }
  },
);

test('changes on the host are guarded, recorded, reverted and committed, apart from the same path here', async () => {
  const { box, call, agent, send, turn, until, board, sessionWhere, allowCommands, changesOf } = await openBox({
    'a.txt': 'one\r\ntwo\r\n',
    'old.txt': 'old\n',
    'run.sh': 'true\n',
  });
  await allowCommands();
  writeFiles(box.root, { 'a.txt': 'local\n' });
  expect((await call('folder.add', { path: box.root })).name).toBe('app-2');
  const [first, second, local] = [
    await agent('First'),
    await agent('Second'),
    await agent('Local', { folder: 'app-2' }),
  ];

  await send(first, [
    { edit: 'a.txt', from: 'one\ntwo', to: '1\n2' },
    remote('delete', { path: 'old.txt' }),
    { run: 'chmod +x run.sh; echo made > made.txt' },
    { say: 'Holding.' },
    forever,
  ]);
  await sessionWhere(first, ({ recent }) => recent === 'Holding.');
  expect(await turn(local, [{ edit: 'a.txt', from: 'local', to: 'here' }])).toMatchObject({ status: 'completed' });
  const blind = turn(second, [{ write: 'a.txt', text: 'mine\n' }]);
  await sessionWhere(second, ({ hold }) => hold?.text === 'Waiting for a.txt, held by "First"');
  await call('session.stop', { id: first });
  expect((await blind).reply).toContain('changed by the agent "First"');

  const set = await changesOf(first);
  expect(filesOf(set)).toEqual([
    'a.txt update declared',
    'made.txt add inferred',
    'old.txt delete declared',
    'run.sh update inferred',
  ]);
  expect(box.read('a.txt')).toBe('1\r\n2\r\n');
  expect(
    (await call('changes.blame', { folder: 'app', path: 'a.txt' })).changeSets.map(({ author }) => author),
  ).toEqual(['First']);
  const { revertId } = await call('changes.revert', { id: set.id, confirmed: true });
  expect(box.git('status', '--porcelain')).toBe('');
  await call('changes.undo', { revertId });
  expect(statSync(join(box.disk, 'run.sh')).mode & 0o100).toBe(0o100);
  expect(await call('changes.commit', { id: set.id, message: 'Renumber' })).toMatchObject({ status: 'done' });
  expect([box.git('log', '-1', '--format=%s %cn'), box.git('status', '--porcelain')]).toEqual([
    'Renumber Box User\n',
    '',
  ]);

  await turn(second, [{ call: 'task_spawn', input: { command: 'cat made.txt' } }]);
  const task = await until(() => board().tasks.find(({ status }) => status === 'exited'));
  expect([task.exitCode, task.sandboxed, (await call('task.output', { id: task.id })).text]).toEqual([
    0,
    false,
    'made\n',
  ]);
});

test("the gate and the searches go by the host's disk", async () => {
  const files = { 'src/a.ts': 'needle\n', 'src/b.md': 'Needle\n', '.gitignore': 'out\n', 'out/c.ts': 'needle\n' };
  const { box, call, agent, turn, nextApproval, tools } = await openBox(files);
  writeFiles(box.sshd.home, { secret: 'needle of the account' });
  symlinkSync(join(box.sshd.home, 'secret'), join(box.disk, 'link'));
  const id = await agent('A');
  await turn(id, [
    remote('list', { path: 'src' }),
    remote('list', { pattern: '*.{ts,js}' }),
    remote('grep', { pattern: 'needle', ignore_case: true }),
    remote('grep', { pattern: 'needle', ignore_case: true, glob: '*.md' }),
    remote('grep', { pattern: 'needle', path: 'out' }),
    remote('grep', { pattern: 'absent', path: 'src/a.ts' }),
    { run: 'cat src/a.ts' },
    remote('grep', { pattern: '(' }),
    { edit: 'src/a.ts', from: 'e', to: 'x' },
    { read: 'nowhere' },
  ]);
  expect((await tools(id)).map(({ status, output }) => (status === 'done' ? output : [output]))).toEqual([
    'a.ts\nb.md',
    'src/a.ts',
    'src/a.ts:1:needle\nsrc/b.md:1:Needle',
    'src/b.md:1:Needle',
    'c.ts:1:needle',
    'No match.',
    'needle',
    [expect.stringContaining('Unmatched')],
    [expect.stringContaining('occurs 3 times')],
    [`${box.root}/nowhere does not exist.`],
  ]);
  for (const [step, why] of [
    [{ read: 'link' }, `${box.sshd.home}/secret is outside the folder.`],
    [{ edit: '~/secret', from: 'guess', to: 'x' }, `${box.sshd.home}/secret is outside the folder.`],
    [{ run: 'cat link' }, 'It reads outside the folder.'],
    [{ write: '.git/config', text: '' }, `${box.root}/.git/config controls git or an agent program.`],
    [{ run: 'touch x' }, 'It runs without a sandbox, with your full rights.'],
  ]) {
    const ended = turn(id, [step]);
    const approval = await nextApproval(id);
    expect(approval.request.why).toBe(why);
    await call('approval.deny', { id: approval.id });
    await ended;
    expect((await tools(id)).at(-1).status).toBe('denied');
  }
  expect(box.exists('x')).toBe(false);
  expect(await call('folder.files', { folder: 'app', query: 'bmd' })).toEqual(['src/b.md']);
});

test('a folder that was renamed on its host is given its new path, and its changes follow', async () => {
  const { world, box, call, agent, turn, allowCommands, changesOf } = await openBox({ 'a.txt': 'a\n' });
  await allowCommands();
  const id = await agent('A');
  await turn(id, [{ run: 'echo b > a.txt' }]);
  renameSync(box.disk, `${box.disk}2`);
  expect(await cliOf(world).json('folder', 'move', 'app', `box:${box.root}2`)).toMatchObject({ path: `${box.root}2` });
  expect(await call('changes.recover', { id: (await changesOf(id)).id, path: 'a.txt' })).toEqual({
    base64: btoa('a\n'),
  });
  await call('changes.revert', { id, confirmed: true });
  expect(box.read('../app2/a.txt')).toBe('a\n');
});

test('without git on the host, declared writes are reverted, and commands are said to be untracked', async () => {
  const { box, call, agent, turn, allowCommands, changesOf, tools } = await openBox({ 'a.txt': 'a\n' }, { git: false });
  await allowCommands();
  const id = await agent('A');
  await turn(id, [
    { edit: 'a.txt', from: 'a', to: 'b' },
    remote('grep', { pattern: 'b' }),
    remote('list', { pattern: '*' }),
  ]);
  expect((await changesOf(id)).problems).toEqual([]);
  expect((await tools(id)).map(({ output }) => output)).toEqual(['', 'a.txt:1:b', 'a.txt']);
  await turn(id, [{ write: 'new/b.txt', text: 'b\n' }, { run: 'touch c.txt' }]);
  const set = await changesOf(id);
  expect([filesOf(set), set.problems]).toEqual([
    ['new/b.txt add declared'],
    [{ type: 'left_out', text: 'Shell changes were not tracked, as the host has no git.' }],
  ]);
  await call('changes.revert', { id });
  expect([box.read('a.txt'), box.exists('new'), box.exists('c.txt')]).toEqual(['a\n', false, true]);
});

test('a card is verified and lands on the host, once the folder is back on its branch', async () => {
  const { box, call, world, onEvent, until } = await openBox({ 'a.txt': 'a\n' });
  world.write({ '../scenes.json': JSON.stringify([{ steps: [{ write: 'b.txt', text: 'b\n' }, done()] }]) });
  await call('provider.update', { id: 'scripted', command: join(world.home, 'scenes.json') });
  const verify = `test -f b.txt && test ! -e stray && touch ${box.root}/.git/verified`;
  await call('project.create', { name: 'P', folder: 'app', provider: 'scripted', verify });
  box.write({ stray: "The user's own" });
  box.git('switch', '-c', 'other');
  let card = {};
  onEvent((event) => {
    if (event.type === 'card.changed') card = event.card;
  });
  await call('card.add', { project: 'P', title: 'Add b' });
  await until(() => card.note?.includes('waits for the branch main'));
  box.git('switch', 'main');
  await until(() => card.column === 'done');
  expect(box.git('log', '-1', '--format=%s', '--name-only')).toBe('Add b\n\nb.txt\n');
  expect(box.exists('.git/verified')).toBe(true);
});

test('the commands take HOST:PATH, and what cannot work says why', async () => {
  const { box, call, world, agent, turn } = await openBox();
  writeFiles(box.sshd.home, { 'site/index.html': '' });
  const cli = cliOf(world);
  expect(await cli.json('folder', 'add', 'box:site')).toMatchObject({
    name: 'site',
    host: 'box',
    path: `${box.sshd.home}/site`,
  });
  const script = JSON.stringify([{ write: 'x', text: 'x' }]);
  await cli.json('run', '--provider', 'scripted', '--approval', 'instant', '--folder', `box:${box.root}/`, script);
  expect(box.read('x')).toBe('x');
  expect((await cli.run(['folder', 'list'])).stdout).toContain(`box:${box.root}`);
  await expect(call('folder.add', { connection: 'box', path: box.disk.replace('app', 'none') })).rejects.toThrow(
    'does not exist',
  );
  await expect(call('connection.remove', { connection: 'box' })).rejects.toThrow('still uses box');
  expect(await cli.json('provider', 'add', 'other', '--preset', 'gemini')).toMatchObject({ kind: 'acp' });
  await expect(agent('B', { provider: 'other' })).rejects.toThrow('cannot work in a remote folder');

  box.sshd.close();
  expect((await turn(await agent('A'), 'Hello')).failure).toMatchObject({
    cause: 'folder',
    message: expect.stringContaining('box'),
  });
  expect(await call('changes.list', {})).toHaveLength(1);
});
