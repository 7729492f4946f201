import { type Operation, operations } from '../../src/contract/index.ts';
import { assertAllTimed, assertWorked } from './checks.ts';
import type { Scene } from './scene.ts';
import { takeSteps } from './steps/index.ts';
import { type Timer, until } from './timer.ts';

/** Every operation that a user may call. The others are tools. */
export async function api(scene: Scene, { time }: Timer) {
  const timed = new Set<string>();
  await takeSteps(scene, (feature) => ({
    async step(name, input, _args, { what, once, empty, done } = {}) {
      const runs = once || operations[name].kind !== 'query' ? 1 : undefined;
      const work = () => scene.hub.call(name, input).finally(() => done && until(done));
      const reply = await time(feature, what ? `${name}: ${what}` : name, work, runs);
      if (!empty) assertWorked(name, reply);
      timed.add(name);
      return reply;
    },
    command: async () => {},
  }));
  const all = Object.entries<Operation>(operations).filter(
    ([, { caller }]) => caller === 'user' || caller === 'anyone',
  );
  assertAllTimed(
    'operations',
    all.map(([name]) => name),
    timed,
  );
}
