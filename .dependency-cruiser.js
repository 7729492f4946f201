/** Imports point down this list only. Folders on one line do not import each other. */
const LAYERS = [
  ['cli'],
  ['server'],
  ['fleet'],
  ['automation', 'search'],
  ['projects'],
  ['budgets', 'history', 'layouts', 'notify', 'reports', 'team', 'workbench'],
  ['sessions'],
  ['changes'],
  ['providers'],
  ['folders', 'settings'],
  ['connections'],
  ['store', 'text'],
  ['contract'],
];

const notTest = '\\.test\\.ts$';
const inside = (folders) => `^src/(${folders.join('|')})/`;

export default {
  forbidden: [
    ...LAYERS.flatMap((layer, depth) =>
      layer.map((folder) => ({
        name: `${folder}-imports-downwards`,
        severity: 'error',
        from: { path: inside([folder]), pathNot: notTest },
        to: { path: '^src/', pathNot: inside([folder, ...LAYERS.slice(depth + 1).flat()]) },
      })),
    ),
    {
      name: 'folder-has-a-layer',
      severity: 'error',
      from: { path: '^src/', pathNot: inside(['web', ...LAYERS.flat()]) },
      to: {},
    },
    {
      name: 'web-imports-contract-only',
      severity: 'error',
      from: { path: '^src/web/', pathNot: notTest },
      to: { path: '^src/', pathNot: inside(['web', 'contract']) },
    },
    {
      name: 'no-node-in-the-browser',
      severity: 'error',
      from: { path: inside(['web', 'contract']), pathNot: notTest },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'through-the-index',
      comment:
        'address.ts is what a command needs to find the hub without loading it; schemas.ts is loaded on first use',
      severity: 'error',
      from: { path: '^src/([^/]+)/', pathNot: notTest },
      to: {
        path: '^src/',
        pathNot: ['^src/$1/', '^src/[^/]+/index\\.ts$', '^src/server/address\\.ts$', '^src/contract/schemas\\.ts$'],
      },
    },
    {
      name: 'no-tests-in-the-product',
      severity: 'error',
      from: { pathNot: notTest, path: '^src/' },
      to: { path: '^tests/' },
    },
  ],
  options: { tsPreCompilationDeps: true, doNotFollow: { path: 'node_modules|^tests/' } },
};
