import { useState } from 'react';
import type { CommitDraft, CommitResult, Input } from '../../contract/index.ts';
import { act, call, queryClient } from '../data/api.ts';
import { terminalText } from '../transcript/format.ts';
import { Field, FormDialog } from '../ui/form.tsx';
import { toast } from '../ui/toast.tsx';
import { counted } from './chip.tsx';
import { showDialog } from './dialog-host.tsx';
import { Conflicts, LeftOut, Listing } from './parts.tsx';

type Selection = Input<'changes.draftCommit'>;

/** Edited messages that no commit has taken yet: mending what a hook refused means leaving the dialog. */
const unsent = new Map<string, string>();

const describe = ({ commits }: Exclude<CommitResult, { status: 'conflict' }>) =>
  commits.map(({ sha, branch }) => `Committed ${sha.slice(0, 8)} to ${branch ?? 'a detached HEAD'}.`).join(' ');

function CommitDialog({ selection, draft, onClose }: { selection: Selection; draft: CommitDraft; onClose(): void }) {
  const key = JSON.stringify(selection);
  const [message, setMessage] = useState(unsent.get(key) ?? draft.message);
  const [refused, setRefused] = useState<CommitResult>();
  async function submit() {
    setRefused(undefined);
    const result = await call('changes.commit', { ...selection, message });
    void queryClient.invalidateQueries({ queryKey: ['changes.draftPublish'] });
    if (result.status === 'done') {
      unsent.delete(key);
      return toast(describe(result));
    }
    setRefused(result);
    throw new Error(
      result.status === 'conflict'
        ? 'Nothing was committed: these changes build on others that are not committed. Commit those first.'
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
