import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { createWorld } from '../tests/support/world.ts';
import { agents } from './agents.ts';
import { changes } from './changes.ts';
import { databases } from './databases.ts';
import { features } from './features/index.ts';
import { fleet } from './fleet.ts';
import { footprint } from './footprint.ts';
import { formatRow } from './measure.ts';
import { installPeers } from './peers.ts';
import { projects } from './projects.ts';
import { scale } from './scale.ts';
import { streams } from './streams.ts';
import { teams } from './teams.ts';
import { terminal } from './terminal.ts';

const groups = { footprint, agents, changes, projects, teams, scale, streams, terminal, databases, fleet };
const names = [...Object.keys(groups), 'features'];
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    peers: { type: 'boolean' },
    // These narrow `features`.
    part: { type: 'string', multiple: true },
    size: { type: 'string' },
    only: { type: 'string' },
  },
});
const unknown = positionals.find((name) => !names.includes(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from ${names.join(', ')}.`);
if (values.peers) installPeers();
const chosen = positionals.length > 0 ? positionals : names;
const withTargets = chosen.filter((name) => name in groups);

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}\n`);
if (withTargets.length > 0)
  console.log('| measure | Crewdeck | baseline in this run | target | |\n| --- | --- | --- | --- | --- |');
for (const name of withTargets) {
  const world = await createWorld();
  for (const row of await groups[name](world, values.peers).finally(world.dispose)) console.log(formatRow(row));
}
if (chosen.includes('features')) await features(values);
