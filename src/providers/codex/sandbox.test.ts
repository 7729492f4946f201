import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { openCodex } from '../../../tests/support/codex.ts';
import { worldForTest } from '../../../tests/support/deck.ts';
import { isAlive } from '../../../tests/support/processes.ts';
import { startRegistry } from '../../../tests/support/registry.ts';
import { writeFiles } from '../../../tests/support/world.ts';
import { limits } from '../../contract/index.ts';

const LOCAL_PORT = `const server = require('http').createServer((_, response) => response.end(require('tiny')));
server.listen(0, '127.0.0.1', async () => {
  const socket = require('net').connect(server.address().port, '127.0.0.1');
  socket.end('GET / HTTP/1.0\\r\\n\\r\\n').on('end', () => server.close()).pipe(process.stdout);
});`;

test("in instant, npm installs from the user's registry and tests on a local port, and other hosts fail", async () => {
  const world = await worldForTest();
  const { port, asked } = await startRegistry(world);
  const manifest = { dependencies: { tiny: '1.0.0' }, scripts: { test: 'node test.js' } };
  world.write({ 'package.json': JSON.stringify(manifest), 'test.js': LOCAL_PORT });
  const { play, tools } = await openCodex({ approval: 'instant' }, world);
  await play(
    { calls: [{ run: 'npm install && npm test' }] },
    // The same server, under a name that no package manager is set to.
    { calls: [{ run: `npm view other --fetch-retries=0 --registry=http://localhost:${port}/` }] },
  );
  expect(await tools()).toMatchObject([
    { status: 'done', output: expect.stringContaining('tiny works') },
    { status: 'failed' },
  ]);
  expect(asked).not.toContain('/other');
});

test('no command sees the data folder or a key, and no secret is in argv', async () => {
  const { deck, id, world, model, play, answer, tools } = await openCodex({ approval: 'instant' });
  world.write({
    'look.sh': `cat ${world.dataDir}/hub.json; env; grep -r 'Bearer [A-Za-z0-9_-]\\{20\\}' -alI ~/.codex`,
  });
  const look = { calls: [{ run: 'sh look.sh' }] };
  const turn = play(look, { calls: [{ run: 'sh ./look.sh', outsideSandbox: true }] });
  await answer('allow');
  await turn;
  await deck.call('session.update', { id, mode: 'chat' });
  await play(look);
  const outputs = (await tools()).map(({ output }) => output);
  expect(outputs).toEqual(
    Array(3).fill(expect.stringMatching(/hub.json: (Permission denied|Operation not permitted)/)),
  );
  const argv = execFileSync('ps', ['-Aww', '-o', 'command='], { encoding: 'utf8' });
  for (const secret of [deck.hub.token, world.env.FAKE_OPENAI_KEY, world.env.ANTHROPIC_API_KEY]) {
    expect(outputs.join() + model.requests.at(-1).raw).not.toContain(secret);
  }
  expect(outputs.join()).not.toMatch(/^\/.*\.codex\//m);
  expect(argv.split('\n').filter((line) => /app-server/.test(line) && /Bearer/.test(line))).toEqual([]);
});

test.runIf(process.platform === 'linux')(
  'where the sandbox does not work, commands ask and stop ends daemons',
  async () => {
    const world = await worldForTest();
    const help = execFileSync('bwrap', ['--help'], { encoding: 'utf8' });
    const script = `#!/bin/sh\n[ "$1" = --help ] && exec cat "$0.help"\necho 'bwrap: no permission to create a namespace' >&2\nexit 1`;
    writeFiles(world.base, { 'bin/bwrap': script, 'bin/bwrap.help': help });
    chmodSync(join(world.base, 'bin/bwrap'), 0o755);
    world.env.PATH = join(world.base, 'bin') + delimiter + world.env.PATH;
    const { deck, id, play, answer } = await openCodex({ approval: 'instant' }, world);
    const turn = play({ calls: [{ run: 'setsid sleep 604 >/dev/null 2>&1 & echo $! > pid; sleep 0.2' }] });
    expect(await answer('allow')).toMatchObject({ action: { sandbox: 'none' } });
    await turn;
    const daemon = Number(world.read('pid'));
    expect(isAlive(daemon)).toBe(true);
    await deck.call('session.stop', { id });
    await expect.poll(() => isAlive(daemon), { timeout: 30_000 }).toBe(false);
    const checks = await deck.call('doctor.run', {});
    expect(checks.find(({ subject, topic }) => subject === 'codex' && topic === 'sandbox')).toMatchObject({
      status: 'warning',
      fix: { command: expect.stringContaining('bubblewrap') },
    });
  },
);

test("the MCP endpoint takes only a session's token, which is good for nothing else, and the hook fails closed", async () => {
  const world = await worldForTest();
  // Codex behind a tap that records its input.
  const tap = join(world.base, 'tap');
  writeFiles(world.base, { tap: '#!/bin/sh\ntee -a "$0.log" | codex "$@"' });
  chmodSync(tap, 0o755);
  const { deck, id, play } = await openCodex({ approval: 'instant' }, world);
  await deck.call('provider.update', { id: 'codex', command: tap });
  await play();
  const token = /Bearer ([^"]+)/.exec(readFileSync(`${tap}.log`, 'utf8'))[1];
  const post = (path, bearer, body = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}') =>
    fetch(deck.hub.url + path, {
      method: 'POST',
      body,
      headers: {
        authorization: `Bearer ${bearer}`,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      },
    });
  const { result } = await (await post('/mcp', token)).json();
  expect(result.tools.map(({ name }) => name)).not.toContain('hook');
  const refused = [post('/mcp', deck.hub.token), post('/mcp', ''), post('/api/board.get', token, '{}')];
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([401, 401, 401]);
  expect((await post('/mcp', token, '{')).status).toBe(400);

  // A call too large for the endpoint makes the hook fail.
  const input = `await tools.apply_patch("*** Begin Patch\\n*** Add File: big\\n+" + "x".repeat(${limits.requestBytes}) + "\\n*** End Patch")`;
  await play({ calls: [{ tool: 'exec', input }] });
  expect(existsSync(world.path('big'))).toBe(false);
  expect(world.model.saw('blocked by PreToolUse hook')).toBe(true);
  await deck.call('session.stop', { id });
  expect((await post('/mcp', token)).status).toBe(401);
});

test('sessions that share a folder run commands side by side', async () => {
  const { deck, world, model } = await openCodex();
  await deck.call('folder.update', { folder: 'shop', trust: 'trusted' });
  const work = ['a', 'b', 'c'].map(async (name) => {
    const id = await deck.agent({ provider: 'codex', approval: 'instant' });
    model.on(`Fill ${name}`, ...Array(6).fill({ calls: [{ run: `printf x >> ${name}` }] }));
    await deck.turn(id, `Fill ${name}`);
    const calls = (await deck.items(id)).filter(({ type }) => type === 'tool');
    expect(calls.filter(({ status }) => status !== 'done')).toEqual([]);
    return world.read(name);
  });
  expect(await Promise.all(work)).toEqual(Array(3).fill('xxxxxx'));
});
