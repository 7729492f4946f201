import { figure } from '../measure.ts';
import { agentPages } from './agent-pages.ts';
import { api } from './api.ts';
import { cli } from './cli.ts';
import { mcp } from './mcp.ts';
import { inBrowser } from './pages.ts';
import { openScene, SIZES } from './scene.ts';
import { createTimer } from './timer.ts';
import { workPages } from './work-pages.ts';

const PARTS = { api, cli, mcp, 'agent-pages': inBrowser(agentPages), 'work-pages': inBrowser(workPages) };

function choose(all: object, wanted = Object.keys(all)) {
  const unknown = wanted.find((name) => !(name in all));
  if (unknown) throw new Error(`There is no "${unknown}". Choose from ${Object.keys(all).join(', ')}.`);
  return wanted;
}

/** Every feature through every interface. Each part has a copy of the scene to itself. */
export async function features({ part, size, only }: { part?: string[]; size?: string; only?: string }) {
  console.log('\n| part | scene | feature | what | ms | hub CPU, ms | hub peak, MiB | added |');
  console.log(`|${' --- |'.repeat(8)}`);
  for (const partName of choose(PARTS, part))
    for (const sizeName of choose(SIZES, size && [size])) {
      const scene = await openScene(SIZES[sizeName]);
      const timer = createTimer(scene.hub.pid, only && new RegExp(only));
      try {
        await PARTS[partName](scene, timer);
      } finally {
        for (const { feature, name, ms, cpuMs, peakMiB, addedMiB } of timer.timings)
          console.log(
            `| ${[partName, sizeName, feature, name, ...[ms, cpuMs, peakMiB, addedMiB].map(figure)].join(' | ')} |`,
          );
        await scene.close();
      }
    }
}
