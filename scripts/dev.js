import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { ensureInstalled, root } from './prepare.js';

const HUB = 'http://127.0.0.1:4748';
const WEB_PORT = 4749;
const WEB = `http://127.0.0.1:${WEB_PORT}`;

ensureInstalled();
process.chdir(root);
const { watch } = await import('rolldown');
const { createServer } = await import('vite');
const { default: serverConfig } = await import('../rolldown.config.js');

/** The hub accepts only its own origin. The dev server's stands for it; any other stays foreign. */
const ownOrigin = (/** @type {import('node:http').ClientRequest} */ request) => {
  if (request.getHeader('origin') === WEB) request.setHeader('origin', HUB);
};
const web = await createServer({
  server: {
    host: '127.0.0.1',
    port: WEB_PORT,
    strictPort: true,
    cors: false,
    proxy: {
      '/api/': {
        target: HUB,
        ws: true,
        changeOrigin: true,
        configure: (proxy) => proxy.on('proxyReq', ownOrigin).on('proxyReqWs', ownOrigin),
      },
    },
  },
});
await web.listen();

/** @type {import('node:child_process').ChildProcess | undefined} */
let hub;

async function stopHub() {
  if (hub?.exitCode === null && hub.kill()) await once(hub, 'exit');
}

async function restartHub() {
  await stopHub();
  const dataDir = process.env.CREWDECK_DATA_DIR ?? join(root, '.dev-data');
  const args = ['dist/crewdeck.js', 'serve', '--port', new URL(HUB).port, '--data-dir', dataDir, '--no-open', '--json'];
  const child = spawn(process.execPath, ['--enable-source-maps', ...args], { stdio: ['ignore', 'pipe', 'inherit'] });
  hub = child;
  createInterface(child.stdout).once('line', (line) => {
    const { signInUrl } = JSON.parse(line);
    if (signInUrl) console.log(`Hub started. Sign in once: ${signInUrl.replace(HUB, WEB)}`);
  });
}

let restarting = Promise.resolve();
watch(serverConfig).on('event', (event) => {
  if (event.code === 'ERROR') console.error(event.error.message);
  if (event.code === 'BUNDLE_END') restarting = restarting.then(restartHub);
});

for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopHub().then(() => process.exit()));
