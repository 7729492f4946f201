import { useOperation } from '../data/api.ts';
import type { View } from '../shell/views.tsx';

/** The title of a tab that shows a terminal, a folder's files, a preview or a database. */
export function useWorkbenchTitle({ name, id }: View): string | undefined {
  const own = (entry: { id: string }) => entry.id === id;
  const terminal = useOperation('terminal.list', {}, { enabled: name === 'terminal' }).data?.find(own);
  const folder = useOperation('folder.list', {}, { enabled: name === 'files' }).data?.find(own);
  const preview = useOperation('preview.list', {}, { enabled: name === 'preview' }).data?.find(own);
  const database = useOperation('connection.list', {}, { enabled: name === 'database' }).data?.find(own);
  if (name === 'database') return database?.name;
  if (name === 'files') return folder?.name;
  return terminal?.title ?? (preview && new URL(preview.address).host);
}
