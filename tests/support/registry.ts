import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { writeFiles } from './world.ts';

/** An npm registry on loopback with the one package `tiny`, which the world's npm is set to. */
export async function startRegistry(world) {
  const source = { 'package.json': '{"name":"tiny","version":"1.0.0"}', 'index.js': 'module.exports = "tiny works"' };
  writeFiles(join(world.base, 'package'), source);
  const tarball = execFileSync('tar', ['-czf', '-', 'package'], { cwd: world.base });
  const asked = [];
  const server = createServer(({ url, headers }, response) => {
    asked.push(url);
    const version = { name: 'tiny', version: '1.0.0', dist: { tarball: `http://${headers.host}/tiny.tgz` } };
    const index = { name: 'tiny', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } };
    response.end(url === '/tiny.tgz' ? tarball : JSON.stringify(index));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address();
  writeFiles(world.home, {
    '.npmrc': `registry=http://127.0.0.1:${port}/\naudit=false\nupdate-notifier=false\nfetch-retries=0\n`,
  });
  return { port, asked };
}
