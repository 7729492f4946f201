import { useState } from 'react';
import type { CommitDraft, CommitResult, Input } from '../../contract/index.ts';
import { act, call, queryClient } from '../data/api.ts';
import { terminalText } from '../transcript/format.ts';
import { counted } from '../ui/counted.ts';
import { Field, FormDialog } from '../ui/form.tsx';
import { toast } from '../ui/toast.tsx';
import { showDialog } from './dialog-host.tsx';
import { Conflicts, LeftOut, Listing } from './parts.tsx';

type Selection = Input<'changes.draftCommit'>;

/** Edited messages that no commit has taken yet: mending what a hook refused means leaving the dialog. */
const unsent = new Map<string, string>();

const describe = ({ commits }: Exclude<CommitResult, { status: 'conflict' }>) =>
  commits.map(({ sha, branch }) => `Committed ${sha.slice(0, 7)} to ${branch ?? 'a detached HEAD'}.`).join(' ');

function CommitDialog({ selection, draft, onClose }: { selection: Selection; draft: CommitDraft; onClose(): void }) {
  const key = JSON.stringify(selection);
  const [message, setMessage] = useState(unsent.get(key) ?? draft.message);
  const [refused, setRefused] = useState<CommitResult>();
  const [busy, setBusy] = useState(false);
  async function submit() {
    setRefused(undefined);
    setBusy(true);
    const result = await call('changes.commit', { ...selection, message }).finally(() => setBusy(false));
    void queryClient.invalidateQueries({ queryKey: ['changes.draftPublish'] });
    if (result.status === 'done') {
      unsent.delete(key);
      return toast(describe(result));
    }
    setRefused(result);
    throw new Error(
      result.status === 'conflict'
        ? 'Nothing was committed: these changes do not apply to the last commit. If they build on uncommitted ones, commit those first.'
        : `Git or a hook refused the commit. ${describe(result) || 'Nothing was committed.'}`,
    );
  }
  return (
    <FormDialog
      wide
      title={`Commit to ${draft.branch ?? 'a detached HEAD'}`}
      action="Commit"
      aside="Your own staged and unstaged work stays as it is. Nothing is pushed."
      disabled={!message.trim() || draft.files.length === 0}
      onSubmit={submit}
      onClose={onClose}
      notes={
        <>
          {busy && (
            <p role="status" className="text-muted">
              Committing. Hooks and signing can take a while.
            </p>
          )}
          {refused?.status === 'failed' && <Listing label="Output" text={terminalText(refused.output)} />}
          {refused?.status === 'conflict' && <Conflicts conflicts={refused.conflicts} />}
        </>
      }
    >
      <Field label="Message">
        <textarea
          rows={5}
          value={message}
          onChange={({ target }) => {
            unsent.set(key, target.value);
            setMessage(target.value);
          }}
        />
      </Field>
      <Listing label={counted(draft.files.length, 'file')} text={draft.files.join('\n')} />
      <LeftOut skipped={draft.skipped} />
    </FormDialog>
  );
}

export async function commit(selection: Selection): Promise<void> {
  const draft = await act('changes.draftCommit', selection);
  if (draft) showDialog((close) => <CommitDialog selection={selection} draft={draft} onClose={close} />);
}
