import { expect, test } from 'vitest';
import { groupByAgent } from './group.ts';

test("an agent's later request joins its first", () => {
  const approvals = ['web', 'api', 'web', 'docs', 'api'].map((sessionId, id) => ({ id, sessionId }));
  expect(groupByAgent(approvals).map(({ id }) => id)).toEqual([0, 2, 1, 4, 3]);
});
