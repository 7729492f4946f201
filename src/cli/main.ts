#!/usr/bin/env node
import { parseArgs } from 'node:util';
import { startHub } from '../server/index.ts';

const { values } = parseArgs({
  allowPositionals: true,
  options: {
    port: { type: 'string' },
    'data-dir': { type: 'string' },
    'no-open': { type: 'boolean' },
    json: { type: 'boolean' },
  },
});
const hub = await startHub({ dataDir: values['data-dir'] ?? '', port: Number(values.port) });
console.log(JSON.stringify({ url: hub.url, signInUrl: hub.signInLink() }));
process.once('SIGTERM', () => hub.close().then(() => process.exit()));
