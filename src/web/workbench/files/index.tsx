import { FolderTree, FolderX, RotateCw } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import type { Folder, FolderStatus } from '../../../contract/index.ts';
import { enterList } from '../../changes/keys.tsx';
import { NotLoaded } from '../../changes/parts.tsx';
import { queryClient, useOperation } from '../../data/api.ts';
import { createPreference, useStore } from '../../data/store.ts';
import { IconButton } from '../../ui/button.tsx';
import { cx, fieldClass } from '../../ui/classes.ts';
import { Empty } from '../../ui/empty.tsx';
import { FindFolder } from '../missing.tsx';
import { headClass, Listed } from '../panel-parts.tsx';
import { parentsOf, useMarks } from './marks.tsx';
import { Tree } from './tree.tsx';
import { Viewer } from './viewer.tsx';

const refresh = () =>
  queryClient.invalidateQueries({ predicate: ({ queryKey }) => String(queryKey[0]).startsWith('file.') });

function Shown({ folder: { id, name } }: { folder: Folder }) {
  const [place] = useState(() =>
    createPreference<{ expanded: string[]; selected?: string }>(`files.${id}`, { expanded: [] }),
  );
  const { expanded, selected } = useStore(place);
  const [query, setQuery] = useState('');
  const marks = useMarks(id);
  const toggle = (path: string) =>
    place.set({
      selected,
      expanded: expanded.includes(path) ? expanded.filter((other) => other !== path) : [...expanded, path],
    });
  const open = (path: string) =>
    place.set({ selected: path, expanded: [...new Set([...expanded, ...parentsOf(path)])] });
  const root = useRef<HTMLDivElement>(null);
  const last = useRef(selected);
  // A narrow panel hides the side that had the focus.
  useEffect(() => {
    const next = root.current?.querySelector<HTMLElement>(selected ? '[data-back]' : '[role=tree]');
    if (last.current !== selected) next?.focus();
    last.current = selected;
  }, [selected]);
  return (
    <div ref={root} data-keys className="flex h-full">
      <h2 className="sr-only">Files of {name}</h2>
      <div className={cx('flex @2xl:w-72 w-full shrink-0 flex-col @2xl:border-r', selected && '@max-2xl:hidden')}>
        <div className={cx(headClass, '!gap-1 !pl-2')}>
          <input
            type="search"
            aria-label="Find a file"
            placeholder={`Find a file in ${name}`}
            value={query}
            onChange={({ target }) => setQuery(target.value)}
            onKeyDown={enterList}
            className={cx(fieldClass, 'min-w-0 flex-1')}
          />
          <IconButton icon={RotateCw} label="Refresh" onClick={refresh} />
        </div>
        <Tree
          folder={id}
          query={query.trim()}
          expanded={expanded}
          selected={selected}
          marks={marks}
          onToggle={toggle}
          onOpen={open}
        />
      </div>
      <div className={cx('flex min-w-0 flex-1 flex-col', !selected && '@max-2xl:hidden')}>
        {selected ? (
          <Viewer
            key={selected}
            folder={id}
            path={selected}
            mark={marks.of.get(selected)}
            onBack={() => place.set({ expanded })}
          />
        ) : (
          <Empty icon={FolderTree} title="Choose a file">
            A file that an agent has changed, or holds now, has that agent's name beside it.
          </Empty>
        )}
      </div>
    </div>
  );
}

/** A tree is worth showing only where there is something in it. */
function Root({ folder }: { folder: FolderStatus }) {
  const { data, error, refetch } = useOperation('file.list', { folder: folder.id, path: '' }, { staleTime: 0 });
  if (!folder.exists)
    return (
      <Empty icon={FolderX} title="This folder was not found" action={<FindFolder folder={folder} />}>
        <span className="wrap-anywhere">{folder.path}</span> is gone. Put it back, or give its new path.
      </Empty>
    );
  if (error && !data)
    return <NotLoaded what="The files" error={new Error(error.message.replace(/^path: /, ''))} retry={refetch} />;
  if (data?.entries.length === 0)
    return (
      <Empty icon={FolderTree} title="This folder is empty">
        What you or an agent put in it shows here.
      </Empty>
    );
  return <Shown folder={folder} />;
}

export default function FilesView({ id }: { id: string }) {
  return (
    <Listed
      what="folder"
      id={id}
      query={useOperation('folder.list', {})}
      gone="It was removed, or the address is wrong."
    >
      {(folder) => <Root folder={folder} />}
    </Listed>
  );
}
