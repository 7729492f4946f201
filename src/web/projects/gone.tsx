import { Trash2 } from 'lucide-react';
import { Refusal } from '../../contract/index.ts';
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
      action={<Button onClick={() => openView(list)}>Show {views[list.name].title.toLowerCase()}</Button>}
    >
      It was deleted, or the address is wrong.
    </Empty>
  );
}
