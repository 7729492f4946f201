import { execFile } from 'node:child_process';
import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { worldForTest } from './support/deck.ts';
import { serve } from './support/serve.ts';
import { checkout, type World, writeFiles } from './support/world.ts';

const INSTALL_MS = 600_000;
/** `.ci/run` names a Node 24. */
const otherNode = process.env.OTHER_NODE ?? process.execPath;

/** npm keeps this machine's registry, cache and proxy settings, and nothing of the npm that runs the tests. */
async function run(command: string, args: string[], cwd: string, more = {}) {
  const own = Object.entries(process.env).filter(([name]) =>
    /^(PATH|HOME|NODE_EXTRA_CA_CERTS|\w+_proxy|npm_config_(registry|cache|userconfig))$/i.test(name),
  );
  const env = { ...Object.fromEntries(own), npm_config_prefer_offline: 'true', ...more };
  return (await promisify(execFile)(command, args, { cwd, env, maxBuffer: 2 ** 26 })).stdout;
}

/** The working tree as a repository of its own. */
async function copyOfCheckout(world: World) {
  const source = join(world.base, 'source');
  for (const file of (await run('git', ['ls-files', '-zco', '--exclude-standard'], checkout)).split('\0')) {
    if (file && existsSync(join(checkout, file))) cpSync(join(checkout, file), join(source, file));
  }
  for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Source']]) world.git('-C', source, ...args);
  return source;
}

/** better-sqlite3 12 downloads its binary from GitHub, or else compiles for a minute. It gets the checkout's. */
async function localBinary(world: World) {
  const module = join(checkout, 'node_modules/better-sqlite3');
  const { version } = JSON.parse(readFileSync(join(module, 'package.json'), 'utf8'));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  await run('tar', ['czf', join(world.base, name), 'build/Release/better_sqlite3.node'], module);
  return { npm_config_better_sqlite3_local_prebuilds: world.base };
}

/** The real Claude Code edits a file through the installed command, and the app and search are there. */
async function expectWorking(world: World, node: string, bin: string) {
  const env = { ...world.env, PATH: [dirname(node), '/usr/bin', '/bin'].join(delimiter) };
  const crewdeck = async (...args: string[]) =>
    JSON.parse((await promisify(execFile)(bin, [...args, '--json'], { cwd: world.folder, env })).stdout);
  const hub = await serve({ ...world, env }, 0, [bin]);
  try {
    world.model.on('greet', { calls: [{ write: world.path('hello.txt'), text: 'hi\n' }] }, { say: 'Greeted.' });
    const turn = await crewdeck('run', 'greet', '--approval', 'instant');
    expect(turn).toMatchObject({ status: 'completed', reply: 'Greeted.' });
    expect(world.read('hello.txt')).toBe('hi\n');
    expect(await crewdeck('changes', 'list')).toMatchObject([{ files: [{ path: 'hello.txt' }] }]);
    expect(await crewdeck('search', 'greeted')).toMatchObject([{ id: turn.sessionId }]);

    const [, script] = /src="([^"]+\.js)"/.exec(await (await fetch(hub.url)).text());
    expect((await fetch(new URL(script, hub.url))).headers.get('content-type')).toContain('javascript');
  } finally {
    await hub.stop();
  }
}

test('the packed package installs globally and works', { timeout: INSTALL_MS }, async () => {
  const world = await worldForTest();
  const source = await copyOfCheckout(world);
  symlinkSync(join(checkout, 'node_modules'), join(source, 'node_modules'));
  const filename = (await run('npm', ['pack', '--silent'], source)).trim();
  const prefix = join(world.base, 'global');
  const env = { PATH: dirname(otherNode) + delimiter + process.env.PATH, ...(await localBinary(world)) };
  await run('npm', ['install', '--global', '--prefix', prefix, join(source, filename)], world.base, env);
  for (const name of ['crewdeck/node_modules/vite', 'crewdeck/node_modules/@temporalio', '@temporalio'])
    expect(existsSync(join(prefix, 'lib/node_modules', name))).toBe(false);
  const runner = [join(prefix, 'bin/crewdeck'), 'runner', '--pool', 'farm', '--hub', 'http://localhost:1'];
  await expect(
    promisify(execFile)(otherNode, runner, { env: { ...world.env, CREWDECK_TOKEN: 'none' } }),
  ).rejects.toThrow('Install them with: npm install -g @temporalio/worker@1');
  const notices = (bundle) => readFileSync(join(prefix, 'lib/node_modules/crewdeck', bundle, 'LICENCES.txt'), 'utf8');
  expect(notices('dist')).toMatch(/^commander \S+ \(MIT\)\n.*Permission is hereby granted/ms);
  expect(notices('dist/web')).toMatch(/^@fontsource-variable\/inter .*^@shikijs\/.*^react /ms);
  await expectWorking(world, otherNode, join(prefix, 'bin/crewdeck'));
});

test('the repository installs as a git dependency and works', { timeout: INSTALL_MS }, async () => {
  const world = await worldForTest();
  const project = join(world.base, 'project');
  writeFiles(project, { 'package.json': '{}' });
  const url = `git+${pathToFileURL(await copyOfCheckout(world))}`;
  await run('npm', ['install', url], project, await localBinary(world));
  for (const name of ['vite', '@temporalio']) expect(existsSync(join(project, 'node_modules', name))).toBe(false);
  await expectWorking(world, process.execPath, join(project, 'node_modules/.bin/crewdeck'));
});
