import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Check } from '../../contract/index.ts';
import type { Hub } from '../../server/index.ts';
import { type Globals, onHub, show, wholeNumber } from '../action.ts';
import { withAnyHub } from '../connection.ts';
import { refuseUnknown } from '../guidance.ts';
import { note } from '../output.ts';
import { dataDirOf, typedPath } from '../paths.ts';
import { adoptShellEnvironment } from '../service.ts';
import { onSignal } from '../signals.ts';

interface ServeOptions extends Globals {
  port?: number;
  host?: string;
  tlsCert?: string;
  tlsKey?: string;
  publicUrl?: string;
  open: boolean;
}

const DEFAULT_PORT = 4747;

function portNumber(value: string): number {
  if (wholeNumber(value) > 65_535) throw new InvalidArgumentError('Expected a port from 0 to 65535.');
  return Number(value);
}

const withListenFlags = (command: Command) =>
  command
    .option('--port <number>', '0 takes any free port', portNumber)
    .option('--host <host>', 'the address to listen on (default: 127.0.0.1); beyond loopback needs TLS or a public URL')
    .addOption(new Option('--public-url <url>', 'where a proxy or tunnel offers the hub').env('CREWDECK_PUBLIC_URL'))
    .option('--tls-cert <file>', 'serve HTTPS with this certificate chain, in PEM', typedPath)
    .option('--tls-key <file>', "the certificate's key, in PEM", typedPath)
    .option('--no-open', 'do not open the browser');

async function openBrowser(url: string): Promise<void> {
  const { default: open } = await import('open');
  await open(url).catch(() => note('No browser could be opened. Use the link.'));
}

/** Announces a hub and keeps it until a signal comes. */
async function keep(hub: Hub, options: ServeOptions, heading: string, more: object = {}): Promise<void> {
  // One stray rejection, perhaps a library's, must not end the turns of every agent.
  process.on('unhandledRejection', (error) => note(`crewdeck: ${error instanceof Error ? error.stack : error}`));
  const signInUrl = hub.signInLink();
  const signalled = new Promise<void>((resolve) => onSignal(resolve));
  const pairing = hub.publicUrl
    ? `Other devices reach it at ${hub.publicUrl}. Sign one in with \`crewdeck pair\`.\n`
    : '';
  const readable = `${heading}\n${pairing}Sign in with this link, which works once:\n\n  ${signInUrl}\n\nPress Ctrl-C to stop.`;
  show(options, [{ url: hub.url, publicUrl: hub.publicUrl, signInUrl, ...more }, readable]);
  if (options.open) await openBrowser(signInUrl);
  await signalled;
  await hub.close();
}

function describeChecks(checks: Check[]): string {
  const width = Math.max(...checks.map(({ subject, topic }) => subject.length + topic.length + 1));
  const lines = checks.flatMap(({ subject, topic, status, detail, fix }) => [
    `${status.padEnd(7)}  ${`${subject} ${topic}`.padEnd(width)}  ${detail}`,
    ...[fix?.text, fix?.command && `$ ${fix.command}`]
      .filter(Boolean)
      .map((line) => `${' '.repeat(width + 11)}${line}`),
  ]);
  return lines.join('\n');
}

export function addHubCommands(program: Command): void {
  withListenFlags(program.command('serve', { isDefault: true }))
    .description(`start the hub, on port ${DEFAULT_PORT} by default, and open the app`)
    .allowExcessArguments()
    .action(async (_, command: Command) => {
      const [word] = command.args;
      if (word !== undefined) refuseUnknown(program, word);
      const options = command.optsWithGlobals<ServeOptions>();
      await adoptShellEnvironment();
      const { startRestartable } = await import('../restartable.ts');
      const hub = await startRestartable({
        ...options,
        dataDir: dataDirOf(options),
        port: options.port ?? DEFAULT_PORT,
      });
      await keep(hub, options, `Crewdeck is running at ${hub.browserUrl}`);
    });

  program
    .command('open')
    .description('sign a browser in to the running hub')
    .option('--no-open', 'only print the link')
    .action(
      onHub(async (call, options: { open: boolean }) => {
        const { url } = await call('auth.link', {});
        if (options.open) await openBrowser(url);
        return [{ url }, url];
      }),
    );

  withListenFlags(program.command('demo'))
    .description('try Crewdeck on a throw-away folder with scripted agents; needs no key')
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<ServeOptions>();
      const { startDemo } = await import('../demo/index.ts');
      const { hub, dataDir, folder } = await startDemo({ ...options, dataDir: options.dataDir && dataDirOf(options) });
      const heading = `The Crewdeck demo is running at ${hub.browserUrl}\nIts agents are scripted, and ${folder} is deleted when you stop.`;
      await keep(hub, options, heading, { dataDir, folder });
    });

  program
    .command('doctor')
    .description('say which providers, logins and sandboxes are usable, and how to mend the rest')
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<Globals>();
      const checks = await withAnyHub(dataDirOf(options), ({ call }) => call('doctor.run', {}));
      show(options, [checks, describeChecks(checks)]);
      const unusable = new Set(checks.filter(({ status }) => status === 'failed').map(({ subject }) => subject));
      const hasProvider = checks.some(({ subject }) => subject !== 'system' && !unusable.has(subject));
      if (!hasProvider || unusable.has('system')) process.exitCode = 1;
    });
}
