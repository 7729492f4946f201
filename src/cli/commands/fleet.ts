import { hostname } from 'node:os';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { POOL_NAME, type Pool, Refusal } from '../../contract/index.ts';
import { isLoopback } from '../../server/address.ts';
import { type Globals, onHub, wholeNumber } from '../action.ts';
import { assertNotAgent } from '../connection.ts';
import { note, table } from '../output.ts';
import { typedPath } from '../paths.ts';
import { onSignal } from '../signals.ts';

interface RunnerFlags extends Globals {
  pool: string;
  hub: URL;
  slots: number;
  name?: string;
}

function hubUrl(typed: string): URL {
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.hostname))) return url;
  throw new InvalidArgumentError(
    'The token and your code go there, so it must start with https://, or be http://localhost.',
  );
}

function pool(typed: string): string {
  if (!POOL_NAME.pattern.test(typed)) throw new InvalidArgumentError(`It ${POOL_NAME.problem}.`);
  return typed;
}

function slotCount(typed: string): number {
  if (wholeNumber(typed) < 1 || Number(typed) > 1000) throw new InvalidArgumentError('Expected from 1 to 1000.');
  return Number(typed);
}

async function run({ dataDir, name = hostname(), ...flags }: RunnerFlags): Promise<void> {
  assertNotAgent();
  const env = { ...process.env } as Record<string, string>;
  const token = env.CREWDECK_TOKEN?.trim();
  if (!token || !/^[\w-]+$/.test(token)) {
    throw new Refusal('invalid', 'Set CREWDECK_TOKEN to a token from `crewdeck token new NAME --runner` on the hub.');
  }
  // A library that starts a program may pass this process's environment on.
  delete process.env.CREWDECK_TOKEN;
  const { runRunner } = await (await import('../../fleet/index.ts')).loadRunner();
  const [drain, quit] = [new AbortController(), new AbortController()];
  process.on('unhandledRejection', (error) => note(`crewdeck: ${error instanceof Error ? error.stack : error}`));
  const restoreSignals = onSignal(() => {
    if (drain.signal.aborted) return quit.abort();
    note('Draining: it finishes the steps that it has. Another signal gives them up.');
    drain.abort();
  });
  await runRunner({
    ...flags,
    name,
    token,
    env,
    dataDir: typedPath(dataDir || '~/.crewdeck-runner'),
    drain: drain.signal,
    quit: quit.signal,
    say: note,
  }).finally(restoreSignals);
}

function describePools(pools: Pool[]): string {
  const rows = pools.flatMap(({ machines }) =>
    machines.map(({ name, pool, steps, slots, load, version, draining }) => ({
      name,
      pool,
      slots: `${steps.length} of ${slots}`,
      load: `${Math.round(load * 100)}%`,
      version,
      state: draining ? 'draining' : 'ready',
    })),
  );
  const waits = pools.flatMap(({ name, waiting, trouble }) =>
    waiting > 0 ? `${name}: ${waiting} waiting${trouble ? `. ${trouble}` : ''}` : [],
  );
  return [table(rows, 'No runner is connected. Start one with `crewdeck runner`.'), ...waits].join('\n');
}

export function addFleetCommands(program: Command): void {
  program
    .command('runner')
    .description("lend this machine to a hub's pool, until stopped")
    .addOption(new Option('--pool <pool>', 'the pool to join').argParser(pool).makeOptionMandatory())
    .addOption(new Option('--hub <url>', "the hub's address").argParser(hubUrl).makeOptionMandatory())
    .option('--slots <count>', 'steps at once', slotCount, 2)
    .option('--name <name>', 'what the hub calls it (default: the host name)')
    .addHelpText(
      'after',
      "\nIt reads CREWDECK_TOKEN, and Temporal's own settings, such as TEMPORAL_ADDRESS.\nIts data folder is ~/.crewdeck-runner by default.",
    )
    .action((_, command: Command) => run(command.optsWithGlobals()));

  program
    .command('machines')
    .description('list the runners, and the steps that wait for one')
    .action(
      onHub(async (call) => {
        const pools = await call('machine.list', {});
        return [pools, describePools(pools)];
      }),
    );
}
