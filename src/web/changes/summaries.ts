import { type UseQueryResult, useInfiniteQuery, useQueries } from '@tanstack/react-query';
import { useEffect, useMemo } from 'react';
import { type ChangeSet, type ChangeSetSummary, isEmpty } from '../../contract/index.ts';
import { call } from '../data/api.ts';
import { useStore } from '../data/store.ts';
import { announced } from './live.ts';

const PAGE = 50;

export interface Scope {
  sessionId?: string;
  folder?: string;
}

/** ChangeSets, newest first and live. `more` fetches the next page, while there is one. */
export function useSummaries({ sessionId, folder }: Scope) {
  const { data, error, hasNextPage, isFetching, fetchNextPage, refetch } = useInfiniteQuery({
    queryKey: ['changes.summaries', { sessionId, folder }],
    queryFn: ({ pageParam }) => call('changes.summaries', { sessionId, folder, before: pageParam, limit: PAGE }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page[PAGE - 1]?.id,
  });
  const latest = useStore(announced);
  const sets = useMemo(() => {
    if (!data) return undefined;
    const fetched = data.pages.flat();
    const since = hasNextPage ? (fetched.at(-1)?.createdAt ?? 0) : 0;
    const all = new Map(fetched.map((set) => [set.id, set]));
    for (const set of latest.values()) {
      const inScope = set.sessionId === (sessionId ?? set.sessionId) && set.folderId === (folder ?? set.folderId);
      if (inScope && set.createdAt >= since) all.set(set.id, set);
    }
    return [...all.values()].filter((set) => !isEmpty(set)).sort((a, b) => b.createdAt - a.createdAt);
  }, [data, hasNextPage, latest, sessionId, folder]);
  return { sets, error, refetch, more: hasNextPage && !isFetching && !error ? fetchNextPage : undefined };
}

/** A session's ChangeSets by turn, back to the time `since`. */
export function useTurnChanges(sessionId: string, since: number): Map<string, ChangeSetSummary> {
  const { sets, more } = useSummaries({ sessionId });
  const oldest = sets?.at(-1)?.createdAt ?? 0;
  useEffect(() => {
    if (oldest > since) void more?.();
  }, [oldest, since, more]);
  return useMemo(() => new Map(sets?.map((set) => [set.turnId, set])), [sets]);
}

function combine(results: UseQueryResult<ChangeSet>[]) {
  return {
    sets: results.flatMap(({ data }) => data ?? []),
    loading: results.some(({ isPending }) => isPending),
    failed: results.find(({ error }) => error),
  };
}

/** Each turn's files are fetched on their own, so that a running turn costs the others nothing. */
export const useChangeSets = (ids: string[]) =>
  useQueries({
    queries: ids.map((id) => ({ queryKey: ['changes.get', { id }], queryFn: () => call('changes.get', { id }) })),
    combine,
  });
