import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { checkout, type World, writeFiles } from '../tests/support/world.ts';
import type { Server } from './server.ts';

const directory = join(checkout, 'bench/.out/peers');
const installed = (path: string) => join(directory, 'node_modules', path);

/** The comparable tools are no dependency of Crewdeck's; they go into a folder of their own. */
export function installPeers() {
  if (existsSync(installed('.package-lock.json'))) return;
  writeFiles(directory, { 'package.json': '{"private":true}' });
  execFileSync('npm', ['install', '@cloudcli-ai/cloudcli@1.37', 'opencode-ai@1.19'], {
    cwd: directory,
    stdio: ['ignore', 2, 2],
  });
}

/** Its command always checks for updates, so this starts its server file. */
export const cloudCli = ({ env }: World): Server => ({
  command: (port) => ({
    program: process.execPath,
    args: [installed('@cloudcli-ai/cloudcli/dist-server/server/index.js')],
    env: { ...env, HOST: '127.0.0.1', SERVER_PORT: String(port) },
  }),
  readyPath: '/health',
});

export const opencode = ({ env }: World): Server => ({
  command: (port) => ({
    program: installed('opencode-ai/bin/opencode.exe'),
    args: ['serve', '--hostname', '127.0.0.1', '--port', String(port)],
    env: {
      ...env,
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_SHARE: '1',
      npm_config_offline: 'true',
    },
  }),
  readyPath: '/',
});
