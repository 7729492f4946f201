import fuzzysort from 'fuzzysort';
import { Keyboard, type LucideIcon, Monitor, Moon, Pause, Play, Plus, Square, Sun } from 'lucide-react';
import type { Hit, HitKind } from '../../contract/index.ts';
import { isAtRest } from '../board/status.ts';
import { openChatAt } from '../chat/sought.ts';
import { act, useOperation } from '../data/api.ts';
import { board } from '../data/live.ts';
import { formatAge } from '../sessions/age.ts';
import { theme } from '../shell/appearance.ts';
import { type Destination, newAgentOpen, openView, overlay } from '../shell/navigation.ts';
import { sidebarViews, type View, views } from '../shell/views.tsx';
import { chosenNote, noteKey } from '../team/notes/chosen.ts';

export interface Entry {
  key: string;
  group: string;
  icon: LucideIcon;
  title: string;
  /** At the end of the row: keys, or where and when. */
  aside?: string;
  excerpt?: string[];
  run(split?: Destination['split']): unknown;
}

const SHOWN_PER_GROUP = 6;
const RECENT_SESSIONS = 5;

const opening = (group: string, view: View, title = views[view.name].title, aside?: string): Entry => ({
  key: `${view.name} ${view.id}`,
  group,
  icon: views[view.name].icon,
  title,
  aside,
  run: (split) => openView(view, split),
});

const command = (title: string, icon: LucideIcon, run: Entry['run'], aside?: string): Entry => ({
  key: title,
  group: 'Commands',
  icon,
  title,
  aside,
  run,
});

/** What the page knows of without a search, best match first within each group. */
export function useCommands(query: string): Entry[] {
  const folders = useOperation('folder.list', {}).data ?? [];
  const projects = useOperation('project.list', {}).data ?? [];
  // Read once a key, not followed: a busy board must not move the rows under the pointer.
  const { sessions = [], paused = false } = board.get() ?? {};
  const chats = sessions.map(({ id, title, folderId }) =>
    opening('Sessions', { name: 'chat', id }, title, folders.find((folder) => folder.id === folderId)?.name),
  );
  const places = [
    ...sidebarViews.map(({ view, title, key }) => opening('Go to', view, title, `G ${key.toUpperCase()}`)),
    opening('Go to', { name: 'notes' }),
    opening('Go to', { name: 'workflows' }),
    opening('Go to', { name: 'machines' }),
    opening('Go to', { name: 'reference' }),
  ];
  const commands = [
    command('New agent', Plus, () => newAgentOpen.set(true), 'N'),
    command(paused ? 'Resume all' : 'Pause all', paused ? Play : Pause, () => act('pause.set', { paused: !paused })),
    command('Keyboard shortcuts', Keyboard, () => overlay.set('keys'), '?'),
  ];
  if (!query.trim()) return [...chats.slice(0, RECENT_SESSIONS), ...commands, ...places];

  commands.push(
    command('Light theme', Sun, () => theme.set('light')),
    command('Dark theme', Moon, () => theme.set('dark')),
    command('System theme', Monitor, () => theme.set('system')),
    ...sessions
      .filter((session) => !isAtRest(session) && /^sto/i.test(query.trim()))
      .map(({ id, title }) => ({
        ...command(`Stop ${title}`, Square, () => act('session.stop', { id })),
        key: `stop ${id}`,
      })),
  );
  const boards = projects.map(({ id, name }) => opening('Projects', { name: 'project', id }, name));
  return [places, chats, boards, commands]
    .map((group) => fuzzysort.go(query, group, { key: 'title', threshold: 0.5, limit: SHOWN_PER_GROUP }))
    .sort((a, b) => (b[0]?.score ?? 0) - (a[0]?.score ?? 0))
    .flatMap((results) => results.map(({ obj }) => obj));
}

export const HIT_GROUPS: Record<HitKind, string> = {
  session: 'Sessions',
  card: 'Cards',
  note: 'Notes',
  report: 'Reports',
  transcript: 'Transcripts',
};

export function entryOf(hit: Hit): Entry {
  const { kind, id, title, excerpt } = hit;
  const aside = `${hit.within} · ${formatAge(hit.at, Date.now())}`;
  const entry = (view: View) => ({
    ...opening(HIT_GROUPS[kind], view, title, aside),
    excerpt,
  });
  switch (hit.kind) {
    case 'transcript':
      return {
        ...entry({ name: 'chat', id }),
        key: `${id} ${hit.n}`,
        run: (split) => openChatAt({ sessionId: id, n: hit.n }, split),
      };
    case 'note': {
      const key = noteKey({ folderId: id, topic: hit.topic });
      const run: Entry['run'] = (split) => {
        chosenNote.set(key);
        openView({ name: 'notes' }, split);
      };
      return { ...entry({ name: 'notes' }), key, run };
    }
    default:
      return entry({ name: hit.kind === 'session' ? 'chat' : hit.kind, id });
  }
}
