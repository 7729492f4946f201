import { Ellipsis, FolderSearch, Pencil, Plus, ShieldQuestion, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { addressOf, type FolderStatus } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { call, useOperation } from '../data/api.ts';
import { needsTrust, useFolderDialogs } from '../folders/index.tsx';
import { MoveFolderDialog } from '../folders/move-folder.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { cx } from '../ui/classes.ts';
import { FormDialog, RenameDialog } from '../ui/form.tsx';
import { Menu, MenuItem } from '../ui/menu.tsx';
import { Row, Rows, Section } from './section.tsx';

const trustLabels = { trusted: 'Trusted', declined: 'Agent settings ignored', unasked: 'Agent settings not reviewed' };

function FolderRow({ folder, onReview }: { folder: FolderStatus; onReview(): void }) {
  const [open, setOpen] = useState<'rename' | 'move' | 'remove'>();
  const close = () => setOpen(undefined);
  const hasTrust = folder.settings.length > 0 || folder.trust !== 'unasked';
  return (
    <Row title={folder.name} detail={addressOf(folder)}>
      {!folder.exists && (
        <>
          <span className="text-danger text-xs">Missing</span>
          <Button onClick={() => setOpen('move')}>Locate…</Button>
        </>
      )}
      {folder.exists && hasTrust && (
        <span className={cx('text-right text-xs', needsTrust(folder) ? 'text-warn' : 'text-muted')}>
          {trustLabels[folder.trust]}
        </span>
      )}
      {folder.exists && needsTrust(folder) && <Button onClick={onReview}>Review…</Button>}
      <Menu trigger={<IconButton icon={Ellipsis} label={`Actions for ${folder.name}`} />}>
        <MenuItem icon={Pencil} onClick={() => setOpen('rename')}>
          Rename…
        </MenuItem>
        <MenuItem icon={FolderSearch} onClick={() => setOpen('move')}>
          Change path…
        </MenuItem>
        <MenuItem icon={ShieldQuestion} disabled={!hasTrust} onClick={onReview}>
          Trust…
        </MenuItem>
        <MenuItem icon={Trash2} danger onClick={() => setOpen('remove')}>
          Remove…
        </MenuItem>
      </Menu>
      {open === 'rename' && (
        <RenameDialog
          title="Rename folder"
          name={folder.name}
          onRename={(name) => call('folder.update', { folder: folder.id, name })}
          onClose={close}
        />
      )}
      {open === 'move' && <MoveFolderDialog folder={folder} onClose={close} />}
      {open === 'remove' && (
        <FormDialog
          danger
          title={`Remove ${folder.name}?`}
          action="Remove"
          onSubmit={() => call('folder.remove', { folder: folder.id })}
          onClose={close}
        >
          <p className="text-muted">Crewdeck forgets the folder and its rules. Its files stay where they are.</p>
        </FormDialog>
      )}
    </Row>
  );
}

export function Folders() {
  const list = useOperation('folder.list', {}, { refetchOnMount: 'always' });
  const folders = list.data;
  const { add, askTrust, dialog } = useFolderDialogs();
  return (
    <Section
      title="Folders"
      about="Where agents work."
      action={
        <Button icon={Plus} onClick={add}>
          Add folder
        </Button>
      }
    >
      <PartNotLoaded what="The folders" query={list} />
      <Rows empty={folders?.length === 0 && 'No folder yet. Add the directory of a project.'}>
        {folders?.map((folder) => (
          <FolderRow key={folder.id} folder={folder} onReview={() => askTrust(folder)} />
        ))}
      </Rows>
      {dialog}
    </Section>
  );
}
