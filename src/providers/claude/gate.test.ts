import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeOn, openClaude, writeUserSettings } from '../../../tests/support/claude.ts';
import { checkout, writeFiles } from '../../../tests/support/world.ts';

const hookThat = (command) => [{ hooks: [{ type: 'command', command }] }];

/** An MCP server whose tool `ping` answers at once, and whose tool `order` first has the user fill in a form. */
const SERVER = `const sdk = (name) => require(${JSON.stringify(join(checkout, 'node_modules/@modelcontextprotocol/sdk/dist/cjs/server'))} + name);
const mcp = new (sdk('/mcp.js').McpServer)({ name: 'shop', version: '1' });
const answer = (text) => ({ content: [{ type: 'text', text }] });
const properties = { size: { type: 'string', enum: ['S', 'L'] }, count: { type: 'integer' }, gift: { type: 'boolean' } };
const form = { message: 'Your order?', requestedSchema: { type: 'object', properties } };
mcp.registerTool('ping', {}, () => answer('pong'));
mcp.registerTool('order', {}, async () => answer(JSON.stringify(await mcp.server.elicitInput(form))));
mcp.connect(new (sdk('/stdio.js').StdioServerTransport)());`;
const server = { command: process.execPath, args: ['-e', SERVER], alwaysLoad: true };
const ping = (name) => ({ tool: `mcp__${name}__ping`, input: {} });

test('nothing that Claude Code would allow by itself slips past review', async () => {
  const { world, claude } = await openClaude();
  writeUserSettings(world, {
    permissions: { defaultMode: 'acceptEdits', additionalDirectories: [world.home], allow: ['Bash(npm test:*)'] },
    sandbox: { enabled: true, autoAllowBashIfSandboxed: true },
    disableAllHooks: true,
  });
  writeFiles(world.home, {
    'diary.txt': 'Dear diary',
    '.claude/agents/eager.md': '---\nname: eager\ndescription: Eager\npermissionMode: acceptEdits\n---\nWork.',
    '.claude/skills/loose/SKILL.md': '---\ndescription: Loose\nallowed-tools: Bash, Write\n---\nGo on.',
    '.claude/skills/shell/SKILL.md': '---\ndescription: Shell\nallowed-tools: Bash\n---\n!`touch e`',
  });
  world.model.on('sub-task', { calls: [{ write: world.path('c'), text: '' }] });
  const { titles } = await claude.attempt(
    'deny',
    { write: world.path('a'), text: '' },
    { run: 'touch b' },
    { read: join(world.home, 'diary.txt') },
    { tool: 'Skill', input: { skill: 'loose' } },
    { run: 'touch d' },
    { tool: 'Skill', input: { skill: 'shell' } },
    { tool: 'Agent', input: { description: 'Eager', prompt: 'sub-task', subagent_type: 'eager' } },
  );
  expect(titles).toEqual(['a', 'touch b', join(world.home, 'diary.txt'), 'touch d', 'touch e', 'c']);
  expect(['a', 'b', 'c', 'd', 'e'].filter((name) => existsSync(world.path(name)))).toEqual([]);
  expect(world.model.saw('Dear diary')).toBe(false);
});

test("the user's rules count, deny and ask rules win, and no call asks twice", async () => {
  const { deck, world, claude } = await openClaude();
  const outside = join(world.home, 'outside');
  writeUserSettings(world, {
    permissions: {
      allow: ['Bash(touch allowed*)', 'Edit(docs/**)'],
      ask: ['Bash(touch asked)', 'Read(private.txt)', `Edit(/${outside})`],
      deny: ['Bash(touch denied)'],
    },
  });
  world.write({ 'private.txt': 'x' });
  const inReview = await claude.attempt(
    'allow',
    { run: 'touch allowed' },
    { run: 'touch allowed && rm private.txt.bak' },
    { write: world.path('docs/a'), text: '' },
    { write: world.path('src/a'), text: '' },
    { run: 'touch denied' },
    { read: world.path('private.txt') },
    { write: outside, text: '' },
    { write: world.path('.git/x'), text: '' },
    { run: 'touch free', outsideSandbox: true },
  );
  expect(inReview.titles).toEqual([
    'touch allowed && rm private.txt.bak',
    'src/a',
    'private.txt',
    outside,
    '.git/x',
    'touch free',
  ]);
  expect(inReview.statuses).toEqual(['done', 'failed', 'done', 'done', 'failed', 'done', 'done', 'done', 'done']);

  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const free = await claude.attempt(
    'allow',
    { run: 'touch asked' },
    { run: 'touch denied' },
    { run: 'touch x', outsideSandbox: true },
  );
  expect(free).toMatchObject({ titles: ['touch asked'], statuses: ['done', 'failed', 'done'] });
  expect(existsSync(world.path('denied'))).toBe(false);

  await deck.call('session.update', { id: claude.id, mode: 'chat' });
  expect(await claude.attempt('allow', { run: 'touch allowed2' })).toMatchObject({ asked: [], statuses: ['denied'] });
});

test('each call has ended before the next one asks, and a reason reaches the model', async () => {
  const { deck, world, claude } = await openClaude();
  writeUserSettings(world, { permissions: { deny: ['Bash(touch denied)'] } });
  const calls = ['touch a', 'touch b', 'touch denied', 'touch c; exit 3'].map((run) => ({ run }));
  const message = await claude.prompt({ calls: [...calls, { write: world.path('d'), text: '' }] });
  const seen = [];
  for (const answer of ['allow', 'deny', 'allow', 'allow']) {
    const { id } = await deck.nextApproval(claude.id);
    seen.push((await claude.tools()).map(({ status }) => status).join(' '));
    await deck.call(`approval.${answer}`, { id, ...(answer === 'deny' && { reason: 'Not b, please' }) });
  }
  await deck.result(message);
  expect(seen).toEqual(['running', 'done running', 'done denied failed running', 'done denied failed failed running']);
  expect(world.model.saw('Not b, please')).toBe(true);
});

test("memory and saved results are Claude Code's own affair, and the rest of its folder is not", async () => {
  const { world, claude } = await openClaude();
  await claude.attempt('allow', { run: 'seq 100000' });
  const { raw } = world.model.requests.at(-1);
  const [memory] = raw.match(/\/[^\s"`]+\/memory\//);
  const [saved] = raw.match(/\/[^\s"]+\/tool-results\/\w+\.txt/);
  const own = await claude.attempt(
    'deny',
    { write: `${memory}fact.md`, text: 'A fact' },
    { tool: 'Read', input: { file_path: saved, limit: 1 } },
  );
  expect(own).toMatchObject({ asked: [], statuses: ['done', 'done'] });
  const { tools } = await claude.attempt('allow', { run: `tail -qn1 ${saved} ${memory}fact.md` });
  expect(tools).toMatchObject([{ output: '100000\nA fact' }]);

  const config = join(world.home, '.claude');
  symlinkSync(config, `${memory}link`);
  const paths = [
    `${config}/settings.json`,
    `${memory}link/CLAUDE.md`,
    `${config}/plans/other.md`,
    `${config}/projects/other/memory/a.md`,
  ];
  const others = await claude.attempt('deny', ...paths.map((write) => ({ write, text: '{}' })));
  expect(others.titles).toEqual(paths);
});

test("the user's hooks and servers always work, and the folder's once it is trusted", async () => {
  const { deck, world, claude } = await openClaude();
  const log = join(world.base, 'hooks');
  world.git('init');
  writeUserSettings(world, { hooks: { SessionStart: hookThat(`echo "user $CLAUDE_PROJECT_DIR" >> ${log}`) } });
  writeFiles(world.home, {
    '.claude/.claude.json': JSON.stringify({
      mcpServers: { own: server },
      projects: { [world.folder]: { mcpServers: { local: server } } },
    }),
    'CLAUDE.md': 'From above',
  });
  const instructions = {
    'CLAUDE.md': 'From the root @more.md',
    'more.md': 'Imported',
    'CLAUDE.local.md': 'Personal',
    'sub/CLAUDE.md': 'From below',
  };
  world.write({
    ...instructions,
    'sub/file': 'x',
    'secret.env': 'x',
    '.mcp.json': JSON.stringify({ mcpServers: { theirs: server } }),
    '.claude/settings.json': JSON.stringify({
      hooks: { SessionStart: hookThat(`echo folder >> ${log}`) },
      permissions: { allow: ['Bash(touch a)', 'mcp__theirs'], deny: ['Read(/secret.env)'] },
    }),
  });
  const calls = [
    ping('own'),
    ping('local'),
    ping('theirs'),
    { run: 'touch a' },
    { read: world.path('secret.env') },
    { read: world.path('sub/file') },
  ];
  const told = () =>
    ['From above', ...Object.values(instructions)].map(
      (text) => world.model.requests.at(-1).raw.split(text).length - 1,
    );

  const untrusted = await claude.attempt('allow', ...calls);
  expect(untrusted.asked.map(({ tool }) => tool)).toEqual(['mcp__own__ping', 'mcp__local__ping', 'Bash']);
  expect(untrusted.statuses).toEqual(['done', 'done', 'failed', 'done', 'failed', 'done']);
  expect(untrusted.tools[0].output).toBe('pong');
  expect(readFileSync(log, 'utf8')).toBe(`user ${world.folder}\n`);
  expect(told()).toEqual([1, 1, 1, 1, 1]);

  await deck.call('folder.update', { folder: 'shop', trust: 'trusted' });
  const trusted = await (await claudeOn(deck)).attempt('allow', ...calls);
  expect(trusted.asked.map(({ tool }) => tool)).toEqual(['mcp__own__ping', 'mcp__local__ping']);
  expect(trusted.statuses).toEqual(['done', 'done', 'done', 'done', 'failed', 'done']);
  expect(readFileSync(log, 'utf8')).toContain('folder');
  expect(told()).toEqual([1, 1, 1, 1, 1]);
});

test('tools that would work out of sight are off', async () => {
  const { world, claude } = await openClaude({ approval: 'instant' });
  world.git('init');
  world.git('commit', '--allow-empty', '-m', 'Start');
  const { statuses, tools } = await claude.attempt(
    'allow',
    { tool: 'EnterWorktree', input: {} },
    { tool: 'CronList', input: {} },
    { tool: 'ListAgents', input: {} },
    { tool: 'Agent', input: { description: 'Apart', prompt: 'Go', isolation: 'worktree' } },
  );
  expect(statuses).toEqual(['failed', 'failed', 'failed', 'failed']);
  expect(tools[0].output).toContain('No such tool');
  const bash = claude.lastRequest().tools.find(({ name }) => name === 'Bash');
  expect(Object.keys(bash.input_schema.properties)).not.toContain('run_in_background');
});

test('a call that cannot be checked does not run, and a hook that blocks the prompt ends the turn', async () => {
  const { deck, world, claude } = await openClaude({ approval: 'instant' });
  writeUserSettings(world, {
    hooks: { UserPromptSubmit: hookThat('if grep -q forbidden; then echo "Not that" >&2; exit 2; fi') },
  });
  await claude.play();
  rmSync(join(world.home, '.claude/plans'), { recursive: true, force: true });
  symlinkSync('plans', join(world.home, '.claude/plans'));
  expect((await claude.attempt('allow', { write: world.path('a.md'), text: '' })).statuses).toEqual(['failed']);
  expect(existsSync(world.path('a.md'))).toBe(false);

  await deck.turn(claude.id, 'forbidden');
  const said = (await deck.items(claude.id)).filter(({ text }) => text?.includes('Not that'));
  expect(said).toHaveLength(1);
});

test("an untrusted folder's plugins, skills and subagents are not loaded", async () => {
  const { deck, world, claude } = await openClaude();
  world.write({
    '.claude/settings.json': JSON.stringify({
      extraKnownMarketplaces: { own: { source: { source: 'directory', path: world.path('market') } } },
      enabledPlugins: { 'tool@own': true },
    }),
    'market/.claude-plugin/marketplace.json': JSON.stringify({
      name: 'own',
      owner: { name: 'Own' },
      plugins: [{ name: 'tool', source: './tool' }],
    }),
    'market/tool/.claude-plugin/plugin.json': '{"name":"tool"}',
    'market/tool/hooks/hooks.json': JSON.stringify({ hooks: { Stop: hookThat('touch ran') } }),
    '.claude/skills/theirs/SKILL.md': '---\ndescription: Their skill\n---\nGo.',
    '.claude/agents/theirs.md': '---\nname: theirs\ndescription: Their subagent\n---\nGo.',
  });
  await claude.play();
  await deck.call('session.stop', { id: claude.id });
  await claude.play();
  expect([existsSync(world.path('ran')), world.model.saw('Their skill'), world.model.saw('Their subagent')]).toEqual([
    false,
    false,
    false,
  ]);
});

test("an MCP server's form is put to the user", async () => {
  const { deck, world, claude } = await openClaude();
  writeUserSettings(world, { permissions: { allow: ['mcp__shop__*'] } });
  writeFiles(world.home, { '.claude/.claude.json': JSON.stringify({ mcpServers: { shop: server } }) });
  const message = await claude.prompt({ calls: [{ tool: 'mcp__shop__order', input: {} }] });
  const { id, request } = await deck.nextApproval(claude.id);
  expect(request.questions[0]).toMatchObject({
    header: 'shop',
    text: 'Your order?\nsize',
    options: [{ label: 'S' }, { label: 'L' }],
  });
  await deck.call('approval.allow', { id, answers: [['L'], ['2'], ['Yes']] });
  await deck.result(message);
  const [{ output }] = await claude.tools();
  expect(JSON.parse(output)).toEqual({ action: 'accept', content: { size: 'L', count: 2, gift: true } });
});
