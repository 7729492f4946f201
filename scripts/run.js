// Runs a TypeScript program that shares the tests' harness, which Node 20 cannot do by itself.
import { basename } from 'node:path';
import { ensureBuilt, ensureInstalled, root, run } from './prepare.js';

const [input = '', ...args] = process.argv.slice(2);
ensureInstalled();
ensureBuilt();
process.chdir(root);
const { build } = await import('rolldown');
// The harness finds the checkout two directories above itself.
const file = `bench/.out/${basename(input, '.ts')}.js`;
await build({ input, platform: 'node', external: /^[^./]/, output: { file } });
run(process.execPath, file, ...args);
