import { parseArgs } from 'node:util';
import { createWorld } from '../support/world.ts';
import { runChaos } from './chaos.ts';

const { values } = parseArgs({
  options: { kills: { type: 'string', default: '200' }, seed: { type: 'string', default: String(Date.now() % 1e6) } },
});
const world = await createWorld();
console.log(`Seed ${values.seed}, in ${world.base}, which is kept if a check fails.`);
console.log(await runChaos(world, { kills: Number(values.kills), seed: Number(values.seed) }, console.log));
world.dispose();
