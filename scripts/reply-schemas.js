import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const CONTRACT = 'src/contract';
const CACHE = 'node_modules/.cache/crewdeck';

/**
 * The JSON Schemas of the operations' results, as JSON. They are derived from the types, which takes the compiler, so
 * they are kept for as long as the contract is the same.
 */
export async function replySchemas() {
  const sources = readdirSync(CONTRACT).map((name) => join(CONTRACT, name));
  const hash = createHash('sha256');
  for (const path of [...sources, 'scripts/type-schemas.js', 'package-lock.json']) hash.update(readFileSync(path));
  const cached = join(CACHE, `replies-${hash.digest('hex').slice(0, 16)}.json`);
  if (!existsSync(cached)) {
    const { schemasOfOutputs } = await import('./type-schemas.js');
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(`${cached}.${process.pid}`, JSON.stringify(schemasOfOutputs(join(CONTRACT, 'operations.ts'))));
    renameSync(`${cached}.${process.pid}`, cached);
  }
  return readFileSync(cached, 'utf8');
}
