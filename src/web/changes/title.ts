import { oneLine } from '../../contract/index.ts';
import { queryClient, useFolder, useOperation } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import type { View } from '../shell/views.tsx';

/** A tab is short, and two turns of one session differ only after its name. */
const AUTHOR_CHARS = 10;

/** Tells the tabs of several reviews apart. */
export function useChangesTitle({ name, id = '' }: View): string | undefined {
  // Read from the view's own query: a tab in the background fetches a ChangeSet once, and does not follow it.
  const known = queryClient.getQueryData(['changes.get', { id }]);
  const set = useOperation('changes.get', { id }, { enabled: name === 'changeSet' && !known }).data;
  const author = useBoard(({ changeSets }) => changeSets.find(({ sessionId }) => sessionId === id)?.author);
  const folder = useFolder(id);
  if (name === 'sessionChanges') return author && `Changes by ${author}`;
  if (name === 'folderChanges') return folder && `Changes in ${folder.name}`;
  if (!set) return undefined;
  // An unnamed session's title is the start of its first message.
  return set.prompt.startsWith(set.author.replace(/…$/, ''))
    ? set.prompt
    : `${oneLine(set.author, AUTHOR_CHARS)}: ${set.prompt}`;
}
