import { randomUUID } from 'node:crypto';
import { readdirSync, watch } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { type FakeCall, heldReply } from './fake-model/index.ts';
import { BUNDLED_CLAUDE } from './support/claude.ts';
import { isOwnChild } from './support/processes.ts';
import { CLAUDE, CODEX, CODEX_DIRECT, PROGRAMS, realAgent } from './support/real.ts';
import { filesOf, openWorkshop } from './support/workshop.ts';

const PATIENCE = 30_000;
const steps = (...calls: FakeCall[]) => calls.map((call) => ({ calls: [call] }));
const patch = (body: string) => ({ tool: 'apply_patch', input: `*** Begin Patch\n${body}\n*** End Patch` });
/** Says that it has done its work in the ignored folder `signs`, and runs until `signs/go` appears. */
const lingering = (name: string, work = ':') =>
  `${work}; touch signs/${name}; until [ -e signs/go ]; do sleep 0.02; done`;

async function openShop(files = {}, options = {}) {
  const shop = await openWorkshop({ '.gitignore': 'signs\n*.local\n', 'signs/.keep': '', ...files }, options);
  async function hire(program, settings = {}) {
    const agent = await realAgent(shop, program, { approval: 'instant', ...settings });
    return {
      ...agent,
      files: async () => filesOf(await shop.changesOf(agent.id)) ?? [],
      /** Makes the calls, and stays in its turn until `finish`. */
      async begin(...calls: FakeCall[]) {
        const words = `Still at it, ${randomUUID()}`;
        const reply = heldReply(words);
        const message = await agent.prompt(...steps(...calls), { say: reply.say });
        await shop.until(() => shop.transcript(agent.id).items.some(({ text }) => text === words));
        return {
          message,
          finish() {
            reply.release();
            return shop.result(message);
          },
        };
      },
      waits: () => shop.sessionWhere(agent.id, ({ hold }) => hold?.gate === 'file'),
    };
  }
  /** Starts a provider's program from a shell script. */
  function wrap(id: string, script: string) {
    shop.world.write({ [`../${id}.sh`]: script });
    return shop.call('provider.update', { id, command: '/bin/sh', args: [shop.world.path(`../${id}.sh`)] });
  }
  /** Waits out the scans that are under way, with one that begins after them. */
  const scanned = async () => shop.work(await shop.agent('bystander'), { run: 'touch signs/scanned' });
  return {
    ...shop,
    hire,
    wrap,
    scanned,
    sign: (name: string) => vi.waitUntil(() => shop.exists(`signs/${name}`), PATIENCE),
  };
}

describe('declared writes are exact', () => {
  test("Claude's Write, Edit and NotebookEdit", async () => {
    const cell = { id: 'one', cell_type: 'code', source: 'old', metadata: {}, outputs: [], execution_count: null };
    const notebook = JSON.stringify({ cells: [cell], metadata: {}, nbformat: 4, nbformat_minor: 5 });
    const shop = await openShop({ 'a.txt': 'one\r\ntwo\r\n', 'n.ipynb': notebook });
    const { path, read } = shop.world;
    const claude = await shop.hire(CLAUDE);
    await claude.play(
      ...steps(
        { write: path('new/é b.txt'), text: 'new\n' },
        { write: path('env.local'), text: 'ignored\n' },
        { edit: path('a.txt'), from: 'two', to: '2' },
        { read: path('n.ipynb') },
        { tool: 'NotebookEdit', input: { notebook_path: path('n.ipynb'), cell_id: 'one', new_source: 'fresh' } },
      ),
    );
    expect(await claude.files()).toEqual([
      'a.txt update declared',
      'env.local add declared',
      'n.ipynb update declared',
      'new/é b.txt add declared',
    ]);
    await shop.revert((await shop.changesOf(claude.id)).id, { confirmed: false });
    expect([read('a.txt'), read('n.ipynb'), shop.exists('env.local')]).toEqual(['one\r\ntwo\r\n', notebook, false]);
    expect(shop.status()).toEqual([]);
  });

  test.each([CODEX, CODEX_DIRECT])('the patches of $name', async (program) => {
    const shop = await openShop({ 'a.txt': 'one\ntwo\n', 'gone.txt': 'bye\n', 'from.txt': 'x\ny\n' });
    const codex = await shop.hire(program);
    const inShell = patch('*** Add File: env.local\n+ignored').input;
    await codex.play(
      ...steps(
        patch('*** Add File: new/é b.txt\n+new\n*** Update File: a.txt\n@@\n-two\n+2\n*** Delete File: gone.txt'),
        patch('*** Update File: from.txt\n*** Move to: to.txt\n@@\n-y\n+z'),
        { run: `apply_patch <<'EOF'\n${inShell}\nEOF` },
      ),
    );
    expect(await codex.files()).toEqual([
      'a.txt update declared',
      'env.local add declared',
      'from.txt delete declared',
      'gone.txt delete declared',
      'new/é b.txt add declared',
      'to.txt add declared',
    ]);
    const { files } = await shop.changesOf(codex.id);
    expect(files.find(({ path }) => path === 'to.txt')).toMatchObject({ renamed: 'from.txt', added: 1, removed: 1 });
    expect((await shop.items(codex.id)).filter(({ type }) => type === 'notice')).toEqual([]);
    await shop.revert((await shop.changesOf(codex.id)).id, { confirmed: false });
    expect([shop.status(), shop.exists('env.local')]).toEqual([[], false]);
  });
});

describe.each(PROGRAMS)('$name', (program) => {
  test('what a command changes is inferred, in review and in instant, and a revert is told', async () => {
    const shop = await openShop({ 'a.txt': 'one\n' });
    const [rule] = await shop.call('rule.list', {});
    await shop.call('rule.remove', { id: rule.id });
    const agent = await shop.hire(program, { approval: 'review' });
    const turn = agent.play(...steps({ run: 'echo two >> a.txt' }));
    const { id } = await shop.nextApproval(agent.id);
    shop.world.write({ 'notes.md': 'saved while it asked\n' });
    await shop.call('approval.allow', { id });
    await turn;
    expect(await agent.files()).toEqual(['a.txt update inferred']);

    await shop.call('session.update', { id: agent.id, approval: 'instant' });
    await agent.play(...steps({ run: 'echo made > made.txt; exit 3' }));
    expect(await agent.files()).toEqual(['made.txt add inferred']);

    await shop.revert((await shop.changesOf(agent.id)).id);
    await agent.play();
    expect(shop.world.model.requests.at(-1).raw).toMatch(/reverted[^"]*made\.txt/);
  });

  test('replacing a file with an unseen change is refused, and works after a read', async () => {
    const shop = await openShop({ 'a.txt': 'one\n' });
    const file = shop.world.path('a.txt');
    const [agent, rival] = [await shop.hire(program), await shop.hire(program === CLAUDE ? CODEX : CLAUDE)];
    await rival.play(...steps({ edit: file, from: 'one', to: 'theirs' }));
    await agent.play(...steps({ write: file, text: 'mine\n' }));
    expect([shop.world.read('a.txt'), await agent.files()]).toEqual(['theirs\n', []]);
    expect(shop.world.model.requests.at(-1).raw).toContain('Read the file again');

    await agent.play(...steps({ read: file }, { write: file, text: 'theirs\nmine\n' }));
    expect([shop.world.read('a.txt'), await agent.files()]).toEqual(['theirs\nmine\n', ['a.txt update declared']]);
  });
});

test.each([
  { git: true, trust: 'declined' },
  { git: false, trust: 'trusted' },
])("the sandboxes' placeholders belong to nobody: %o", async ({ git, trust }) => {
  const shop = await openShop({}, { git });
  await shop.call('folder.update', { folder: 'shop', trust });
  const [claude, codex] = [await shop.hire(CLAUDE), await shop.hire(CODEX)];
  for (const [first, second, placeholder] of [
    [claude, codex, '.bashrc'],
    [codex, claude, '.agents'],
  ]) {
    const turn = first.play(...steps({ run: `${lingering(first.id)}; rm signs/go` }));
    await shop.sign(first.id);
    if (process.platform === 'linux') expect(readdirSync(shop.world.folder)).toContain(placeholder);
    await second.play(...steps({ run: 'touch signs/a' }, { run: 'touch signs/b' }));
    expect((await second.tools()).filter(({ status }) => status !== 'done')).toEqual([]);
    shop.world.write({ 'signs/go': '' });
    await turn;
  }
  expect(await shop.call('changes.list', {})).toEqual([]);
});

describe.each([
  { holder: CLAUDE, waiter: CODEX },
  { holder: CLAUDE, waiter: CODEX_DIRECT },
  { holder: CODEX_DIRECT, waiter: CLAUDE },
])('$waiter.name wants a file of $holder.name', (programs) => {
  test('it is refused when time is up, and otherwise waits for the turn to end', async () => {
    const shop = await openShop({ 'a.txt': 'one\n\n\n\ntwo\n' });
    const { path, read, model } = shop.world;
    const [holder, waiter] = [await shop.hire(programs.holder), await shop.hire(programs.waiter)];
    const holding = await holder.begin({ edit: path('a.txt'), from: 'one', to: '1' });
    const edit = steps({ edit: path('a.txt'), from: 'two', to: '2' });

    await shop.call('settings.update', { fileWaitSeconds: 1 });
    await waiter.play(...edit);
    expect(model.requests.at(-1).raw).toMatch(RegExp(`a.txt is held by the agent \\\\+"${programs.holder.name}`));

    await shop.call('settings.update', { fileWaitSeconds: 90 });
    const turn = waiter.play(...edit);
    expect((await waiter.waits()).hold.text).toBe(`Waiting for a.txt, held by "${programs.holder.name}"`);
    expect(read('a.txt')).toBe('1\n\n\n\ntwo\n');
    await holding.finish();
    await turn;
    expect(read('a.txt')).toBe('1\n\n\n\n2\n');
    expect([await holder.files(), await waiter.files()]).toEqual([
      ['a.txt update declared'],
      ['a.txt update declared'],
    ]);
    await shop.revert((await shop.changesOf(holder.id)).id);
    expect(read('a.txt')).toBe('one\n\n\n\n2\n');
  });
});

test("the draft of a file that Claude is writing is not a rival's change", async () => {
  const shop = await openShop();
  const [claude, codex] = [await shop.hire(CLAUDE), await shop.hire(CODEX)];
  const names = new Set<string>();
  const watcher = watch(shop.world.folder, (_, name) => name.startsWith('a.txt.') && names.add(name));
  await claude.play(...steps({ write: shop.world.path('a.txt'), text: 'a\n' }));
  const draft = await vi.waitUntil(() => [...names][0], PATIENCE).finally(() => watcher.close());
  // It lasts too short a time to be caught at will, so it is put back while the command runs.
  const turn = codex.play(...steps({ run: lingering('started', 'touch own') }));
  await shop.sign('started');
  shop.world.write({ [draft]: 'a\n', 'signs/go': '' });
  await turn;
  expect(await codex.files()).toEqual(['own add inferred']);
});

test.each([CLAUDE, CODEX])('the locks of $name go with a denial, a stop and kill -9', async (program) => {
  const shop = await openShop({ 'a.txt': 'start\n' });
  const { path, read } = shop.world;
  await shop.wrap(program.provider, `echo $$ >> ~/pids; exec '${program === CLAUDE ? BUNDLED_CLAUDE : 'codex'}' "$@"`);
  const holder = await shop.hire(program, { approval: 'review' });
  const waiter = await shop.hire(program === CLAUDE ? CODEX : CLAUDE);
  const append = (line: string) => ({ edit: path('a.txt'), from: 'start', to: `start\n${line}` });

  const denied = holder.begin(append('denied'));
  await shop.call('approval.deny', { id: (await shop.nextApproval(holder.id)).id });
  const { finish } = await denied;
  await waiter.play(...steps(append('after denial')));
  await finish();

  await shop.call('session.update', { id: holder.id, approval: 'instant' });
  const pids = () => read('../pids').trim().split('\n').map(Number).filter(isOwnChild);
  const endings = {
    stopped: () => shop.call('session.stop', { id: holder.id }),
    interrupted: () => pids().map((pid) => process.kill(pid, 'SIGKILL')),
  };
  for (const [status, end] of Object.entries(endings)) {
    const { message } = await holder.begin(append(status));
    const turn = waiter.play(...steps(append(`after ${status}`)));
    await waiter.waits();
    await end();
    await turn;
    expect([(await shop.result(message)).status, await holder.files()]).toEqual([status, ['a.txt update declared']]);
  }
  expect(read('a.txt')).toBe('start\nafter interrupted\ninterrupted\nafter stopped\nstopped\nafter denial\n');
});

test('a patch that lands after the model has finished is recorded, and keeps its locks until then', async () => {
  const shop = await openShop({ 'a.txt': 'one\n\n\n\ntwo\n', 'b.txt': 'b\n' });
  const { path, read } = shop.world;
  const [claude, codex, third] = [await shop.hire(CLAUDE), await shop.hire(CODEX), await shop.hire(CLAUDE)];
  const holding = await claude.begin({ edit: path('a.txt'), from: 'one', to: '1' });
  const script = `yield_control(); // nobody waits
    await tools.exec_command(${JSON.stringify({ cmd: lingering('started'), yield_time_ms: 30_000 })});
    await tools.apply_patch(${JSON.stringify(patch('*** Update File: a.txt\n@@\n-two\n+2').input)});`;
  const late = await codex.begin({ edit: path('b.txt'), from: 'b', to: 'B' }, { tool: 'exec', input: script });
  shop.world.write({ 'signs/go': '' });
  await codex.waits();
  const turn = late.finish();
  await shop.sessionWhere(codex.id, ({ recent }) => recent.startsWith('Still at it'));

  const thirdTurn = third.play(...steps({ edit: path('b.txt'), from: 'B', to: 'C' }));
  expect((await third.waits()).hold.text).toContain(CODEX.name);
  await holding.finish();
  await Promise.all([turn, thirdTurn]);
  expect([read('a.txt'), read('b.txt')]).toEqual(['1\n\n\n\n2\n', 'C\n']);
  expect(await codex.files()).toEqual(['a.txt update declared', 'b.txt update declared']);
});

describe.each([CODEX, CODEX_DIRECT])('$name', (program) => {
  test('without its hook, writes are recorded and the sandbox holds', async () => {
    const before = { 'a.txt': '1\r\n2\r\n3', 'from.txt': 'x\ny\n', 'gone.txt': 'bye\n', 'held.txt': 'one\n' };
    const shop = await openShop(before);
    // Codex skips a hook that it does not trust.
    await shop.wrap('codex', `sed -u 's/"trusted_hash":"/&no/g' | codex "$@"`);
    const [claude, codex] = [await shop.hire(CLAUDE), await shop.hire(program)];
    const changes = [
      '*** Add File: new.txt\n+new\n*** Update File: a.txt\n@@\n-2\n+two\n*** Delete File: gone.txt',
      '*** Update File: from.txt\n*** Move to: to.txt\n@@\n-y\n+z',
    ];
    await codex.play(...steps(...changes.map(patch)));
    expect(await codex.files()).toEqual([
      'a.txt update inferred',
      'from.txt delete inferred',
      'gone.txt delete inferred',
      'new.txt add inferred',
      'to.txt add inferred',
    ]);
    expect(await shop.items(codex.id)).toContainEqual(expect.objectContaining({ type: 'notice', level: 'warning' }));
    await shop.revert((await shop.changesOf(codex.id)).id);
    expect(shop.status()).toEqual([]);

    const holding = await claude.begin({ edit: shop.world.path('held.txt'), from: 'one', to: 'two' });
    await codex.play(...steps(patch('*** Update File: held.txt\n@@\n-two\n+three')));
    await holding.finish();
    for (const { id } of [claude, codex]) expect((await shop.changesOf(id)).counts.collided).toBe(1);

    const turn = codex.play(...steps({ run: `${lingering('started')}; touch made` }));
    await shop.sessionWhere(codex.id, ({ turn }) => turn?.tool?.includes('touch made'));
    await shop.scanned();
    shop.world.write({ 'signs/go': '' });
    await turn;
    expect(await shop.changesOf(codex.id)).toMatchObject({
      files: [{ path: 'made', attribution: 'inferred' }],
      problems: [{ text: expect.stringContaining('unannounced') }],
    });

    await shop.call('session.update', { id: codex.id, mode: 'chat' });
    await codex.play(...steps(patch('*** Add File: no.txt\n+no'), { run: 'touch no.txt', outsideSandbox: true }));
    expect(shop.exists('no.txt')).toBe(false);
  });

  const start = (cmd: string) => ({ tool: 'exec_command', input: { cmd, yield_time_ms: 250 } });

  test.each([
    { after: 'another call', next: [{ run: 'ls' }], phase: { calls: [{ run: 'ls' }] } },
    { after: 'its last words', next: [], phase: {} },
  ])('a server in the background claims nothing after $after', async ({ next, phase }) => {
    const shop = await openShop();
    const [claude, codex] = [await shop.hire(CLAUDE), await shop.hire(program)];
    const server = start(`${lingering('up')}; touch server.log signs/logged; sleep 600`);
    const reply = heldReply('It is up');
    const turn = codex.play(...steps(server, ...next), { say: reply.say, ...phase });
    await shop.until(() => shop.transcript(codex.id).items.some(({ text }) => text === 'It is up'));
    await claude.play(...steps({ run: 'touch theirs' }));
    shop.world.write({ 'notes.md': 'by the user\n', 'signs/go': '' });
    await shop.sign('logged');
    reply.release();
    await turn;
    expect([await claude.files(), await codex.files()]).toEqual([['theirs add inferred'], []]);
  });

  test.each([
    { how: 'at once', between: [] },
    { how: 'after another call', between: [{ run: 'ls' }] },
  ])('a slow command that the model polls $how keeps its changes', async ({ between }) => {
    const shop = await openShop();
    const codex = await shop.hire(program);
    const poll = (yield_time_ms: number) => {
      const [, id] = /session(?:_id\\*":| ID )(\d+)/.exec(shop.world.model.requests.at(-1).raw);
      return [{ tool: 'write_stdin', input: { session_id: Number(id), chars: '', yield_time_ms } }];
    };
    const reply = heldReply('Still building');
    const polls = between.map(() => ({
      get calls() {
        return poll(250);
      },
    }));
    const turn = codex.play(...steps(start(`${lingering('up')}; touch built`), ...between), ...polls, {
      say: reply.say,
      get calls() {
        return poll(30_000);
      },
    });
    await shop.until(() => shop.transcript(codex.id).items.some(({ text }) => text === 'Still building'));
    await shop.scanned();
    shop.world.write({ 'signs/go': '' });
    reply.release();
    await turn;
    expect(await codex.files()).toEqual(['built add inferred']);
  });
});
