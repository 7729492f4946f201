import type { Folder } from '../../contract/index.ts';

/** The choices of a `select` that picks a folder. */
export const FolderOptions = ({ folders }: { folders: (Folder & { exists?: boolean })[] }) =>
  folders.map(({ id, name, path, exists = true }) => (
    <option key={id} value={id}>
      {name} · {exists ? path : 'missing'}
    </option>
  ));
