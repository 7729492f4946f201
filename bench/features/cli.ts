import { once } from 'node:events';
import { operations } from '../../src/contract/index.ts';
import { cliOf } from '../../tests/support/cli.ts';
import { timed } from '../measure.ts';
import { assertAllTimed, assertWorked } from './checks.ts';
import type { Scene } from './scene.ts';
import { type Args, takeSteps } from './steps/index.ts';
import type { Timer } from './timer.ts';

/** These have benchmarks of their own, in the groups `footprint` and `fleet`. */
const TIMED_ELSEWHERE = ['serve', 'runner'];

type Cli = ReturnType<typeof cliOf>;

/** Every command, as the program's own help lists them. */
async function commandsOf(cli: Cli): Promise<string[]> {
  const under = async (...words: string[]) => {
    const { stdout } = await cli.run([...words, '--help']);
    const lists = stdout.split('\n\n').filter((block) => /^(?!Arguments|.*Options).*:\n/.test(block));
    const names = lists.flatMap((list) => list.match(/(?<=^ {2})[a-z][\w-]*/gm) ?? []);
    return names.filter((name) => name !== 'help');
  };
  const commands = [];
  for (const first of await under()) {
    const seconds = await under(first);
    commands.push(...(seconds.length > 0 ? seconds.map((second) => `${first} ${second}`) : [first]));
  }
  return commands;
}

let commands: string[];

/** Every command, from starting Node until it has ended. */
export async function cli(scene: Scene, { time, record }: Timer) {
  const program = cliOf(scene.world);
  commands ??= await commandsOf(program);
  const done = new Set(TIMED_ELSEWHERE);
  const wordsOf = (args: Args) => (typeof args === 'string' ? args.split(' ') : args);
  function labelOf(args: Args, what?: string) {
    const name = commands.find((command) => `${wordsOf(args).join(' ')} `.startsWith(`${command} `));
    done.add(name);
    return what ? `${name}: ${what}` : name;
  }
  async function run(args: string[]) {
    const { code, stdout, stderr } = await program.run(args);
    if (code !== 0) throw new Error(stderr + stdout);
    return stdout;
  }
  /** For a command that runs until it is stopped. */
  async function untilOutput(args: string[], input = '') {
    const child = program.start(args);
    const exited = once(child, 'exit');
    child.stdin.write(input);
    const silent = exited.then(() => Promise.reject(new Error('It ended without a word')));
    const ms = await timed(() => Promise.race([once(child.stdout, 'data'), silent]));
    child.kill();
    await exited;
    return ms;
  }

  await takeSteps(scene, (feature) => ({
    async step(name, input, args, { what, once, empty } = {}) {
      if (!args) return scene.hub.call(name, input);
      // A query prints for a person, which is the more work. A mutation's result is needed by the next steps.
      const isQuery = operations[name].kind === 'query';
      const words = isQuery ? wordsOf(args) : [...wordsOf(args), '--json'];
      const printed = await time(feature, labelOf(args, what), () => run(words), isQuery && !once ? undefined : 1);
      const reply = isQuery ? await scene.hub.call(name, input) : JSON.parse(printed);
      if (!empty) for (const result of [printed, reply]) assertWorked(name, result);
      return reply;
    },
    async command(args, { what, once, empty, firstLine, input } = {}) {
      const [label, words, runs] = [labelOf(args, what), wordsOf(args), once ? 1 : undefined];
      if (firstLine) return record(feature, label, () => untilOutput(words, input), runs);
      const printed = await time(feature, label, () => run(words), runs);
      if (!empty) assertWorked(label, printed);
    },
  }));
  assertAllTimed('commands', commands, done);
}
