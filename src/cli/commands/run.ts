import type { Command } from 'commander';
import { Refusal } from '../../contract/index.ts';
import { type Globals, repeated, textArgument } from '../action.ts';
import { type AgentFlags, createSession, withAgentFlags } from '../agent-flags.ts';
import { readAttachments, upload } from '../attach.ts';
import { withAnyHub } from '../connection.ts';
import { printJson } from '../output.ts';
import { dataDirOf } from '../paths.ts';

export function addRunCommand(program: Command): void {
  withAgentFlags(program.command('run'))
    .description(
      'run one turn and those that its helpers wake, asking on the terminal; uses the running hub, or its own',
    )
    .argument('<prompt>', 'the message, or - to read it from standard input')
    .option('--attach <file>', 'attach a file; may be repeated', repeated)
    .action(async (prompt: string, _, command: Command) => {
      const options = command.optsWithGlobals<AgentFlags & Globals & { attach?: string[] }>();
      const [text, files] = await Promise.all([textArgument(prompt), readAttachments(options.attach)]);
      if (!text.trim()) throw new Refusal('invalid', 'prompt: the message is empty.', 'prompt');
      const { runTurn } = await import('../follow.ts');
      await withAnyHub(dataDirOf(options), async (hub) => {
        const { id } = await createSession(hub.call, options);
        const send = () =>
          upload(hub.call, id, files)
            .then((added) => hub.call('session.send', { id, text, attachmentIds: added.map((file) => file.id) }))
            .catch(async (error: unknown) => {
              await hub.call('session.delete', { id });
              throw error;
            });
        const result = await runTurn(hub, { id, send }, { quiet: !!options.json });
        const { costUsd, tokens, subagentSpend } = await hub.call('session.update', { id, unseen: false });
        if (options.json) printJson({ sessionId: id, ...result, costUsd, tokens, subagentSpend });
        if (result.status !== 'completed') process.exitCode = 1;
      });
    });
}
