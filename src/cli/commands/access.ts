import type { Command } from 'commander';
import { type Credential, OPENAPI_PATH, Refusal } from '../../contract/index.ts';
import { type Globals, onHub, show } from '../action.ts';
import { connect, postTo } from '../connection.ts';
import { formatTime, note, table } from '../output.ts';
import { dataDirOf } from '../paths.ts';

/** Black on white whatever the terminal's colours, as not every camera reads an inverted code. */
async function printQr(text: string): Promise<void> {
  const { renderUnicodeCompact } = await import('uqr');
  const lines = renderUnicodeCompact(text, { border: 3 }).split('\n');
  process.stdout.write(lines.map((line) => `  \x1b[40;97m${line}\x1b[0m\n`).join(''));
}

const rowOf = ({ id, name, createdAt, usedAt, connected }: Credential) => ({
  id,
  name,
  added: formatTime(createdAt),
  'last used': connected ? 'now' : usedAt === null ? 'never' : formatTime(usedAt),
});

export function addAccessCommands(program: Command): void {
  program
    .command('pair')
    .description('sign a phone in with a QR code')
    .action(
      onHub(async (call, { json }) => {
        const pairing = await call('auth.pair', {});
        const { url, code, expiresAt } = pairing;
        if (!json && process.stdout.isTTY) await printQr(url);
        const until = new Date(expiresAt).toLocaleTimeString(undefined, { timeStyle: 'short' });
        return [
          pairing,
          `\nOpen this link on the device:\n\n  ${url}\n\nOr go to ${new URL(url).origin} and type ${code}.\nEither works once, until ${until}.`,
        ];
      }),
    );

  const device = program.command('device').description('manage the signed-in browsers and phones');
  device
    .command('list')
    .description('list the devices')
    .action(
      onHub(async (call) => {
        const devices = await call('device.list', {});
        return [devices, table(devices.map(rowOf), 'No device is signed in. Use `crewdeck open` or `crewdeck pair`.')];
      }),
    );
  device
    .command('rename <device> <name>')
    .description('rename a device, given by its id or name')
    .action(
      onHub(async (call, _, which: string, name: string) => [await call('device.rename', { device: which, name }), '']),
    );
  device
    .command('revoke <device>')
    .description('sign a device out, cut its connections and stop its notifications')
    .action(onHub(async (call, _, which: string) => [await call('device.revoke', { device: which }), '']));

  const token = program.command('token').description('manage the tokens of other programs and of runners');
  token
    .command('new <name>')
    .description('make a token with your full rights, and print it once')
    .option('--runner', 'make one that only lets a runner join a pool')
    .action(
      onHub(async (call, { runner }: { runner?: boolean }, name: string) => {
        const made = await call('token.create', { name, runner });
        const power = runner ? "fetch pooled projects' code and work on their cards" : 'run commands as you';
        if (process.stdout.isTTY) note(`Keep this token now. It is not shown again, and it can ${power}.`);
        return [made, made.token];
      }),
    );
  token
    .command('list')
    .description('list the tokens')
    .action(
      onHub(async (call) => {
        const tokens = await call('token.list', {});
        return [
          tokens,
          table(
            tokens.map((one) => ({ ...rowOf(one), kind: one.kind })),
            'No tokens. Make one with `crewdeck token new NAME`.',
          ),
        ];
      }),
    );
  token
    .command('revoke <token>')
    .description('revoke a token, given by its id or name, and cut its connections')
    .action(onHub(async (call, _, which: string) => [await call('token.revoke', { token: which }), '']));

  program
    .command('openapi')
    .description("print the API's OpenAPI document")
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<Globals>();
      const hub = connect(dataDirOf(options));
      const { text } = await postTo(hub.url)(OPENAPI_PATH, { authorization: `Bearer ${hub.token}` }, '');
      const reply = JSON.parse(text);
      if (reply.error) throw new Refusal(reply.error.code, reply.error.message);
      show(options, [reply, JSON.stringify(reply, null, 2)]);
    });

  program
    .command('mcp')
    .description('serve MCP on stdio, for an agent or editor outside Crewdeck')
    .action(async (_, command: Command) => {
      const { serveMcp } = await import('../mcp.ts');
      await serveMcp(dataDirOf(command.optsWithGlobals()));
    });

  program
    .command('events')
    .description('print what happens as JSON lines, until stopped')
    .option('--session <id>', "a session's transcript in place of the board")
    .option('--type <types...>', 'only these types, such as approval.opened, or groups, such as card')
    .action(async (_, command: Command) => {
      const { streamEvents } = await import('../events.ts');
      const options = command.optsWithGlobals();
      await streamEvents(dataDirOf(options), options);
    });
}
