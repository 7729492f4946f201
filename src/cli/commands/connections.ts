import type { Command } from 'commander';
import { type Call, type ConnectionTest, describeAccess, type HostKey, Refusal } from '../../contract/index.ts';
import { onHub, orNone, type Result, textArgument } from '../action.ts';
import { note, table } from '../output.ts';
import { typedPath } from '../paths.ts';
import { prompt, readSecrets } from '../prompt.ts';

const SECRETS = ['password', 'passphrase'] as const;

interface Settings {
  url?: string;
  via?: string;
  identity?: string;
  password?: boolean;
  passphrase?: boolean;
}

const withSettings = (command: Command) =>
  command
    .option('--via <connection>', 'reach a database through this SSH connection')
    .option('--identity <file>', 'the SSH key to use, in place of those that ~/.ssh/config names')
    .option('--password', 'ask for the password, or read it from standard input')
    .option('--passphrase', "the same for the SSH key's passphrase");

/** The hub has another working directory. */
const urlFrom = async (typed: string) =>
  (await textArgument(typed)).trim().replace(/^sqlite:(?:\/\/)?([^/].*)/i, (_, path) => `sqlite:${typedPath(path)}`);

async function settingsFrom(options: Settings) {
  const forgotten = SECRETS.filter((name) => options[name] === false).map((name) => [name, null] as const);
  return {
    via: orNone(options.via),
    identityFile: options.identity ? typedPath(options.identity) : orNone(options.identity),
    ...Object.fromEntries(forgotten),
    ...(await readSecrets(SECRETS.filter((name) => options[name]))),
  };
}

const describeKey = ({ host, type, fingerprint }: HostKey) => `${host} shows a new ${type} key, ${fingerprint}.`;

function resultOf(connection: string, test: ConnectionTest): Result {
  if (test.status === 'ok') return [test, test.detail];
  if (test.status === 'failed') throw new Refusal('conflict', test.problem);
  const { key } = test;
  const confirm = `crewdeck connection trust ${connection} --fingerprint ${key.fingerprint}`;
  throw new Refusal('conflict', `${describeKey(key)} If that is the host's, confirm it with: ${confirm}`);
}

async function trust(call: Call, { fingerprint }: { fingerprint?: string }, connection: string): Promise<Result> {
  let test = await (fingerprint
    ? call('connection.trust', { connection, fingerprint })
    : call('connection.test', { connection }));
  // Each jump host on the way has a key of its own.
  while (test.status === 'unknown_key' && !fingerprint && process.stdin.isTTY) {
    note(describeKey(test.key));
    if (!/^y(es)?$/i.test((await prompt("Is that the host's own key? [y/N] ")).trim())) {
      throw new Refusal('forbidden', 'The key was not confirmed.');
    }
    test = await call('connection.trust', { connection, fingerprint: test.key.fingerprint });
  }
  return resultOf(connection, test);
}

function addGrantCommands(connection: Command): void {
  connection
    .command('grant <name> <session>')
    .description('let one session use it; a database is read-only unless you add --write')
    .option('--write', 'let it ask to change the database')
    .action(
      onHub(async (call, { write }: { write?: boolean }, name: string, sessionId: string) => {
        const grant = await call('connection.grant', { connection: name, sessionId, write });
        return [grant, `${grant.sessionId} may use ${grant.name} (${describeAccess(grant)})`];
      }),
    );
  connection
    .command('revoke <name> <session>')
    .description('take it from a session, ending the calls under way')
    .action(
      onHub(async (call, _, name: string, sessionId: string) => [
        await call('connection.revoke', { connection: name, sessionId }),
        `${sessionId} may not use ${name}`,
      ]),
    );
  connection
    .command('grants')
    .description('list which sessions may use which connections')
    .action(
      onHub(async (call) => {
        const grants = await call('connection.grants', {});
        const rows = grants.map((grant) => ({
          connection: grant.name,
          session: grant.sessionId,
          access: describeAccess(grant),
        }));
        return [grants, table(rows, 'No session has a connection.')];
      }),
    );
}

/** Gives the command, for others to add to. */
export function addConnectionCommands(program: Command): Command {
  const connection = program.command('connection').description('manage SSH hosts and databases');
  withSettings(connection.command('add'))
    .description('add a connection')
    .argument('<name>')
    .argument('<url>', 'ssh://, postgres://, mysql:// or sqlite:, or - to read it from standard input')
    .action(
      onHub(async (call, options: Settings, name: string, url: string) => {
        const added = await call('connection.add', { name, url: await urlFrom(url), ...(await settingsFrom(options)) });
        return [added, `Added ${added.name}: ${added.url}`];
      }),
    );
  withSettings(connection.command('set <name>').option('--url <url>', 'a new address of the same kind'))
    .description('change a connection; an empty --via or --identity drops it')
    .option('--no-password', 'forget the password')
    .option('--no-passphrase', 'forget the passphrase')
    .action(
      onHub(async (call, options: Settings, name: string) => {
        const url = options.url && (await urlFrom(options.url));
        const changed = await call('connection.update', { connection: name, url, ...(await settingsFrom(options)) });
        return [changed, `Changed ${changed.name}: ${changed.url}`];
      }),
    );
  connection
    .command('list')
    .description('list the connections')
    .action(
      onHub(async (call) => {
        const all = await call('connection.list', {});
        const rows = all.map(({ name, kind, url, via }) => ({
          name,
          kind,
          url,
          via: all.find(({ id }) => id === via)?.name ?? '',
        }));
        return [all, table(rows, 'No connections. Add one with: crewdeck connection add NAME URL')];
      }),
    );
  connection
    .command('test <name>')
    .description('connect and sign in')
    .action(
      onHub(async (call, _, name: string) => resultOf(name, await call('connection.test', { connection: name }))),
    );
  connection
    .command('trust <name>')
    .description("confirm an SSH host's new key, and add it to known_hosts")
    .option('--fingerprint <SHA256:…>', 'the key that you expect, in place of being asked')
    .action(onHub(trust));
  connection
    .command('remove <name>')
    .description('remove a connection with its secrets, grants and rules')
    .action(
      onHub(async (call, _, name: string) => [
        await call('connection.remove', { connection: name }),
        `Removed ${name}`,
      ]),
    );
  addGrantCommands(connection);
  return connection;
}
