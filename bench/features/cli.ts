import { cliOf } from '../../tests/support/cli.ts';
import { timed } from '../measure.ts';
import type { Scene } from './scene.ts';
import type { Timer } from './timer.ts';

export async function cli(scene: Scene, { record }: Timer) {
  const { world, chat, long, project } = scene;
  const time = (name: string, work: () => unknown, runs?: number) => record('all', name, () => timed(work), runs);
  const { run } = cliOf(world);
  for (const args of [
    ['session', 'list'],
    ['session', 'log', chat],
    ['changes', 'diff', long.id],
    ['card', 'list', '--project', project],
    ['search', 'option'],
    ['backup'],
  ]) {
    await time(`CLI: ${args.slice(0, 2).join(' ')}`, async () => {
      const { code, stderr } = await run(args);
      if (code !== 0) throw new Error(stderr);
    });
  }
}
