import { agentPages } from './agent-pages.ts';
import { api } from './api.ts';
import { cli } from './cli.ts';
import { flows } from './flows.ts';
import { mcp } from './mcp.ts';
import { inBrowser } from './pages.ts';
import { type Result, ROWS_HEADING, rowOf, summarize } from './report.ts';
import { openScene, SIZES } from './scene.ts';
import { createTimer } from './timer.ts';
import { tools } from './tools.ts';
import { workPages } from './work-pages.ts';

/** Each with the interface that it goes through. */
const PARTS = {
  'agent-pages': ['web app', inBrowser(agentPages)],
  'work-pages': ['web app', inBrowser(workPages)],
  api: ['API', api],
  cli: ['CLI', cli],
  mcp: ['MCP', mcp],
  tools: ['MCP', tools],
  flows: ['background', flows],
};

function choose(all: object, wanted = Object.keys(all)) {
  const unknown = wanted.find((name) => !(name in all));
  if (unknown) throw new Error(`There is no "${unknown}". Choose from ${Object.keys(all).join(', ')}.`);
  return wanted;
}

/** Every feature through every interface. Each part has a copy of the scene to itself. */
export async function features(chosen: { part?: string[]; size?: string; only?: string }) {
  const results: Result[] = [];
  console.log(ROWS_HEADING);
  for (const [way, part] of choose(PARTS, chosen.part).map((name) => PARTS[name]))
    for (const size of choose(SIZES, chosen.size && [chosen.size])) {
      const scene = await openScene(SIZES[size]);
      const timer = createTimer(scene.hub.pid, chosen.only && new RegExp(chosen.only));
      try {
        await part(scene, timer);
      } finally {
        const own = timer.timings.map((timing) => ({ ...timing, way, size }));
        for (const result of own) console.log(rowOf(result));
        results.push(...own);
        await scene.close();
      }
    }
  console.log(summarize(results));
}
