import { useMemo } from 'react';
import type { Item, Session, Task, ToolCall } from '../../../contract/index.ts';
import { isAtRest } from '../../board/status.ts';
import { useBoard } from '../../data/live.ts';
import { createPreference, useStore } from '../../data/store.ts';
import { useTranscript } from '../../transcript/store.ts';

/** What works for a session: a subagent of Crewdeck's, one of the program's own, or a background task. */
export type Child = { key: string; title: string; at: number; busy: boolean } & (
  | { type: 'subagent'; session: Session }
  | { type: 'native'; sessionId: string; call: Item & ToolCall }
  | { type: 'task'; task: Task }
);

/** So many of the latest stay open after they have finished. */
const KEPT_OPEN = 5;
const KEPT_CHOICES = 500;

/** The panes that the user has opened or closed. */
const choices = createPreference<[key: string, open: boolean][]>('team.panes', []);

export const setOpen = (key: string, open: boolean): void =>
  choices.set(
    [...choices.get().filter(([other]) => other !== key), [key, open] as [string, boolean]].slice(-KEPT_CHOICES),
  );

/** Oldest first. */
export function useChildren(sessionId: string): (Child & { open: boolean })[] {
  const sessions = useBoard((board) => board.sessions);
  const tasks = useBoard((board) => board.tasks);
  const items = useStore(useTranscript(sessionId), (transcript) => transcript.items);
  const saved = useStore(choices);
  const chosen = useMemo(() => new Map(saved), [saved]);
  const children: Child[] = [];
  for (const session of sessions) {
    const { id: key, title, createdAt: at, parentId } = session;
    if (parentId === sessionId) children.push({ type: 'subagent', key, title, at, busy: !isAtRest(session), session });
  }
  for (const call of items) {
    if (call.type !== 'tool' || !call.subagent) continue;
    const { n, title, at, status } = call;
    children.push({ type: 'native', key: `${sessionId} ${n}`, title, at, busy: status === 'running', sessionId, call });
  }
  for (const task of tasks) {
    const { id: key, command: title, startedAt: at, status } = task;
    if (task.sessionId === sessionId) children.push({ type: 'task', key, title, at, busy: status === 'running', task });
  }
  return children
    .sort((a, b) => a.at - b.at)
    .map((child, index) => ({
      ...child,
      open: chosen.get(child.key) ?? (child.busy || index >= children.length - KEPT_OPEN),
    }));
}
