import type { DockviewApi } from 'dockview-react';
import { Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { Layout } from '../../../contract/index.ts';
import { PartNotLoaded } from '../../changes/parts.tsx';
import { act, call, useOperation } from '../../data/api.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { fieldClass } from '../../ui/classes.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Problem, useSubmit } from '../../ui/form.tsx';
import { toast } from '../../ui/toast.tsx';
import { restore } from './arrange.ts';

export default function Layouts({ dock, onClose }: { dock: DockviewApi; onClose(): void }) {
  const list = useOperation('layout.list', {});
  const named = list.data?.filter((layout) => layout.name) ?? [];
  const [name, setName] = useState('');
  const replaced = named.find((layout) => layout.name === name.trim());
  const current = () => JSON.stringify(dock.toJSON());

  const { onSubmit, problem } = useSubmit(async () => {
    await call('layout.save', { name, state: current() });
    toast(`Saved the layout "${name.trim()}".`, { undo: replaced && (() => act('layout.save', replaced)) });
    onClose();
  });

  function load(layout: Layout) {
    const before = current();
    const undo = () => restore(dock, before);
    onClose();
    if (restore(dock, layout.state)) return toast(`Loaded the layout "${layout.name}".`, { undo });
    undo();
    toast(`The layout "${layout.name}" cannot be read. Save over it or delete it.`, { tone: 'danger' });
  }

  async function remove(layout: Layout) {
    if ((await act('layout.remove', { name: layout.name })) === undefined) return;
    onClose();
    toast(`Deleted the layout "${layout.name}".`, { undo: () => act('layout.save', layout) });
  }

  return (
    <Dialog title="Layouts" onClose={onClose}>
      <form onSubmit={onSubmit} className="mb-2 flex gap-2">
        <input
          aria-label="Layout name"
          placeholder="Name the tabs and splits now open"
          value={name}
          onChange={(event) => setName(event.target.value)}
          className={`${fieldClass} min-w-0 flex-1`}
        />
        <Button type="submit" variant="primary" disabled={!name.trim()} className="w-20">
          {replaced ? 'Replace' : 'Save'}
        </Button>
      </form>
      <Problem text={problem} />
      <PartNotLoaded what="The layouts" query={list} />
      {list.data && named.length === 0 && <p className="text-muted">Layouts that you save are listed here.</p>}
      <ul className="divide-y">
        {named.map((layout) => (
          <li key={layout.name} className="flex items-center gap-1 py-1.5">
            <span className="flex-1 truncate">{layout.name}</span>
            <Button aria-label={`Load ${layout.name}`} onClick={() => load(layout)}>
              Load
            </Button>
            <IconButton icon={Trash2} label={`Delete ${layout.name}`} onClick={() => remove(layout)} />
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
