import { CircleHelp, Lock, Pencil } from 'lucide-react';
import { useMemo } from 'react';
import type { FileMark } from '../../../contract/index.ts';
import { useOperation } from '../../data/api.ts';
import { cx } from '../../ui/classes.ts';

const LOOKS = {
  held: { icon: Lock, words: 'Held by', tone: 'text-warn' },
  changed: { icon: Pencil, words: 'Changed by', tone: 'text-accent' },
  uncertain: { icon: CircleHelp, words: 'Possibly changed by', tone: 'text-muted' },
};

export const parentsOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

/** The marks by path, and how many of them are below each directory. */
export function useMarks(folder: string) {
  const { data } = useOperation('file.marks', { folder }, { staleTime: 0 });
  return useMemo(() => {
    const below = new Map<string, number>();
    for (const { path } of data ?? [])
      for (const parent of parentsOf(path)) below.set(parent, (below.get(parent) ?? 0) + 1);
    return { of: new Map(data?.map((mark) => [mark.path, mark])), below };
  }, [data]);
}

export type Marks = ReturnType<typeof useMarks>;

/** `brief` leaves the words to the icon and the tooltip. */
export function Mark({ mark: { state, author }, brief }: { mark: FileMark; brief?: boolean }) {
  const { icon: Icon, words, tone } = LOOKS[state];
  return (
    <span
      title={`${words} ${author}`}
      className={cx('flex min-w-0 items-center gap-1 text-xs', tone, brief && 'max-w-[45%] shrink-0')}
    >
      <Icon size={12} aria-hidden />
      <span className="truncate">
        <span className={brief ? 'sr-only' : '@max-xl:sr-only'}>{words} </span>
        {author}
      </span>
    </span>
  );
}
