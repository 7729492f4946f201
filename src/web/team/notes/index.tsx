import { NotebookPen, Plus } from 'lucide-react';
import { useEffect, useState } from 'react';
import { type NoteSummary, teamTopic } from '../../../contract/index.ts';
import { PartNotLoaded } from '../../changes/parts.tsx';
import { stepFocus } from '../../changes/rows.ts';
import { call, useOperation } from '../../data/api.ts';
import { useBoard } from '../../data/live.ts';
import { useStore } from '../../data/store.ts';
import { FolderOptions } from '../../folders/options.tsx';
import { Button } from '../../ui/button.tsx';
import { Empty } from '../../ui/empty.tsx';
import { Field, FormDialog } from '../../ui/form.tsx';
import { useScene } from '../hooks.ts';
import { chosenNote, noteKey } from './chosen.ts';
import { NoteView } from './editor.tsx';

const alphabet = new Intl.Collator(undefined, { numeric: true });

function NewNote({ onMade, onClose }: { onMade(key: string): void; onClose(): void }) {
  const list = useOperation('folder.list', {});
  const folders = list.data ?? [];
  const [chosen, setFolder] = useState<string>();
  const [topic, setTopic] = useState('');
  const [text, setText] = useState('');
  const folder = chosen ?? folders[0]?.id ?? '';
  const add = async () => onMade(noteKey(await call('note.append', { folder, topic, text })));
  return (
    <FormDialog
      title="New note"
      action="Add note"
      disabled={!folder}
      onSubmit={add}
      onClose={onClose}
      notes={<PartNotLoaded what="The folders" query={list} />}
    >
      <Field label="Topic" hint="If the folder has this topic, your text is added to it.">
        <input required value={topic} onChange={({ target }) => setTopic(target.value)} />
      </Field>
      <Field
        label="Folder"
        hint={list.data && !folder ? 'Add a folder in Settings first.' : 'Its agents can read the note.'}
      >
        <select value={folder} onChange={({ target }) => setFolder(target.value)}>
          <FolderOptions folders={folders} />
        </select>
      </Field>
      <Field label="Text">
        <textarea required rows={6} value={text} onChange={({ target }) => setText(target.value)} />
      </Field>
    </FormDialog>
  );
}

export default function NotesView() {
  const notes = useBoard((board) => board.notes).toSorted((a, b) => alphabet.compare(a.topic, b.topic));
  const names = useScene((scene) => scene.names);
  const folders = useOperation('folder.list', {}).data;
  const chosen = useStore(chosenNote);
  const [adding, setAdding] = useState(false);
  const shown = notes.find((note) => noteKey(note) === chosen) ?? notes[0];
  // A note that an agent adds must not take the place of the one that is being read.
  useEffect(() => {
    if (shown && !chosen) chosenNote.set(noteKey(shown));
  }, [shown, chosen]);
  const teams = new Map([...names].map(([id, name]) => [teamTopic(id), `Team of ${name}`]));
  const titleOf = ({ topic }: NoteSummary) => teams.get(topic) ?? topic;
  const add = (
    <Button icon={Plus} data-entry={!shown || undefined} onClick={() => setAdding(true)}>
      New note
    </Button>
  );
  return (
    <div className="flex h-full @max-xl:flex-col bg-surface">
      {shown ? (
        <>
          <div className="flex @max-xl:max-h-1/3 @xl:w-60 @5xl:w-80 shrink-0 flex-col @xl:border-r @max-xl:border-b">
            <div className="flex h-10 max-sm:h-12 shrink-0 items-center justify-between border-b pr-2 pl-4">
              <h2 className="font-semibold">Shared notes</h2>
              {add}
            </div>
            <ul aria-label="Notes" data-roving onKeyDown={stepFocus} className="overflow-y-auto p-1.5">
              {notes.map((note) => (
                <li key={noteKey(note)}>
                  <button
                    type="button"
                    aria-current={note === shown}
                    data-stop
                    data-entry={note === shown || undefined}
                    tabIndex={note === shown ? 0 : -1}
                    title={titleOf(note)}
                    className="flex min-h-7 w-full items-center justify-between gap-2 rounded-md px-2.5 hover:bg-hover aria-[current=true]:bg-hover max-sm:min-h-9"
                    onFocus={() => chosenNote.set(noteKey(note))}
                    onClick={() => chosenNote.set(noteKey(note))}
                  >
                    <span className="truncate font-medium">{titleOf(note)}</span>
                    <span className="max-w-20 shrink-0 truncate text-muted text-xs">
                      {folders?.find(({ id }) => id === note.folderId)?.name}
                    </span>
                  </button>
                </li>
              ))}
            </ul>
          </div>
          <NoteView key={noteKey(shown)} summary={shown} title={titleOf(shown)} />
        </>
      ) : (
        <Empty icon={NotebookPen} title="No shared notes yet" action={add}>
          Agents record their shared decisions here. Write one for them to read.
        </Empty>
      )}
      {adding && <NewNote onMade={chosenNote.set} onClose={() => setAdding(false)} />}
    </div>
  );
}
