import { type Handlers, Refusal } from '../../contract/index.ts';
import type { Core } from '../core.ts';

export function approvalHandlers({ approvals, rules, records, folders, connections }: Core) {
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
      const prefix = 'prefix' in grant ? grant.prefix : null;
      if (prefix && parseShell(prefix).length !== 1) {
        throw new Refusal(
          'invalid',
          'grant.prefix: give the start of one command, such as "npm test". Add a rule for each part of a compound command.',
          'grant.prefix',
        );
      }
      if (prefix && /(?<!\/)\*$/.test(prefix)) {
        const advice = 'A rule covers every command that starts with its words.';
        throw new Refusal('invalid', `grant.prefix: leave out the * or :* at the end. ${advice}`, 'grant.prefix');
      }
      if (grant.kind !== 'connection') return rules.add(id, sessionId ?? null, grant);
      const on = connections.get(grant.connection, 'grant.connection');
      if (prefix && on.kind !== 'ssh') {
        throw new Refusal('invalid', 'grant.prefix: a rule on a database covers all writes.', 'grant.prefix');
      }
      return rules.add(id, sessionId ?? null, { kind: 'connection', connectionId: on.id, name: on.name, prefix });
    },
    'rule.remove': ({ id }) => {
      rules.remove(id);
      return null;
    },
  } satisfies Partial<Handlers>;
}
