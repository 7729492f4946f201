import { GitPullRequestArrow } from 'lucide-react';
import { useState } from 'react';
import type { PublishDraft } from '../../contract/index.ts';
import { call, queryClient, useOperation } from '../data/api.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, FormDialog } from '../ui/form.tsx';
import { toast } from '../ui/toast.tsx';
import { showDialog } from './dialog-host.tsx';
import { Listing } from './parts.tsx';

function PublishDialog({ folder, draft, onClose }: { folder: string; draft: PublishDraft; onClose(): void }) {
  const [fields, setFields] = useState({ branch: draft.branch, title: draft.commits[0]?.subject ?? '', body: '' });
  const bind = (name: keyof typeof fields) => ({
    value: fields[name],
    onChange: ({ target }: { target: { value: string } }) => setFields({ ...fields, [name]: target.value }),
  });
  const [busy, setBusy] = useState(false);
  async function submit() {
    setBusy(true);
    const { url } = await call('changes.publish', { folder, ...fields }).finally(() => setBusy(false));
    void queryClient.invalidateQueries({ queryKey: ['changes.draftPublish'] });
    showDialog((close) => (
      <Dialog title="The pull request is open" onClose={close}>
        <a
          href={url}
          target="_blank"
          rel="noreferrer"
          className="wrap-anywhere rounded-sm text-accent underline outline-offset-2!"
        >
          {url}
        </a>
      </Dialog>
    ));
  }
  return (
    <FormDialog
      wide
      title="Push to a branch and open a pull request"
      action="Push and open"
      onSubmit={submit}
      notes={
        busy && (
          <p role="status" className="text-muted">
            Pushing…
          </p>
        )
      }
      onClose={onClose}
    >
      <Field label="New branch" hint="Your own branch stays where it is.">
        <input required spellCheck={false} autoCapitalize="off" {...bind('branch')} />
      </Field>
      <Field label="Title">
        <input required {...bind('title')} />
      </Field>
      <Field label="Description">
        <textarea rows={4} {...bind('body')} />
      </Field>
      <Listing
        label={`Commits that will be pushed to ${draft.remote}`}
        text={draft.commits.map(({ sha, subject, author }) => `${sha.slice(0, 7)} ${subject} (${author})`).join('\n')}
      />
    </FormDialog>
  );
}

/** There only while it can be done. */
export function PublishButton({ folder }: { folder: string }) {
  const { data, refetch } = useOperation('changes.draftPublish', { folder }, { staleTime: 0 });
  if (data?.obstacle !== null) return null;
  async function open() {
    const { data: draft, error } = await refetch();
    const obstacle = error?.message ?? draft?.obstacle;
    if (obstacle) toast(obstacle, { tone: 'danger' });
    else if (draft) showDialog((close) => <PublishDialog folder={folder} draft={draft} onClose={close} />);
  }
  return (
    <Button icon={GitPullRequestArrow} onClick={open}>
      Open a pull request…
    </Button>
  );
}
