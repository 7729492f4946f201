import { useOperation } from '../data/api.ts';
import type { View } from '../shell/views.tsx';

/** The title of a tab that shows an orchestrator or a repeating task. */
export function useAutomationTitle({ name, id = '' }: View): string | undefined {
  const orchestrator = useOperation('orchestrator.get', { id }, { enabled: name === 'orchestrator' }).data;
  const task = useOperation('repeat.get', { id }, { enabled: name === 'repeat' }).data;
  return orchestrator?.name ?? task?.title;
}
