import { addSpend, formatSpend, formatTokens, type Session } from '../../contract/index.ts';

/** A session's cost with that of its subagents, and how it divides. */
export function costOf(session: Session) {
  const { subagentSpend } = session;
  const total = addSpend([session, subagentSpend]);
  const shared = subagentSpend.tokens > 0 || !!subagentSpend.costUsd;
  const parts = shared ? `: ${formatSpend(session)} its own, ${formatSpend(subagentSpend)} its subagents'` : '';
  return {
    any: total.tokens > 0 || !!total.costUsd,
    shared,
    text: formatSpend(total),
    detail: `${formatTokens(total.tokens)} tokens${parts}`,
  };
}
