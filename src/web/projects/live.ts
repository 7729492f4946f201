import { type Query, useQuery } from '@tanstack/react-query';
import type { BoardEvent, Card, CardDetail, Project } from '../../contract/index.ts';
import { call, queryClient } from '../data/api.ts';
import { batched, createStore } from '../data/store.ts';

export type Cards = ReadonlyMap<string, Card>;

const arrived = createStore<BoardEvent[]>([]);
const gather = batched(arrived);
const listeners = new Set<(events: BoardEvent[]) => void>();

function patchProjects(projects: Project[], events: BoardEvent[]): Project[] {
  if (!events.some(({ type }) => type.startsWith('project.'))) return projects;
  const all = new Map(projects.map((project) => [project.id, project]));
  for (const event of events) {
    if (event.type === 'project.changed') all.set(event.project.id, event.project);
    if (event.type === 'project.deleted') all.delete(event.projectId);
  }
  return [...all.values()];
}

function patchCards(cards: Cards, events: BoardEvent[], projectId: unknown): Cards {
  let all: Map<string, Card> | undefined;
  for (const event of events) {
    if (event.type === 'card.changed' && event.card.projectId === projectId) {
      all = (all ?? new Map(cards)).set(event.card.id, event.card);
    } else if (event.type === 'card.deleted' && event.projectId === projectId) {
      all ??= new Map(cards);
      all.delete(event.cardId);
    }
  }
  return all ?? cards;
}

/** Only a card's summary is announced. Its history is fetched again, as is a first answer that may be too old. */
function outdates(event: BoardEvent, { queryKey, state }: Query): boolean {
  const card = state.data as CardDetail | undefined;
  const id = card?.id ?? (queryKey[1] as { id: string }).id;
  if (event.type === 'card.changed') return event.card.id === id;
  if (event.type === 'card.deleted') return event.cardId === id;
  if (event.type === 'project.deleted') return event.projectId === card?.projectId;
  if (event.type !== 'changeset.changed' || !card || card.changeSetIds.includes(event.changeSet.id)) return false;
  return card.runs.some(({ sessionId }) => sessionId === event.changeSet.sessionId);
}

/** Unlike `setQueryData`, this leaves a list that has missed events marked as one to fetch again. */
function patch<T>(name: string, change: (data: T, input: unknown) => T): void {
  for (const query of queryClient.getQueryCache().findAll({ queryKey: [name] })) {
    if (query.state.data) query.setState({ data: change(query.state.data as T, query.queryKey[1]) });
  }
}

arrived.subscribe(() => {
  const events = arrived.get().splice(0);
  for (const listener of listeners) listener(events);
  patch<Project[]>('project.list', (projects) => patchProjects(projects, events));
  patch<Cards>('card.list', (cards, projectId) => patchCards(cards, events, projectId));
  const stale = { queryKey: ['card.get'], predicate: (query: Query) => events.some((event) => outdates(event, query)) };
  void queryClient.cancelQueries(stale).then(() => queryClient.invalidateQueries(stale));
});

export function followProjects(event: BoardEvent): void {
  if (!/^(project|card|changeset)\./.test(event.type)) return;
  gather((events) => {
    events.push(event);
    return events;
  });
}

/** The answer, and the events that came while it was on its way. Each holds a whole record, so a repeat does no harm. */
async function withMissed<T>(answer: Promise<T>): Promise<[T, BoardEvent[]]> {
  const missed: BoardEvent[][] = [];
  const listener = (events: BoardEvent[]) => missed.push(events);
  listeners.add(listener);
  return [await answer.finally(() => listeners.delete(listener)), missed.flat()];
}

// Both lists are fetched once and then patched. A new snapshot of the board, after a gap, fetches them again.

export const useProjects = (enabled = true) =>
  useQuery({
    queryKey: ['project.list'],
    queryFn: async () => patchProjects(...(await withMissed(call('project.list', {})))),
    staleTime: Number.POSITIVE_INFINITY,
    enabled,
  });

export const useCards = (project: string) =>
  useQuery({
    queryKey: ['card.list', project],
    async queryFn() {
      const [cards, missed] = await withMissed(call('card.list', { project }));
      return patchCards(new Map(cards.map((card) => [card.id, card])), missed, project);
    },
    staleTime: Number.POSITIVE_INFINITY,
  });
