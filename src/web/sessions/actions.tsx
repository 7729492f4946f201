import { Archive, ArchiveRestore, Columns2, Ellipsis, Eye, EyeOff, Pencil, Rows2, Trash2 } from 'lucide-react';
import type { Session } from '../../contract/index.ts';
import { act, call } from '../data/api.ts';
import { ExportItems } from '../history/index.tsx';
import { useIsPhone } from '../shell/appearance.ts';
import { openView } from '../shell/navigation.ts';
import { IconButton } from '../ui/button.tsx';
import { FormDialog, RenameDialog } from '../ui/form.tsx';
import { Menu, MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { toast } from '../ui/toast.tsx';

/** The list holds it, since a row can scroll out of the page while its dialog is open. */
export interface Asking {
  about: 'rename' | 'delete';
  session: Session;
}

export async function setArchived({ id, title, turn }: Session, archived: boolean) {
  if (!(await act('session.update', { id, archived }))) return;
  const done = turn ? 'Stopped and archived' : 'Archived';
  toast(`${archived ? done : 'Restored'} "${title}".`, {
    undo: () => act('session.update', { id, archived: !archived }),
  });
}

export function SessionMenu({
  session,
  tabIndex,
  onAsk,
}: {
  session: Session;
  tabIndex: number;
  onAsk(asking: Asking): void;
}) {
  const { id, title, onBoard, archived } = session;
  const isPhone = useIsPhone();
  return (
    <Menu trigger={<IconButton icon={Ellipsis} label={`Actions for ${title}`} tabIndex={tabIndex} />}>
      {!isPhone && (
        <>
          <MenuItem icon={Columns2} onClick={() => openView({ name: 'chat', id }, 'right')}>
            Open to the right
          </MenuItem>
          <MenuItem icon={Rows2} onClick={() => openView({ name: 'chat', id }, 'below')}>
            Open below
          </MenuItem>
          <MenuSeparator />
        </>
      )}
      <MenuItem icon={Pencil} onClick={() => onAsk({ about: 'rename', session })}>
        Rename…
      </MenuItem>
      {!archived && (
        <MenuItem icon={onBoard ? EyeOff : Eye} onClick={() => act('session.update', { id, onBoard: !onBoard })}>
          {onBoard ? 'Stow off the board' : 'Put on the board'}
        </MenuItem>
      )}
      <MenuItem icon={archived ? ArchiveRestore : Archive} onClick={() => setArchived(session, !archived)}>
        {archived ? 'Restore' : session.turn ? 'Stop and archive' : 'Archive'}
      </MenuItem>
      <MenuSeparator />
      <ExportItems id={id} />
      <MenuSeparator />
      <MenuItem icon={Trash2} danger onClick={() => onAsk({ about: 'delete', session })}>
        Delete…
      </MenuItem>
    </Menu>
  );
}

export function SessionDialog({ about, session: { id, title }, onClose }: Asking & { onClose(): void }) {
  if (about === 'rename') {
    const rename = (name: string) => call('session.update', { id, title: name });
    return <RenameDialog title="Rename session" name={title} onRename={rename} onClose={onClose} />;
  }
  return (
    <FormDialog
      danger
      title="Delete this session?"
      action="Delete"
      onSubmit={() => call('session.delete', { id })}
      onClose={onClose}
    >
      <p className="break-words text-muted">
        <span className="font-medium text-ink">{title}</span> is stopped and its transcript deleted. This cannot be
        undone. The files that it changed stay as they are.
      </p>
    </FormDialog>
  );
}
