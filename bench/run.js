import { ensureBuilt, ensureInstalled, root, run } from '../scripts/prepare.js';

ensureInstalled();
ensureBuilt();
process.chdir(root);
// Node 20 cannot run TypeScript, and the benchmarks share the tests' harness.
const { build } = await import('rolldown');
await build({ input: 'bench/main.ts', platform: 'node', external: /^[^./]/, output: { file: 'bench/.out/main.js' } });
run(process.execPath, 'bench/.out/main.js', ...process.argv.slice(2));
