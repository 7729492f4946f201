import { cardName } from '../../contract/index.ts';
import { useOperation } from '../data/api.ts';
import type { View } from '../shell/views.tsx';
import { useProjects } from './live.ts';

/** The title of a tab that shows a board, a card or a report. */
export function useProjectsTitle({ name, id = '' }: View): string | undefined {
  const project = useProjects(name === 'project').data?.find((other) => other.id === id);
  const card = useOperation('card.get', { id }, { enabled: name === 'card' }).data;
  const report = useOperation('report.get', { id }, { enabled: name === 'report' }).data;
  return name === 'card' ? card && cardName(card) : (project?.name ?? report?.title);
}
