// Runs before anything is installed, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/**
 * Runs a program in the checkout, and exits with it if it fails.
 * @param {string} command
 * @param {string[]} args
 */
export function run(command, ...args) {
  const shell = process.platform === 'win32' && command !== process.execPath;
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: 'inherit', shell });
  if (error) console.error(error.message);
  if (status !== 0) process.exit(status ?? 1);
}

/** @param {string} name */
export const findProgram = (name) =>
  [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
    .flatMap((directory) => [join(directory, name), join(directory, `${name}.exe`)])
    .find((path) => existsSync(path));

/**
 * @param {string} lockfile
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesIn(lockfile) {
  const path = join(root, lockfile);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};
}

export function ensureInstalled() {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    console.error(`Crewdeck needs Node 20.19 or later, and this is ${process.version}.`);
    process.exit(1);
  }
  const installed = packagesIn('node_modules/.package-lock.json');
  const missing = Object.entries(packagesIn('package-lock.json')).some(
    ([path, { version, optional }]) => path && !optional && installed[path]?.version !== version,
  );
  if (missing) run('npm', 'ci', '--include=dev');
}

export function ensureBuilt() {
  const modified = (/** @type {string} */ path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const built = Math.min(modified('dist/crewdeck.js'), modified('dist/web/index.html'));
  const sources = readdirSync(join(root, 'src'), { recursive: true, encoding: 'utf8' }).map((path) =>
    join('src', path),
  );
  const inputs = [...sources, 'package-lock.json', 'vite.config.js', 'rolldown.config.js'];
  if (inputs.some((path) => modified(path) > built)) run(process.execPath, 'scripts/build.js');
}
