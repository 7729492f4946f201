import { useState } from 'react';
import { oneLine } from '../../contract/index.ts';
import { confirmInferred, showConflict, toastReverted } from '../changes/revert.tsx';
import { draftOf } from '../composer/draft.ts';
import { call } from '../data/api.ts';
import { Check } from '../projects/fields.tsx';
import { counted } from '../ui/counted.ts';
import { FormDialog } from '../ui/form.tsx';
import type { MessageItem } from './index.tsx';

const SHOWN_CHARS = 240;
const ADVICE = 'The conversation is as it was. Take those edits back first, or rewind without reverting the files.';

async function rewind(id: string, message: MessageItem, revert: boolean, confirmed?: true): Promise<void> {
  const result = await call('session.rewind', { id, messageId: message.messageId, revert, confirmed });
  if (result.status === 'conflict') showConflict('This cannot be rewound with its changes', result, ADVICE);
  else if (result.status === 'unconfirmed')
    confirmInferred(`${counted(result.files.length, 'file')} and rewind`, result, () =>
      rewind(id, message, true, true),
    );
  else {
    if (message.from.type === 'user') draftOf(id).takeBack(result.message);
    if (result.revert) toastReverted(result.revert);
  }
}

export default function RewindDialog({
  sessionId,
  message,
  onClose,
}: {
  sessionId: string;
  message: MessageItem;
  onClose(): void;
}) {
  const [revert, setRevert] = useState(false);
  return (
    <FormDialog
      title="Rewind to before this message?"
      action="Rewind"
      onSubmit={() => rewind(sessionId, message, revert)}
      onClose={onClose}
    >
      <blockquote className="break-words rounded-lg bg-hover px-3 py-2">
        {oneLine(message.text, SHOWN_CHARS) || message.attachments[0]?.name}
      </blockquote>
      <p className="text-muted">
        The agent forgets it and all that followed, and you can edit it and send it again. The conversation as it is now
        is kept under Sessions, Archived.
      </p>
      <Check
        label="Also revert the files that it has changed since"
        hint="Your own edits and other agents' stay. The revert can be undone."
        checked={revert}
        onChange={setRevert}
      />
    </FormDialog>
  );
}
