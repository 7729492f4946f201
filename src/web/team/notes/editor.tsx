import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Pencil, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { type Note, type NoteSummary, Refusal } from '../../../contract/index.ts';
import { PartNotLoaded } from '../../changes/parts.tsx';
import { isComposing } from '../../composer/keys.ts';
import { act, call } from '../../data/api.ts';
import { createPreference, useStore } from '../../data/store.ts';
import { formatMoment } from '../../sessions/age.ts';
import Markdown from '../../transcript/markdown.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { cx, fieldClass } from '../../ui/classes.ts';
import { Problem, useSubmit } from '../../ui/form.tsx';
import { toast } from '../../ui/toast.tsx';
import { noteKey } from './chosen.ts';

interface Draft {
  /** The text that the edit started from. The hub keeps whatever was appended to it meanwhile. */
  base: string;
  text: string;
}

/** Unsaved edits outlive the view and the page. */
const drafts = createPreference<Record<string, Draft | undefined>>('team.noteDrafts', {});

const setDraft = (key: string, draft: Draft | undefined) => drafts.set({ ...drafts.get(), [key]: draft });

async function remove({ folderId: folder, topic }: NoteSummary) {
  const note = await act('note.get', { folder, topic });
  if (!note || (await act('note.remove', { folder, topic })) === undefined) return;
  toast(`Deleted the note ${topic}`, { undo: () => act('note.save', { folder, topic, text: note.text, base: '' }) });
}

function Editor({ note, draft }: { note: Note; draft: Draft }) {
  const key = noteKey(note);
  const [refused, setRefused] = useState(false);
  const clashes = !note.text.startsWith(draft.base);
  const meanwhile = clashes ? note.text : note.text.slice(draft.base.length).trim();
  const { onSubmit, problem } = useSubmit(async () => {
    const base = clashes && refused ? note.text : draft.base;
    try {
      await call('note.save', { folder: note.folderId, topic: note.topic, text: draft.text, base });
    } catch (error) {
      if (error instanceof Refusal && error.code === 'conflict') return setRefused(true);
      throw error;
    }
    setDraft(key, undefined);
  });
  function cancel() {
    setDraft(key, undefined);
    if (draft.text !== draft.base) toast('Discarded your edit', { undo: () => setDraft(key, draft) });
  }
  return (
    <form onSubmit={onSubmit} className="flex min-h-0 flex-1 flex-col gap-2 p-4">
      <textarea
        // biome-ignore lint/a11y/noAutofocus: it takes the place of the button that had the focus
        autoFocus
        aria-label="Note"
        value={draft.text}
        className={cx(fieldClass, 'min-h-24 flex-1 resize-none font-mono text-xs leading-5')}
        onChange={({ target }) => setDraft(key, { ...draft, text: target.value })}
        onKeyDown={(event) => {
          if (event.key === 'Escape' && !isComposing(event)) cancel();
          if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) onSubmit(event);
        }}
      />
      {meanwhile && (
        <div role="status" className="max-h-1/3 overflow-y-auto rounded-md bg-sunken px-3 py-2">
          <p className={cx('font-medium text-xs', clashes ? 'text-warn' : 'text-muted')}>
            {clashes ? 'Edited elsewhere meanwhile. It now reads:' : 'Added meanwhile, and kept when you save:'}
          </p>
          <Markdown text={meanwhile} />
        </div>
      )}
      <Problem text={problem ?? (refused ? 'Not saved. Take over what you need, then replace the other edit.' : '')} />
      <div className="flex justify-end gap-2">
        <Button onClick={cancel}>Cancel</Button>
        <Button type="submit" variant={refused ? 'danger' : 'primary'}>
          {refused ? 'Replace' : 'Save'}
        </Button>
      </div>
    </form>
  );
}

export function NoteView({ summary, title }: { summary: NoteSummary; title: string }) {
  const { folderId: folder, topic, version, updatedAt } = summary;
  const query = useQuery({
    queryKey: ['note.get', folder, topic, version, updatedAt],
    queryFn: () => call('note.get', { folder, topic }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const note = query.data;
  const draft = useStore(drafts, (all) => all[noteKey(summary)]);
  return (
    <section aria-label={title} className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="flex h-10 max-sm:h-12 shrink-0 items-center gap-2 border-b pr-2 pl-4">
        <h3 className="truncate font-semibold">{title}</h3>
        <time className="@max-2xl:hidden shrink-0 text-muted text-xs">{formatMoment(updatedAt)}</time>
        <span className="ml-auto" />
        {note && !draft && (
          <>
            <Button icon={Pencil} onClick={() => setDraft(noteKey(note), { base: note.text, text: note.text })}>
              Edit
            </Button>
            <IconButton icon={Trash2} label="Delete note" onClick={({ detail }) => detail < 2 && remove(note)} />
          </>
        )}
      </div>
      <div className="px-4 pt-4 empty:hidden">
        <PartNotLoaded what="The note" query={query} />
      </div>
      {note && draft && <Editor note={note} draft={draft} />}
      {note && !draft && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <div tabIndex={0} className="min-h-0 flex-1 overflow-y-auto p-4 text-base *:max-w-208">
          {note.text ? <Markdown text={note.text} /> : <p className="text-muted">This note is empty.</p>}
        </div>
      )}
    </section>
  );
}
