import type { ChangeSet, FileChange } from '../../contract/index.ts';
import { call } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/form.tsx';
import { showDialog } from './dialog-host.tsx';
import { Notice } from './parts.tsx';
import { showReverts } from './revert.tsx';
import { Downloads } from './versions.tsx';

const KINDS: Record<string, string> = {
  100644: 'a plain file',
  100755: 'an executable file',
  120000: 'a symbolic link',
};
const kindOf = (mode: string) => KINDS[mode] ?? `mode ${mode}`;

/** What the lines of a diff do not show. */
function factsOf({ op, renamed, modes: { before, after }, binary, added, removed, attribution, commit }: FileChange) {
  const mode = after ?? before;
  return [
    renamed && `Renamed from ${renamed}.`,
    !renamed &&
      op !== 'update' &&
      mode &&
      `${op === 'add' ? 'Added' : 'Deleted'}${mode === '100644' ? '' : ` ${kindOf(mode)}`}.`,
    before && after && before !== after && `Changed from ${kindOf(before)} to ${kindOf(after)}.`,
    mode === '120000' && 'The text of a symbolic link is the path that it points to.',
    binary && 'A binary file.',
    !binary && added + removed === 0 && (op === 'update' || renamed ? 'No line changed.' : 'It is empty.'),
    attribution === 'inferred' && 'Inferred: it changed while a command ran, so an edit of your own could be in it.',
    commit && `Committed in ${commit.slice(0, 7)}.`,
  ].filter(Boolean);
}

function Uncertain({ set: { author }, file }: { set: ChangeSet; file: FileChange }) {
  const changeSets = useBoard((board) => board.changeSets);
  const rivals = file.rivals.map((id) => changeSets.find(({ sessionId }) => sessionId === id)?.author ?? id).join(', ');
  const settle = (own: boolean) =>
    showDialog((close) => (
      <FormDialog
        title={`${own ? 'Claim' : 'Disown'} this change for ${author}?`}
        action={own ? 'Claim' : 'Disown'}
        onSubmit={() => call('changes.claim', { fileIds: [file.id], own })}
        onClose={close}
      >
        <p className="wrap-anywhere">
          {file.path} {own ? `becomes the work of ${author} alone` : `leaves the ChangeSet of ${author}`}. The file
          itself stays as it is. This cannot be undone.
        </p>
      </FormDialog>
    ));
  return (
    <Notice
      tone="warn"
      actions={
        <>
          <Button onClick={() => settle(true)}>Claim…</Button>
          <Button onClick={() => settle(false)}>Disown…</Button>
        </>
      }
    >
      Uncertain: it changed while commands of {author} and {rivals || 'another session'} both ran. It is neither
      reverted nor committed until it is claimed.
    </Notice>
  );
}

export function FileNotes({ set, file }: { set: ChangeSet; file: FileChange }) {
  const facts = factsOf(file);
  return (
    <>
      {file.attribution === 'uncertain' && <Uncertain set={set} file={file} />}
      {file.collided && (
        <Notice tone="danger" actions={<Downloads file={file} />}>
          Collided: a command wrote this file while another turn held it, so one may have overwritten the other. Each
          turn keeps the file as it found it and as it left it.
        </Notice>
      )}
      {file.reverted && (
        <Notice actions={<Button onClick={() => showReverts(set.folderId)}>Undo a revert…</Button>}>
          Reverted: this change is no longer in the folder.
        </Notice>
      )}
      {facts.length > 0 && (
        <Notice actions={file.binary && !file.collided && <Downloads file={file} />}>{facts.join(' ')}</Notice>
      )}
    </>
  );
}
