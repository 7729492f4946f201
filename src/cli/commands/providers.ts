import { readFile } from 'node:fs/promises';
import { type Command, Option } from 'commander';
import {
  type AcpPreset,
  abilitiesOf,
  acpPresets,
  messageOf,
  type Provider,
  type ProviderKind,
  parseEnvironment,
  providerKinds,
  Refusal,
} from '../../contract/index.ts';
import { onHub, repeated, wholeNumber } from '../action.ts';
import { table } from '../output.ts';
import { typedPath } from '../paths.ts';

interface ProviderFlags {
  command?: string;
  arg?: string[];
  env?: string[];
  dotenv?: string;
  unset?: string[];
  concurrency?: number;
}

const withProviderFlags = (command: Command) =>
  command
    .option('--command <program>', "the program to run in place of the kind's own")
    .option('--arg <argument>', 'an argument for it; may be repeated', repeated)
    .option(
      '--env <name[=value]>',
      "a variable; a name alone takes this shell's value, which keeps a key out of the command line",
      repeated,
    )
    .option('--dotenv <file>', 'variables from a .env file')
    .option('--concurrency <count>', 'turns at once', wholeNumber);

function variableOf(typed: string): [string, string] {
  const [name = '', ...rest] = typed.split('=');
  const value = rest.length > 0 ? rest.join('=') : process.env[name];
  if (value === undefined) throw new Refusal('invalid', `env: ${name} is not set in this shell.`, 'env');
  return [name, value];
}

const readDotenv = (file: string) =>
  readFile(typedPath(file), 'utf8')
    .then(parseEnvironment)
    .catch((error: unknown) => {
      throw new Refusal('invalid', `dotenv: ${messageOf(error)}`, 'dotenv');
    });

async function settingsOf({ command, arg, env = [], dotenv, unset = [], concurrency }: ProviderFlags) {
  const fromFile = dotenv ? await readDotenv(dotenv) : {};
  const variables = [...Object.entries(fromFile), ...env.map(variableOf), ...unset.map((name) => [name, null])];
  // The hub has another working directory, so a relative path is resolved here; a bare name is looked up on PATH.
  const program = command && /[\\/]|\.json$/.test(command) ? typedPath(command) : command;
  return { command: program === '' ? null : program, args: arg, env: Object.fromEntries(variables), concurrency };
}

const describe = (providers: Provider[]) =>
  table(
    providers.map(({ id, kind, preset, concurrency, command, args, envNames }) => ({
      id,
      kind: preset ? `${kind} (${preset})` : kind,
      modes: abilitiesOf({ kind, preset }).gated ? 'all' : 'act + instant',
      concurrency,
      command: [command ?? '', ...args].join(' '),
      environment: envNames.join(' '),
    })),
    '',
  );

export function addProviderCommands(program: Command): void {
  const provider = program.command('provider').description('manage agent programs');
  provider
    .command('list')
    .description('list the providers')
    .action(
      onHub(async (call) => {
        const providers = await call('provider.list', {});
        return [providers, describe(providers)];
      }),
    );
  withProviderFlags(provider.command('add <id>'))
    .description('add a provider: an ACP agent, or another account, gateway or local model')
    .addOption(new Option('--kind <kind>', 'the kind of program').choices(providerKinds).makeOptionMandatory())
    .addOption(
      new Option('--preset <agent>', 'an ACP agent that Crewdeck knows').choices(acpPresets).implies({ kind: 'acp' }),
    )
    .action(
      onHub(async (call, flags: ProviderFlags & { kind: ProviderKind; preset?: AcpPreset }, id: string) => {
        const { kind, preset } = flags;
        const added = await call('provider.add', { id, kind, preset, ...(await settingsOf(flags)) });
        return [added, describe([added])];
      }),
    );
  withProviderFlags(provider.command('set <id>'))
    .description('change a provider')
    .option('--unset <name>', 'remove a variable; may be repeated', repeated)
    .action(
      onHub(async (call, flags: ProviderFlags, id: string) => {
        const changed = await call('provider.update', { id, ...(await settingsOf(flags)) });
        return [changed, describe([changed])];
      }),
    );
  provider
    .command('remove <id>')
    .description('remove a provider that has no sessions')
    .action(onHub(async (call, _, id: string) => [await call('provider.remove', { id }), '']));
  provider
    .command('models <id>')
    .description("list a provider's models")
    .action(
      onHub(async (call, _, id: string) => {
        const models = await call('provider.models', { id });
        const rows = models.map((model) => ({
          id: model.id,
          name: model.name + (model.isDefault ? ' (default)' : ''),
          efforts: model.efforts.join(' '),
        }));
        return [models, table(rows, 'It lists no models.')];
      }),
    );
}
