import { and, eq, getTableColumns } from 'drizzle-orm';
import { type Handlers, limits, type Note, type NoteSummary, Refusal, teamTopic } from '../contract/index.ts';
import { circleOf } from './access.ts';
import type { Context } from './context.ts';
import { notes } from './tables.ts';

type NoteId = Pick<Note, 'folderId' | 'topic'>;

const MAX_TOPICS = 500;
const MAX_READERS = 200;
const READ_CHARS = 48_000;

const { text: _text, ...summary } = getTableColumns(notes);
const is = ({ folderId, topic }: NoteId) => and(eq(notes.folderId, folderId), eq(notes.topic, topic));

/** Shared notes. Each change reads and writes in one transaction, so none can overwrite another. */
export function createNotes(context: Context) {
  const { store, clock, directory, folders } = context;
  const { db } = store;
  const find = (id: NoteId): Note | undefined => db.select().from(notes).where(is(id)).get();
  const idOf = ({ folder, topic }: { folder: string; topic: string }) => ({ folderId: folders.get(folder).id, topic });

  function list(folderId?: string): NoteSummary[] {
    const within = folderId ? eq(notes.folderId, folderId) : undefined;
    return db.select(summary).from(notes).where(within).orderBy(notes.topic).all();
  }

  function get(id: NoteId): Note {
    const note = find(id);
    if (!note) throw new Refusal('not_found', `topic: there is no note "${id.topic}".`, 'topic');
    return note;
  }

  function write(id: NoteId, text: string, sessionId?: string): Note {
    const before = find(id);
    if (text.length > limits.noteChars) {
      throw new Refusal('too_large', `text: a note holds ${limits.noteChars} characters. Start another topic.`, 'text');
    }
    if (!before && list(id.folderId).length >= MAX_TOPICS) {
      throw new Refusal('too_large', `topic: a folder has at most ${MAX_TOPICS} notes. Use one that exists.`, 'topic');
    }
    const sessionIds = [...new Set([...(before?.sessionIds ?? []), ...(sessionId ? [sessionId] : [])])].slice(
      -MAX_READERS,
    );
    const { version, updatedAt } =
      before?.text === text ? before : { version: (before?.version ?? 0) + 1, updatedAt: clock.now() };
    const note = { ...id, sessionIds, chars: text.length, version, updatedAt };
    db.insert(notes)
      .values({ ...note, text })
      .onConflictDoUpdate({ target: [notes.folderId, notes.topic], set: { ...note, text } })
      .run();
    store.emit('board', { type: 'note.changed', note });
    return { ...note, text };
  }

  /** What is there stays a prefix of the result, which `note.save` relies on. */
  function append(id: NoteId, entry: string, sessionId?: string): Note {
    const text = find(id)?.text ?? '';
    const gap = text ? (text.endsWith('\n') ? '\n' : '\n\n') : '';
    return write(id, `${text}${gap}${entry.trimEnd()}\n`, sessionId);
  }

  const handlers = {
    'note.list': ({ folder }) => list(folder && folders.get(folder).id),
    'note.get': (input) => get(idOf(input)),
    'note.append': (input) => append(idOf(input), input.text),
    'note.save': ({ base, text, ...input }) => {
      const id = idOf(input);
      const current = find(id)?.text ?? base;
      if (!current.startsWith(base)) {
        throw new Refusal('conflict', 'base: the note was edited elsewhere meanwhile. Load it again.', 'base');
      }
      const appended = current.slice(base.length).replace(/^\n+/, '');
      return write(id, text.trim() && appended ? `${text.trimEnd()}\n\n${appended}` : appended || text);
    },
    'note.remove': (input) => {
      const { folderId, topic } = get(idOf(input));
      db.delete(notes).where(is({ folderId, topic })).run();
      store.emit('board', { type: 'note.removed', folderId, topic });
      return null;
    },
    workspace_note: ({ action, text, before, ...input }, { sessionId }) => {
      const teamId = circleOf(context, sessionId);
      const id = { folderId: directory.get(teamId).folderId, topic: input.topic ?? teamTopic(teamId) };
      const { topic } = id;
      if (action === 'list') return { topics: list(id.folderId).map((note) => note.topic) };
      if (action === 'append') {
        if (!text) throw new Refusal('invalid', 'text: is required to append.', 'text');
        return { topic, chars: append(id, `**${directory.get(sessionId).title}**\n${text}`, sessionId).chars };
      }
      const note = input.topic ? get(id) : find(id);
      if (note && !note.sessionIds.includes(sessionId)) write(id, note.text, sessionId);
      const part = note?.text.slice(0, before) ?? '';
      return { topic, text: part.slice(-READ_CHARS), from: Math.max(0, part.length - READ_CHARS) };
    },
  } satisfies Partial<Handlers>;

  return { list, handlers };
}
