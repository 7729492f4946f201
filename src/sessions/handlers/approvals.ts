import { type Handlers, Refusal } from '../../contract/index.ts';
import type { Core } from '../core.ts';

export function approvalHandlers({ approvals, rules, records, folders }: Core) {
  return {
    'approval.list': () => approvals.list(),
    'approval.allow': (input) => approvals.allow(input),
    'approval.deny': (input) => approvals.deny(input),
    'rule.list': () => rules.list(),
    'rule.add': async ({ folder, sessionId, grant }) => {
      const { id, name } = folders.get(folder);
      if (sessionId && records.row(sessionId).folderId !== id) {
        throw new Refusal('invalid', `sessionId: that session does not work in ${name}.`, 'sessionId');
      }
      const { parseShell } = await import('../gate/shell.ts');
      if (grant.kind === 'command' && parseShell(grant.prefix).length !== 1) {
        throw new Refusal(
          'invalid',
          'grant.prefix: give the start of one command, such as "npm test". Add a rule for each part of a compound command.',
          'grant.prefix',
        );
      }
      if (grant.kind === 'command' && /(?<!\/)\*$/.test(grant.prefix)) {
        const advice = 'A rule covers every command that starts with its words.';
        throw new Refusal('invalid', `grant.prefix: leave out the * or :* at the end. ${advice}`, 'grant.prefix');
      }
      return rules.add(id, sessionId ?? null, grant);
    },
    'rule.remove': ({ id }) => {
      rules.remove(id);
      return null;
    },
  } satisfies Partial<Handlers>;
}
