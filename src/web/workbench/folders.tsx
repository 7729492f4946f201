import { AppWindow, FolderPlus, FolderTree, type LucideIcon, SquareTerminal, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { FolderStatus } from '../../contract/index.ts';
import { showDialog } from '../changes/dialog-host.tsx';
import { PartNotLoaded } from '../changes/parts.tsx';
import { act, useOperation } from '../data/api.ts';
import { useFolderDialogs } from '../folders/index.tsx';
import { Rows, Section } from '../settings/section.tsx';
import { openView } from '../shell/navigation.ts';
import { ViewLink } from '../shell/view-link.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Field, FormDialog } from '../ui/form.tsx';
import { toast } from '../ui/toast.tsx';
import { FindFolder } from './missing.tsx';
import { useLocation } from './panel-parts.tsx';
import { acceptOffer, openPreview, shortAddress } from './preview/offers.tsx';
import { describeEnd, endTerminal, openTerminal } from './terminal/actions.tsx';

const coversRow = 'truncate after:absolute after:inset-0';

function PreviewDialog({ folder, onClose }: { folder: FolderStatus; onClose(): void }) {
  const [address, setAddress] = useState('');
  const where = folder.connectionId ? "on the folder's host; it is forwarded over SSH" : 'on this machine';
  return (
    <FormDialog
      title={`Preview in ${folder.name}`}
      action="Preview"
      onSubmit={() => openPreview({ folder: folder.id, address })}
      onClose={onClose}
    >
      <Field label="Address" hint={`A port or a local address ${where}.`}>
        <input
          required
          inputMode="url"
          placeholder="localhost:5173"
          value={address}
          onChange={({ target }) => setAddress(target.value)}
        />
      </Field>
    </FormDialog>
  );
}

function Item({
  icon: Icon,
  note,
  remove,
  children,
}: {
  icon: LucideIcon;
  note?: string;
  remove?: ReactNode;
  children: ReactNode;
}) {
  return (
    <li className="relative flex h-8 items-center gap-2 rounded-md pl-2 hover:bg-sunken max-sm:h-9">
      <Icon size={14} aria-hidden className="text-muted" />
      {children}
      <span className="mr-auto shrink-0 text-muted text-xs">{note}</span>
      <span className="relative flex">{remove}</span>
    </li>
  );
}

function FolderRow({ folder }: { folder: FolderStatus }) {
  const own = <Entry extends { folderId: string }>(all: Entry[] = []) =>
    all.filter(({ folderId }) => folderId === folder.id);
  const terminals = own(useOperation('terminal.list', {}).data);
  const previews = own(useOperation('preview.list', {}).data);
  const offered = new Set(own(useOperation('preview.offers', {}).data).map(({ address }) => address));
  for (const { address } of previews) offered.delete(address);
  const location = useLocation(folder);

  async function removePreview(id: string, address: string): Promise<void> {
    if ((await act('preview.remove', { id })) === undefined) return;
    toast('The preview was removed.', { undo: () => act('preview.add', { folder: folder.id, address }) });
  }
  return (
    <li aria-label={folder.name} className="p-1">
      <div className="flex flex-wrap items-center gap-2 py-1 pr-1 pl-2">
        <div className="min-w-0 flex-1 basis-56">
          <h3 className="truncate font-medium">{folder.name}</h3>
          <p title={location} className="truncate text-muted text-xs">
            {!folder.exists && <span className="text-danger">Not found: </span>}
            {location}
          </p>
        </div>
        <div className="flex gap-2">
          {folder.exists ? (
            <>
              <Button icon={SquareTerminal} onClick={() => openTerminal(folder.id)}>
                New terminal
              </Button>
              <Button icon={FolderTree} onClick={() => openView({ name: 'files', id: folder.id })}>
                Files
              </Button>
              <Button
                icon={AppWindow}
                onClick={() => showDialog((close) => <PreviewDialog folder={folder} onClose={close} />)}
              >
                Preview
              </Button>
            </>
          ) : (
            <FindFolder folder={folder} />
          )}
        </div>
      </div>
      <ul className="pr-1 empty:hidden">
        {terminals.map((terminal) => (
          <Item
            key={terminal.id}
            icon={SquareTerminal}
            note={terminal.running ? 'Running' : describeEnd(terminal)}
            remove={
              <IconButton icon={X} label={`Close terminal ${terminal.title}`} onClick={() => endTerminal(terminal)} />
            }
          >
            <ViewLink view={{ name: 'terminal', id: terminal.id }} className={coversRow}>
              {terminal.title}
            </ViewLink>
          </Item>
        ))}
        {previews.map(({ id, address }) => (
          <Item
            key={id}
            icon={AppWindow}
            remove={
              <IconButton
                icon={X}
                label={`Remove preview ${shortAddress(address)}`}
                onClick={() => removePreview(id, address)}
              />
            }
          >
            <ViewLink view={{ name: 'preview', id }} className={coversRow}>
              {shortAddress(address)}
            </ViewLink>
          </Item>
        ))}
        {[...offered].map((address) => (
          <Item key={address} icon={AppWindow}>
            <button
              type="button"
              className={`${coversRow} text-accent`}
              onClick={() => acceptOffer({ folderId: folder.id, address })}
            >
              Preview {shortAddress(address)}
            </button>
          </Item>
        ))}
      </ul>
    </li>
  );
}

export function FoldersSection() {
  const { data, error, refetch } = useOperation('folder.list', {});
  const terminals = useOperation('terminal.list', {});
  const previews = useOperation('preview.list', {});
  const { add, dialog } = useFolderDialogs();
  return (
    <Section
      title="Folders"
      about="A shell, the files and the dev server, beside your agents."
      action={
        <Button icon={FolderPlus} onClick={add}>
          Add folder
        </Button>
      }
    >
      <PartNotLoaded what="The folders" query={{ error, refetch }} />
      {data && <PartNotLoaded what="The terminals" query={terminals} />}
      {data && <PartNotLoaded what="The previews" query={previews} />}
      {data && (
        <Rows empty={data.length === 0 && 'None yet. Add the folder of a project to open a terminal in it.'}>
          {data.map((folder) => (
            <FolderRow key={folder.id} folder={folder} />
          ))}
        </Rows>
      )}
      {dialog}
    </Section>
  );
}
