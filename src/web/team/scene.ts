import { type Board, type Edge, edgesOf, oneLine, type Session } from '../../contract/index.ts';

/** An edge that is drawn as a line. Team edges show as bands. */
export type Link = Edge & { kind: Exclude<Edge['kind'], 'team'> };

export interface Band {
  /** Alike for all who belong together. */
  key: string;
  /** Counts the bands from 0, oldest first. */
  place: number;
  label: string;
  /** Its agents only share a folder or a note. */
  derived: boolean;
}

/** Who is tied to whom. It keeps its identity while agents only work, so nothing that draws it is redrawn then. */
export interface Scene {
  links: Link[];
  /** The links in and out of each session and task. */
  linksOf: Map<string, Link[]>;
  /** A session's title, or a task's command. */
  names: Map<string, string>;
  /** The sessions on the board, oldest first. */
  onBoard: Set<string>;
  bands: Map<string, Band>;
}

type Source = Pick<Board, 'sessions' | 'edges' | 'tasks' | 'notes'>;

/** A stored team comes before a shared note, and that before a shared folder. A subagent is in its parent's band. */
function bandsOf(sessions: Session[], edges: Edge[], names: Scene['names']): Scene['bands'] {
  const shared = new Map<string, Pick<Band, 'key' | 'label'>>();
  for (const { shares, from, to } of edges) {
    if (!shares) continue;
    for (const id of [from, to]) {
      if ('topic' in shares) shared.set(id, { key: `note ${shares.topic}`, label: `Shares the note ${shares.topic}` });
      else if (!shared.has(id)) shared.set(id, { key: shares.folderId, label: 'Shares its folder with other agents' });
    }
  }
  const places = new Map<string, number>();
  const bands: Scene['bands'] = new Map();
  for (const { id, teamId, parentId } of sessions) {
    const team = teamId && { key: teamId, label: `In the team of ${names.get(teamId) ?? 'an archived lead'}` };
    const band = parentId ? bands.get(parentId) : team || shared.get(id);
    if (!band) continue;
    const place = places.get(band.key) ?? places.size;
    places.set(band.key, place);
    bands.set(id, { derived: !teamId, ...band, place });
  }
  return bands;
}

function build(source: Source): Scene {
  const sessions = source.sessions.toSorted((a, b) => a.createdAt - b.createdAt);
  const edges = edgesOf(source);
  const links = edges.filter((edge): edge is Link => edge.kind !== 'team');
  const linksOf: Scene['linksOf'] = new Map();
  for (const link of links) for (const id of [link.from, link.to]) linksOf.set(id, [...(linksOf.get(id) ?? []), link]);
  const names = new Map([
    ...sessions.map(({ id, title }) => [id, title] as const),
    ...source.tasks.map(({ id, command }) => [id, oneLine(command, 60)] as const),
  ]);
  const onBoard = new Set(sessions.flatMap(({ id, onBoard }) => (onBoard ? id : [])));
  return { links, linksOf, names, onBoard, bands: bandsOf(sessions, edges, names) };
}

let last: { source: Source; shape: string; scene: Scene } | undefined;

export function sceneOf(source: Source): Scene {
  if (last?.source === source) return last.scene;
  const shape = JSON.stringify([
    source.sessions.map(({ id, title, teamId, onBoard }) => [id, title, teamId, onBoard]),
    source.tasks.map(({ id, status }) => id + status),
  ]);
  const same = last?.shape === shape && last.source.edges === source.edges && last.source.notes === source.notes;
  last = { source, shape, scene: last && same ? last.scene : build(source) };
  return last.scene;
}

/** The links along which a report, a result or an exit is yet to wake the session. */
export const awaitedBy = ({ linksOf }: Scene, id: string): Link[] =>
  linksOf.get(id)?.filter(({ from, waiting }) => waiting && from === id) ?? [];

/** Who a session waits on, in words; empty for nobody. */
export function waitingText(scene: Scene, id: string): string {
  const names = awaitedBy(scene, id).map(
    ({ kind, to }) => (kind === 'task' ? 'the task ' : '') + (scene.names.get(to) ?? ''),
  );
  const shown = names.length > 3 ? [...names.slice(0, 2), `${names.length - 2} others`] : names;
  return names.length > 0 ? `Waiting for ${new Intl.ListFormat('en').format(shown)}` : '';
}

/** Stopping a session also stops its subagents and tasks, so one that is at rest can still be stopped. */
export const hasWorkBelow = (scene: Scene, id: string): boolean =>
  awaitedBy(scene, id).some(({ kind }) => kind !== 'pipe');

/** Whether `id` is the session in focus, or is linked to it. */
export const isNear = ({ linksOf }: Scene, focus: string, id: string): boolean =>
  id === focus || !!linksOf.get(id)?.some(({ from, to }) => from === focus || to === focus);
