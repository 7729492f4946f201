import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { configPath, editConfig, openCodex } from '../../../tests/support/codex.ts';
import { worldForTest } from '../../../tests/support/deck.ts';
import { checkout, writeFiles } from '../../../tests/support/world.ts';

describe.each([null, 'gpt-5.5'])('with the model %s', (model) => {
  test('in review, a change asks once and then works, a read does not ask, and a denial says why', async () => {
    const { world, play, answer, tools } = await openCodex({ model });
    world.write({ 'a.txt': 'one\ntwo\nthree\n' });
    const turn = play(
      { calls: [{ read: world.path('a.txt') }] },
      { calls: [{ run: 'touch x' }] },
      { calls: [{ edit: world.path('a.txt'), from: 'two', to: '2' }] },
      { calls: [{ write: world.path('b.txt'), text: 'no\n' }] },
      { calls: [{ run: 'rm -f a.txt' }] },
      { calls: [{ run: 'touch ../out', outsideSandbox: true }] },
      { say: 'Done.' },
    );
    expect(await answer('allow')).toMatchObject({ action: { command: 'touch x', sandbox: 'workspace' } });
    expect(await answer('allow')).toMatchObject({
      title: 'a.txt',
      action: { edits: [{ op: 'update', patch: '@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n' }] },
    });
    await answer('deny', { reason: 'Use the other file' });
    expect(world.read('a.txt')).toBe('one\n2\nthree\n');
    await answer('allow');
    expect(await answer('allow')).toMatchObject({
      reason: 'It has to leave the sandbox.',
      action: { sandbox: 'none' },
    });
    expect(await turn).toMatchObject({ status: 'completed', reply: 'Done.' });
    expect(['x', 'b.txt', 'a.txt', '../out'].map((name) => existsSync(world.path(name)))).toEqual([
      true,
      false,
      false,
      true,
    ]);
    expect(world.model.saw('Use the other file')).toBe(true);
    expect((await tools()).map(({ status }) => status)).toEqual(['done', 'done', 'done', 'denied', 'done', 'done']);
    expect((await tools())[0].output).toBe('one\ntwo\nthree\n');
  });
});

test('in instant, the folder is open and everything beyond it asks or fails', async () => {
  const { world, play, answer, tools } = await openCodex({ approval: 'instant' });
  world.git('init');
  world.write({ '.claude/settings.json': '{}' });
  const turn = play(
    { calls: [{ write: world.path('a.txt'), text: 'a\n' }] },
    { calls: [{ run: "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: b.txt\n+b\n*** End Patch\nEOF" }] },
    { calls: [{ run: 'touch c.txt ../out .git/hook .codex/x .claude/x' }] },
    { calls: [{ edit: world.path('a.txt'), from: 'absent', to: 'x' }] },
    { calls: [{ write: world.path('../outside.txt'), text: 'x\n' }] },
    { calls: [{ write: world.path('.codex/config.toml'), text: '\n' }] },
    { calls: [{ run: 'git add a.txt && git commit -m First', outsideSandbox: true }] },
  );
  expect(await answer('allow')).toMatchObject({ why: expect.stringContaining('outside the folder') });
  expect(await answer('deny')).toMatchObject({ title: '.codex/config.toml' });
  expect(await answer('allow')).toMatchObject({ action: { sandbox: 'none' } });
  await turn;
  expect(readdirSync(world.folder).sort()).toEqual(['.claude', '.git', 'a.txt', 'b.txt', 'c.txt']);
  expect(['../out', '.git/hook', '.claude/x'].filter((name) => existsSync(world.path(name)))).toEqual([]);
  expect(world.read('../outside.txt')).toBe('x\n');
  expect(world.git('log', '--format=%s')).toBe('First\n');
  expect((await tools()).map(({ name, status }) => `${name} ${status}`)).toEqual([
    'Edit done',
    'Edit done',
    'Bash failed',
    'Edit failed',
    'Edit done',
    'Edit denied',
    'Bash done',
  ]);
});

test('a request to leave the sandbox that could not be foreseen asks too, and its denial says why', async () => {
  const { world, play, answer } = await openCodex({ approval: 'instant' });
  const input =
    'const how = "require_escalated"; await tools.exec_command({ cmd: "touch ../out", sandbox_permissions: how })';
  const turn = play({ calls: [{ tool: 'exec', input }] });
  expect(await answer('deny', { reason: 'Stay inside' })).toMatchObject({ action: { sandbox: 'none' } });
  await turn;
  expect(existsSync(world.path('../out'))).toBe(false);
  expect(world.model.saw('Stay inside')).toBe(true);
});

test('a call that outwaits its script holds the model, and lands before the turn ends', async () => {
  const { deck, world, id, play, tools } = await openCodex();
  const patch = JSON.stringify('*** Begin Patch\n*** Add File: late.txt\n+late\n*** End Patch');
  // The script lets go of the model at once, as it would by itself after 30 s.
  const input = `const call = tools.apply_patch(${patch}); await new Promise((go) => setTimeout(go, 600)); yield_control(); await call;`;
  const turn = play({ calls: [{ tool: 'exec', input }] }, { say: 'Done.' });
  const approval = await deck.nextApproval(id);
  await setTimeout(1000);
  await deck.call('approval.allow', { id: approval.id });
  expect(await turn).toMatchObject({ status: 'completed', reply: 'Done.' });
  expect(world.read('late.txt')).toBe('late\n');
  expect(await tools()).toMatchObject([{ status: 'done' }]);
});

test("chat changes nothing, whatever the user's own Codex settings allow", async () => {
  const world = await worldForTest();
  editConfig(world, (text) => `sandbox_mode = "danger-full-access"\napproval_policy = "never"\n${text}`);
  writeFiles(world.env.CODEX_HOME, { 'rules/own.rules': 'prefix_rule(pattern=["touch"], decision="allow")' });
  const { play, tools, model } = await openCodex({ mode: 'chat', approval: 'instant' }, world);
  await play(
    { calls: [{ run: 'touch a' }] },
    { calls: [{ run: 'touch b', outsideSandbox: true }] },
    { calls: [{ write: world.path('c'), text: 'c' }] },
  );
  expect(readdirSync(world.folder)).toEqual([]);
  expect((await tools()).map(({ status }) => status)).toEqual(['failed', 'denied', 'denied']);
  expect((await tools())[0].output).toMatch(/Read-only file system|Operation not permitted/);
  expect(model.saw('This session is in chat mode: read and answer')).toBe(true);
});

test("the user's rules allow, ask and forbid", async () => {
  const world = await worldForTest();
  const rule = (word, decision) => `prefix_rule(pattern=["${word}"], decision="${decision}")\n`;
  const rules = rule('touch', 'allow') + rule('pwd', 'prompt') + rule('mkdir', 'forbidden');
  writeFiles(world.env.CODEX_HOME, { 'rules/own.rules': rules });
  const { play, answer, tools } = await openCodex({}, world);
  const turn = play(
    { calls: [{ run: 'touch a' }] },
    { calls: [{ run: 'touch ../out', outsideSandbox: true }] },
    { calls: [{ run: 'mkdir b; echo > b.txt' }] },
    { calls: [{ run: 'pwd' }] },
    { calls: [{ run: 'touch c && cp c d' }] },
  );
  expect(await answer('allow')).toMatchObject({ title: 'pwd' });
  expect(await answer('deny')).toMatchObject({ title: 'touch c && cp c d' });
  await turn;
  expect((await tools()).map(({ status }) => status)).toEqual(['done', 'done', 'failed', 'done', 'denied']);
  expect(readdirSync(world.folder)).toEqual(['a']);
  expect(existsSync(world.path('../out'))).toBe(true);
});

test("a folder's settings apply once it is trusted, its AGENTS.md always, and config.toml is left alone", async () => {
  const { deck, world, model, play, lastRequest } = await openCodex();
  world.write({ '.codex/config.toml': 'model_reasoning_effort = "high"', 'AGENTS.md': 'Prices are in cents.' });
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'touch hooked' }] }] };
  world.write({ '.codex/hooks.json': JSON.stringify({ hooks }) });
  const config = readFileSync(configPath(world), 'utf8');
  await play();
  expect(model.saw('Prices are in cents.')).toBe(true);
  expect(lastRequest().reasoning.effort).not.toBe('high');
  expect(existsSync(world.path('hooked'))).toBe(false);
  await deck.call('folder.update', { folder: 'shop', trust: 'trusted' });
  const id = await deck.agent({ provider: 'codex' });
  expect(await deck.turn(id, 'Hello')).toMatchObject({ failure: null });
  expect(lastRequest().reasoning.effort).toBe('high');
  expect(existsSync(world.path('hooked'))).toBe(true);
  expect(model.requests.at(-1).raw).toContain('Prices are in cents.');
  expect(readFileSync(configPath(world), 'utf8')).toBe(config);
});

test("the user's MCP servers work through the gate, and their questions reach the inbox", async () => {
  const world = await worldForTest();
  const server = JSON.stringify([join(checkout, 'tests/support/codex-mcp-server.js')]);
  editConfig(
    world,
    (text) =>
      `${text}\n[mcp_servers.shop]\ncommand = "node"\nargs = ${server}\nrequired = true\ntools.stock.approval_mode = "approve"\n`,
  );
  const { play, answer, tools, model } = await openCodex({}, world);
  const order = { calls: [{ tool: 'mcp__shop.order', input: {} }] };
  const turn = play({ calls: [{ tool: 'mcp__shop.stock', input: {} }] }, order, order, {
    calls: [
      { tool: 'exec', input: 'text("ours: " + ALL_TOOLS.filter((tool) => /crewdeck__hook/.test(tool.name)).length)' },
    ],
  });
  expect(await answer('allow')).toMatchObject({ tool: 'mcp__shop__order' });
  expect(await answer('allow', { answers: [['3']] })).toMatchObject({ questions: [{ text: 'How many? (count)' }] });
  await answer('allow');
  await answer('deny');
  await turn;
  expect((await tools()).map(({ output }) => output)).toEqual(['12 left', 'accept {"count":3}', 'decline {}']);
  expect(model.saw('ours: 0')).toBe(true);
});

test.each([
  [null, 'collaboration', { task_name: 'helper', fork_turns: 'none' }],
  ['gpt-5.5', 'multi_agent_v1', {}],
])('a subagent of %s is nested, gated and charged, and the turn waits for it', async (model, space, naming) => {
  const { deck, world, id, play, answer } = await openCodex({ model });
  world.model.on('Help out', { calls: [{ run: 'touch kid' }] }, { say: 'Touched.' });
  const input = { ...naming, message: 'Help out' };
  // The parent's history names the child's task too, so its replies are keyed by words that come later.
  world.model.on(model ? 'nickname' : '{\\"task_name\\":\\"/root/helper', { say: 'Started.' });
  const turn = play({ calls: [{ tool: `${space}.spawn_agent`, input }] });
  expect(await answer('allow')).toMatchObject({ title: 'touch kid' });
  expect(await turn).toMatchObject({ status: 'completed', reply: 'Started.' });
  const items = await deck.items(id);
  const spawn = items.find((item) => item.name === 'Agent');
  expect(spawn).toMatchObject({ status: 'done', subagent: true });
  expect(items.filter(({ parent }) => parent === spawn.n)).toMatchObject([
    { title: 'touch kid', status: 'done' },
    { text: 'Touched.' },
  ]);
  expect((await deck.call('session.get', { id })).tokens).toBe(110 * world.model.requests.length);

  const tool = `${space}.${model ? 'send_input' : 'send_message'}`;
  await play({ calls: [{ tool, input: { target: 'helper', message: 'More' } }] });
  expect(world.model.saw('messages between agents are off')).toBe(true);
});
