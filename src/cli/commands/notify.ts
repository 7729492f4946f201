import { type Command, Option } from 'commander';
import { type NoticeKind, noticeKinds, type WebhookFormat, webhookFormats } from '../../contract/index.ts';
import { onHub, textArgument } from '../action.ts';
import { table } from '../output.ts';

const kindsOption = () =>
  new Option('--on <kinds...>', 'what it is told of; by default all but finished turns').choices(noticeKinds);

export function addNotifyCommands(program: Command): void {
  const notify = program.command('notify').description('manage where notifications go');
  notify
    .command('add')
    .description('add a webhook and print its id')
    .argument('<url>', 'its URL, or - to read it from standard input, which keeps it out of the command line')
    .addOption(new Option('--format <format>', 'the form of its messages').choices(webhookFormats).default('json'))
    .addOption(kindsOption())
    .action(
      onHub(async (call, { format, on }: { format: WebhookFormat; on?: NoticeKind[] }, url: string) => {
        const added = await call('channel.addWebhook', { url: await textArgument(url), format, kinds: on });
        return [added, added.id];
      }),
    );
  notify
    .command('list')
    .description('list the browsers and webhooks')
    .action(
      onHub(async (call) => {
        const channels = await call('channel.list', {});
        const rows = channels.map(({ id, type, name, kinds, problem }) => ({
          id,
          type,
          name,
          on: kinds.join(' '),
          problem: problem ?? '',
        }));
        return [channels, table(rows, 'Nothing is notified.')];
      }),
    );
  notify
    .command('set <id>')
    .description('choose what one is told of')
    .addOption(kindsOption().makeOptionMandatory())
    .action(
      onHub(async (call, { on }: { on: NoticeKind[] }, id: string) => [
        await call('channel.update', { id, kinds: on }),
        '',
      ]),
    );
  notify
    .command('test <id>')
    .description('send a test notification')
    .action(onHub(async (call, _, id: string) => [await call('channel.test', { id }), 'Sent.']));
  notify
    .command('remove <id>')
    .description('stop notifying one')
    .action(onHub(async (call, _, id: string) => [await call('channel.remove', { id }), '']));
}
