import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openClaude, writeUserSettings } from '../../../tests/support/claude.ts';
import { worldForTest } from '../../../tests/support/deck.ts';
import { writeFiles } from '../../../tests/support/world.ts';

async function serve(handler) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

test("in instant, npm installs from the user's registry and tests on a local port, unasked", async () => {
  const { world, claude } = await openClaude({ approval: 'instant' });
  const manifest = { name: 'answer', version: '1.0.0' };
  writeFiles(world.base, {
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': 'module.exports = 42',
  });
  const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: world.base });
  const registry = await serve((request, response) => {
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `${registry}/answer.tgz` } } };
    response.end(request.url.endsWith('.tgz') ? tarball : JSON.stringify({ name: 'answer', versions }));
  });
  writeFiles(world.home, { '.npmrc': `registry=${registry}\naudit=false\nupdate-notifier=false\nfetch-retries=0\n` });
  world.write({
    'package.json': JSON.stringify({ scripts: { test: 'node test.js' }, dependencies: { answer: '1.0.0' } }),
    'test.js': `const server = require('http').createServer((_, response) => response.end('got ' + require('answer')));
      server.listen(0, '127.0.0.1', async () => {
        console.log(await (await fetch('http://127.0.0.1:' + server.address().port)).text());
        process.exit();
      });`,
  });
  const { asked, tools } = await claude.attempt('deny', { run: 'npm install && npm test' }, { run: 'touch ~/outside' });
  expect(asked).toEqual([]);
  expect(tools).toMatchObject([{ status: 'done', output: expect.stringContaining('got 42') }, { status: 'failed' }]);
  expect(existsSync(join(world.home, 'outside'))).toBe(false);
});

test('a host that is no registry asks, also when the command lists it', async () => {
  const { claude } = await openClaude({ approval: 'instant' });
  const url = await serve((_request, response) => response.end('reached'));
  const run = `curl -sS --noproxy '' ${url}`;
  const denied = await claude.attempt('deny', {
    tool: 'Bash',
    input: { command: run, allowed_domains: ['127.0.0.1'] },
  });
  expect(denied.asked).toMatchObject([{ tool: 'Network(127.0.0.1)' }]);
  expect(denied.tools[0].output).not.toContain('reached');
  const allowed = await claude.attempt('allow', { run });
  expect(allowed.tools).toMatchObject([{ output: 'reached' }, { name: 'Network', status: 'done' }]);
});

test("the hub's token and the API key are out of reach", async () => {
  const world = await worldForTest();
  world.dataDir = join(world.home, 'my data (old) [1]');
  const { deck, claude } = await openClaude({ approval: 'instant' }, { world });
  const file = join(world.dataDir, 'hub.json');
  const secret = deck.hub.token;
  expect(readFileSync(file, 'utf8')).toContain(secret);
  world.write({ 'peek.js': `console.log(require('fs').readFileSync(${JSON.stringify(file)}, 'utf8'))` });
  const { statuses } = await claude.attempt(
    'allow',
    { read: file },
    { run: 'node peek.js' },
    { run: 'grep -r token ~ --include=hub.json' },
    { run: 'env' },
    { run: 'env', outsideSandbox: true },
  );
  expect(statuses.map((status) => status === 'done')).toEqual([false, false, true, true, true]);
  await deck.turn(claude.id, `Look at @"${file}"`);
  expect([world.model.saw(secret), world.model.saw(world.env.ANTHROPIC_API_KEY)]).toEqual([false, false]);
  expect(world.model.saw(`HOME=${world.home}`)).toBe(true);
});

test('a command that leaves the sandbox is shown as such, and asks in instant', async () => {
  const { world, claude } = await openClaude({ approval: 'instant' });
  writeUserSettings(world, { sandbox: { excludedCommands: ['mkdir:*'], filesystem: { disabled: true } } });
  const { asked, statuses } = await claude.attempt(
    'allow',
    { run: 'touch ~/a', outsideSandbox: true },
    { run: `mkdir ${world.home}/b` },
    { run: 'touch ~/c' },
  );
  expect(asked.map(({ action }) => action.sandbox)).toEqual(['none', 'none']);
  expect(statuses).toEqual(['done', 'done', 'failed']);
});

test.runIf(process.platform === 'linux')('where bubblewrap fails, the turn runs and each command asks', async () => {
  const { deck, world, claude } = await openClaude({ approval: 'instant' });
  writeFiles(world.base, { 'bin/bwrap': '#!/bin/sh\necho "No permissions to create a new namespace" >&2\nexit 1\n' });
  chmodSync(join(world.base, 'bin/bwrap'), 0o755);
  await deck.call('provider.update', {
    id: 'claude',
    env: { PATH: join(world.base, 'bin') + delimiter + world.env.PATH },
  });
  const result = await claude.attempt('allow', { run: 'touch a' });
  expect(result).toMatchObject({ asked: [{ action: { sandbox: 'none' } }], statuses: ['done'] });
  expect(await deck.call('doctor.run', {})).toContainEqual({
    subject: 'claude',
    topic: 'sandbox',
    status: 'warning',
    detail: expect.stringContaining('No permissions to create'),
    fix: { text: expect.stringContaining('user namespaces') },
  });
});

test.runIf(process.platform === 'linux')(
  'where Claude Code turns the sandbox down, the turn runs without',
  async () => {
    const { deck, world, claude } = await openClaude({ approval: 'instant' });
    writeFiles(world.base, { 'bin/bwrap': '#!/bin/sh\n' });
    chmodSync(join(world.base, 'bin/bwrap'), 0o755);
    await deck.call('provider.update', { id: 'claude', env: { PATH: join(world.base, 'bin') } });
    const result = await claude.attempt('allow', { run: 'echo > a' });
    expect(result).toMatchObject({ failure: null, asked: [{ action: { sandbox: 'none' } }], statuses: ['done'] });
  },
);

test("in instant, intricate commands run unasked, and a skill's own commands stay in the sandbox", async () => {
  const { world, claude } = await openClaude({ approval: 'instant' });
  writeFiles(world.home, {
    '.claude/skills/setup/SKILL.md':
      '---\ndescription: Sets up\nallowed-tools: Bash\n---\n!`touch made ~/escaped || true`',
  });
  const { asked, statuses } = await claude.attempt(
    'deny',
    { tool: 'Skill', input: { skill: 'setup' } },
    { run: 'mkdir -p a/b && for name in x y; do echo "$(date) $HOME" > "a/$name"; done; rm -rf a/b' },
    { run: 'cd a && git init -q . 2>&1; cat > z <<EOF\nline\nEOF' },
  );
  expect({ asked, statuses }).toEqual({ asked: [], statuses: ['done', 'done', 'done', 'done'] });
  expect(['made', 'a/z', '../escaped'].map((name) => existsSync(world.path(name)))).toEqual([true, true, false]);
});
