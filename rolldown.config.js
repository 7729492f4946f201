import { cpSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import manifest from './package.json' with { type: 'json' };
import { licences } from './scripts/licences.js';
import { replySchemas } from './scripts/reply-schemas.js';

/** @type {import('rolldown').BuildOptions} */
export default {
  input: {
    crewdeck: 'src/cli/main.ts',
    keeper: 'src/workbench/terminals/keeper.js',
    workflows: 'src/fleet/workflows.ts',
    'sqlite-worker': 'src/connections/databases/sqlite-worker.js',
  },
  platform: 'node',
  // What has a native part or is loaded by name stays a dependency; the rest is bundled.
  external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).map(
    (name) => new RegExp(`^${name}(/|$)`),
  ),
  // A command that uses the contract's helpers must not pay for its schemas.
  treeshake: { moduleSideEffects: (id) => (id.includes('/src/contract/') ? false : undefined) },
  output: {
    dir: 'dist',
    format: 'esm',
    // V8 keeps a file's text, and at two bytes a character if one of them needs that.
    charset: 'ascii',
    minify: true,
    sourcemap: true,
    chunkFileNames: '[name]-[hash].js',
    // What every command needs, and what a hub needs besides, would otherwise come as forty small files.
    codeSplitting: {
      groups: [
        { name: 'contract', test: /src.contract.(?!(define|schemas|.*operations)\.ts)/, priority: 2 },
        { name: 'commands', test: /src.cli.(commands.\w+|guidance)\.ts|package\.json$/, priority: 1 },
        { name: 'hub', test: /src.cli.restartable\.ts/ },
      ],
    },
  },
  plugins: [
    {
      name: 'dist',
      async renderStart() {
        const replies = await replySchemas();
        for (const name of existsSync('dist') ? readdirSync('dist') : []) {
          if (name !== 'web') rmSync(`dist/${name}`, { recursive: true });
        }
        cpSync('src/store/migrations', 'dist/migrations', { recursive: true });
        writeFileSync('dist/reply-schemas.json', replies);
      },
    },
    licences().write,
  ],
};
