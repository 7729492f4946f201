import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { connect, constants, createSecureServer } from 'node:http2';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Processes } from '../../src/providers/index.ts';
import { certify } from './certificate.ts';
import { entry } from './serve.ts';
import type { World } from './world.ts';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as { port: number };
  await once(server.close(), 'close');
  return port;
}

/** A real Temporal server on loopback, which keeps its data across a restart. */
export async function startTemporal(world: World, namespace = 'default') {
  const address = `127.0.0.1:${await freePort()}`;
  const env = { PATH: process.env.PATH, HOME: world.home };
  const cli = async (...args: string[]) =>
    (await promisify(execFile)('temporal', [...args, '--address', address, '--namespace', namespace], { env })).stdout;

  async function start() {
    const flags = ['--headless', '--ip', '127.0.0.1', '--port', address.split(':')[1], '--namespace', namespace];
    const store = ['--db-filename', join(world.base, 'temporal.db'), '--sqlite-pragma', 'synchronous=off'];
    const child = spawn('temporal', ['server', 'start-dev', ...flags, ...store, '--log-level', 'never'], {
      env,
      stdio: 'ignore',
    });
    await once(child, 'spawn');
    const exited = once(child, 'exit');
    while (!(await cli('workflow', 'count').catch(() => ''))) {
      if (child.exitCode !== null) throw new Error(`Temporal exited with ${child.exitCode}`);
      await sleep(200);
    }
    return async () => void (child.kill('SIGKILL') && (await exited));
  }

  let stop = await start();
  return {
    env: { TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: namespace },
    stop: () => stop(),
    async start() {
      stop = await start();
    },
  };
}

/** Offers a Temporal server as a hosted one is: over TLS, and only to a caller with the API key. */
export async function guardTemporal(world: World, address: string) {
  const { tlsCert, tlsKey } = certify(world, 'temporal.test');
  const key = 'temporal-test-key';
  const server = createSecureServer({ cert: readFileSync(tlsCert), key: readFileSync(tlsKey) });
  server.on('session', (session) => {
    const behind = connect(`http://${address}`).on('error', () => {});
    behind.on('close', () => session.destroy());
    session.on('error', () => {}).on('close', () => behind.destroy());
    session.on('stream', (stream, headers) => {
      stream.on('error', () => {});
      if (headers.authorization !== `Bearer ${key}`)
        return stream.respond({ 'content-type': 'application/grpc', 'grpc-status': 16 }, { endStream: true });
      const call = behind.request(headers).on('error', () => stream.destroy());
      stream.on('close', () => call.close(constants.NGHTTP2_CANCEL)).pipe(call);
      let trailers = {};
      call.on('trailers', (last) => {
        trailers = last;
      });
      stream.on('wantTrailers', () => stream.sendTrailers(trailers));
      call.on('response', (reply) => {
        if (stream.destroyed) return;
        const endStream = 'grpc-status' in reply;
        stream.respond(reply, { endStream, waitForTrailers: !endStream });
        if (!endStream) call.pipe(stream);
      });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    env: {
      TEMPORAL_ADDRESS: `127.0.0.1:${(server.address() as { port: number }).port}`,
      TEMPORAL_API_KEY: key,
      TEMPORAL_TLS_SERVER_CA_CERT_PATH: tlsCert,
      TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
    },
    close: () => server.close(),
  };
}

/** The built `crewdeck runner`, with a home and a data folder of its own. Its commands know it by `$MACHINE`. */
export function startRunner(
  world: World,
  {
    name,
    hub,
    token,
    pool = 'farm',
    slots = 2,
  }: { name: string; hub: string; token: string; pool?: string; slots?: number },
) {
  const home = join(world.base, name);
  const dataDir = join(home, '.crewdeck-runner');
  mkdirSync(home, { recursive: true });
  cpSync(join(world.home, '.codex/config.toml'), join(home, '.codex/config.toml'));
  const own = { HOME: home, CLAUDE_CONFIG_DIR: join(home, '.claude'), CODEX_HOME: join(home, '.codex') };
  const args = ['runner', '--pool', pool, '--hub', hub, '--name', name, '--slots', String(slots)];
  const child = spawn(process.execPath, [entry, ...args], {
    cwd: home,
    env: { ...world.env, ...own, MACHINE: name, CREWDECK_TOKEN: token },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let said = '';
  child.stderr.setEncoding('utf8').on('data', (text) => {
    said += text;
  });
  const exited = once(child, 'close').then(([code]) => code);
  return {
    pid: child.pid,
    dataDir,
    exited,
    said: () => said,
    signal: (signal: NodeJS.Signals) => void child.kill(signal),
    /** Resolves once it has printed these words so many times. */
    async says(words: string, times = 1) {
      while (said.split(words).length <= times)
        await Promise.race([once(child.stderr, 'data'), exited.then(() => Promise.reject(new Error(said)))]);
    },
    async dispose() {
      child.kill('SIGKILL');
      await exited;
      await Processes.of(dataDir).kill();
    },
  };
}
