import { History } from 'lucide-react';
import type { FileChange, Input, RevertResult } from '../../contract/index.ts';
import { act, call, useOperation } from '../data/api.ts';
import { formatAge, useNow } from '../sessions/age.ts';
import { Row, Rows } from '../settings/section.tsx';
import { Button } from '../ui/button.tsx';
import { cx } from '../ui/classes.ts';
import { counted } from '../ui/counted.ts';
import { Dialog } from '../ui/dialog.tsx';
import { FormDialog } from '../ui/form.tsx';
import { toast } from '../ui/toast.tsx';
import { showDialog } from './dialog-host.tsx';
import { Conflicts, LeftOut, Listing, PartNotLoaded } from './parts.tsx';

const NAMED_FILES = 3;

const named = (paths: string[]) =>
  paths.slice(0, NAMED_FILES).join(', ') +
  (paths.length > NAMED_FILES ? ` and ${paths.length - NAMED_FILES} more` : '');

export function showConflict(
  title: string,
  { conflicts }: Extract<RevertResult, { status: 'conflict' }>,
  advice = 'Revert the later change first, revert the other files one at a time, or edit these by hand.',
): void {
  showDialog((close) => (
    <Dialog wide title={title} onClose={close}>
      <div className="flex flex-col gap-3">
        <p>
          Nothing was written. Later edits clash with this in {counted(conflicts.length, 'file')}. {advice}
        </p>
        <Conflicts conflicts={conflicts} />
      </div>
    </Dialog>
  ));
}

async function undo(revertId: string): Promise<void> {
  const result = await act('changes.undo', { revertId });
  if (result?.status === 'conflict') showConflict('The revert cannot be undone', result);
  if (result?.status === 'done') toast(`Put back ${named(result.files)}.`);
}

export function confirmInferred(
  what: string,
  result: Extract<RevertResult, { status: 'unconfirmed' }>,
  goAhead: () => Promise<void>,
): void {
  const inferred = new Set(result.inferred);
  showDialog((close) => (
    <FormDialog danger title={`Revert ${what}?`} action="Revert" onSubmit={goAhead} onClose={close}>
      <p>Inferred files changed while a command ran, so an edit of your own could be among them.</p>
      <Listing label="Inferred" text={result.inferred.join('\n')} />
      <Listing label="Written by the agent" text={result.files.filter((path) => !inferred.has(path)).join('\n')} />
      <LeftOut skipped={result.skipped} />
    </FormDialog>
  ));
}

export function toastReverted(result: Extract<RevertResult, { status: 'done' }>, hunk = false): void {
  const skipped = result.skipped.map(({ path }) => path);
  const left = skipped.length > 0 ? ` Left alone as uncertain: ${named(skipped)}.` : '';
  toast(`Reverted ${hunk ? 'a hunk of ' : ''}${named(result.files)}.${left}`, { undo: () => undo(result.revertId) });
}

function settle(input: Input<'changes.revert'>, result: RevertResult): void {
  if (result.status === 'conflict') showConflict('This cannot be reverted', result);
  else if (result.status === 'done') toastReverted(result, !!input.hunk);
  else {
    confirmInferred(input.hunk ? 'this hunk' : counted(result.files.length, 'file'), result, async () =>
      settle(input, await call('changes.revert', { ...input, confirmed: true })),
    );
  }
}

export async function revert(input: Input<'changes.revert'>): Promise<void> {
  const result = await act('changes.revert', input);
  if (result) settle(input, result);
}

/** Cancel has the focus, so that no run of letters, spaces and line breaks can say yes. */
export function askToRevert(file: FileChange, hunk: boolean, goAhead: (confirmed: boolean) => void): void {
  const inferred = file.attribution === 'inferred';
  showDialog((close) => (
    <FormDialog
      danger
      title={`Revert this ${hunk ? 'hunk' : 'file'}?`}
      action="Revert"
      onSubmit={async () => goAhead(inferred)}
      onClose={close}
    >
      <p className="wrap-anywhere">
        {hunk ? 'This hunk of ' : 'The change to '}
        <strong className="font-medium">{file.path}</strong> is taken back. You can undo that under Reverts.
      </p>
      {inferred && <p>The file changed while a command ran, so the edit could be your own.</p>}
    </FormDialog>
  ));
}

function Reverts({ folder, onClose }: { folder?: string; onClose(): void }) {
  const { data, error, refetch } = useOperation('changes.reverts', { folder });
  const folders = useOperation('folder.list', {}).data;
  const now = useNow();
  return (
    <Dialog title="Latest reverts" onClose={onClose}>
      <PartNotLoaded what="The reverts" query={{ error, refetch }} />
      {data && (
        <Rows empty={data.length === 0 && 'Nothing has been reverted. A revert is listed here, to be undone.'}>
          {data.map(({ id, folderId, files, undone, createdAt }) => (
            <Row
              key={id}
              title={named(files) || 'No file had to change'}
              detail={`${folders?.find((other) => other.id === folderId)?.name ?? ''} · ${formatAge(createdAt, now)}`}
            >
              <Button disabled={undone} onClick={() => undo(id)}>
                {undone ? 'Undone' : 'Undo'}
              </Button>
            </Row>
          ))}
        </Rows>
      )}
    </Dialog>
  );
}

export const showReverts = (folder?: string) => showDialog((close) => <Reverts folder={folder} onClose={close} />);

/** `brief`: a narrow panel has room for its icon alone. */
export const RevertsButton = ({ folder, brief }: { folder?: string; brief?: boolean }) => (
  <Button variant="quiet" icon={History} title="Latest reverts, to undo" onClick={() => showReverts(folder)}>
    <span className={cx(brief && '@max-xl:sr-only')}>Reverts</span>
  </Button>
);
