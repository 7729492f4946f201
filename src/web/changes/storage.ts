import { useOperation } from '../data/api.ts';
import { formatBytes } from '../transcript/format.ts';
import { counted } from '../ui/counted.ts';

/** What is kept now, as a sentence. */
export function useKept(): string {
  const { data, error } = useOperation('changes.storage', {}, { staleTime: 0 });
  if (!data) return error ? `The amount kept is unknown: ${error.message}` : '';
  if (data.changeSets === 0 && data.bytes === 0) return 'Nothing is kept yet.';
  const since = data.oldestAt
    ? `, since ${new Date(data.oldestAt).toLocaleDateString([], { dateStyle: 'medium' })}`
    : '';
  return `Kept now: ${counted(data.changeSets, 'ChangeSet')} in ${formatBytes(data.bytes)}${since}.`;
}
