import type { BoardEvent } from '../../contract/index.ts';
import { queryClient } from '../data/api.ts';

/** Usage changes with the budgets, and the list of budgets with their owners. */
export function refreshUsage(event: BoardEvent): void {
  const resource = event.type === 'list.changed' && event.resource;
  const ofOwners = event.type === 'project.changed' || resource === 'repeat' || resource === 'orchestrator';
  const stale = resource === 'budget' ? ['usage.report', 'usage.windows'] : ofOwners ? ['budget.list'] : [];
  for (const name of stale) void queryClient.invalidateQueries({ queryKey: [name] });
}
