import type { Command } from 'commander';
import { onHub, textArgument } from '../action.ts';
import { describeSender } from '../describe.ts';
import { table } from '../output.ts';

export function addMessageCommands(program: Command): void {
  const message = program.command('message').description('manage the messages that wait in a mailbox');
  message
    .command('list <session>')
    .description("list a session's waiting messages")
    .action(
      onHub(async (call, _, sessionId: string) => {
        const waiting = await call('message.list', { sessionId });
        return [
          waiting,
          table(
            waiting.map(({ id, from, text }) => ({ id, from: describeSender(from), text })),
            'No message waits.',
          ),
        ];
      }),
    );
  message
    .command('edit <id> <text>')
    .description('rewrite a waiting message')
    .action(
      onHub(async (call, _, id: string, text: string) => [
        await call('message.edit', { id, text: await textArgument(text) }),
        '',
      ]),
    );
  message
    .command('withdraw <id>')
    .description('take a waiting message back')
    .action(onHub(async (call, _, id: string) => [await call('message.withdraw', { id }), '']));
  message
    .command('steer <id>')
    .description('hand a waiting message to the running turn')
    .action(onHub(async (call, _, id: string) => [await call('message.steer', { id }), '']));
}
