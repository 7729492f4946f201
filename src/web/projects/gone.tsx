import type { UseQueryResult } from '@tanstack/react-query';
import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Refusal } from '../../contract/index.ts';
import { NotLoaded } from '../changes/parts.tsx';
import { openView } from '../shell/navigation.ts';
import { type View, views } from '../shell/views.tsx';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/empty.tsx';

export const isGone = (error: unknown): boolean => error instanceof Refusal && error.code === 'not_found';

export function Gone({ what, list }: { what: string; list: View }) {
  return (
    <Empty
      icon={Trash2}
      title={`There is no such ${what}`}
      action={<Button onClick={() => openView(list)}>Go to {views[list.name].title}</Button>}
    >
      It was deleted, or the address is wrong.
    </Empty>
  );
}

interface PageProps<Data> {
  what: string;
  /** Where the others of its kind are. */
  list: View;
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}

/** A panel for one record, which may be gone or fail to load. */
export function Page<Data>({ what, list, query: { data, error, refetch }, children }: PageProps<Data>) {
  return (
    <div data-keys className="flex h-full flex-col">
      {isGone(error) ? (
        <Gone what={what} list={list} />
      ) : data ? (
        children(data)
      ) : (
        error && <NotLoaded what={`The ${what}`} error={error} retry={refetch} />
      )}
    </div>
  );
}
