import type { Approval } from '../../contract/index.ts';

/** The agent that has waited longest comes first. */
export function groupByAgent(approvals: Approval[]): Approval[] {
  const agents = [...new Set(approvals.map(({ sessionId }) => sessionId))];
  return approvals.toSorted((a, b) => agents.indexOf(a.sessionId) - agents.indexOf(b.sessionId));
}
