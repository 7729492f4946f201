import { addressOf, type FolderStatus } from '../../contract/index.ts';

/** The choices of a `select` that picks a folder. */
export const FolderOptions = ({ folders }: { folders: FolderStatus[] }) =>
  folders.map(({ id, name, host, path, exists }) => (
    <option key={id} value={id}>
      {name} · {exists ? addressOf({ host, path }) : 'missing'}
    </option>
  ));
