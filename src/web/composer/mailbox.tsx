import { Clock, Paperclip, Pause, Pencil, Play, X, Zap } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { type Message, messageOf, oneLine, type Session } from '../../contract/index.ts';
import { useAbilities } from '../data/abilities.ts';
import { act, call } from '../data/api.ts';
import { SenderLine } from '../team/message.tsx';
import { LongText } from '../transcript/long-text.tsx';
import { useTranscript } from '../transcript/store.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { cx, fieldClass } from '../ui/classes.ts';
import { FormDialog } from '../ui/form.tsx';
import { toast } from '../ui/toast.tsx';
import { draftOf } from './draft.ts';
import { isComposing, submits } from './keys.ts';

function Editor({ message, onClose }: { message: Message; onClose(): void }) {
  const [text, setText] = useState(message.text);
  const [error, setError] = useState<string>();
  const field = useRef<HTMLTextAreaElement>(null);
  const unsaved = useRef(false);
  const { id, sessionId } = message;
  const transcript = useTranscript(sessionId);
  useEffect(() => {
    const element = field.current as HTMLTextAreaElement;
    element.focus();
    element.setSelectionRange(element.value.length, element.value.length);
    // The message can leave for the agent in the middle of an edit.
    return () => {
      if (!unsaved.current || transcript.get().mailbox.some((other) => other.id === id)) return;
      draftOf(sessionId).takeBack({ text: element.value, attachments: [] });
      toast('That message left before your edit was saved. Your text is in the message box.');
    };
  }, [id, sessionId, transcript]);
  const close = () => {
    unsaved.current = false;
    onClose();
  };
  const save = () => call('message.edit', { id, text }).then(close, (cause) => setError(messageOf(cause)));
  return (
    <li className="flex flex-wrap items-center justify-end gap-1.5 p-1.5">
      <textarea
        ref={field}
        aria-label="Waiting message"
        value={text}
        className={cx(fieldClass, 'field-sizing-content max-h-24 w-full resize-none')}
        onChange={(event) => {
          unsaved.current = true;
          setText(event.target.value);
        }}
        onKeyDown={(event) => {
          if (submits(event)) void save();
          else if (event.key === 'Escape' && !isComposing(event)) close();
          else return;
          event.preventDefault();
        }}
      />
      <p role="alert" className="flex-1 text-danger">
        {error}
      </p>
      <Button onClick={close}>Cancel</Button>
      <Button variant="primary" onClick={save}>
        Save
      </Button>
    </li>
  );
}

async function withdraw({ id, sessionId, text, attachments }: Message) {
  if ((await act('message.withdraw', { id })) === undefined) return;
  const attachmentIds = attachments.map((attachment) => attachment.id);
  toast('Message withdrawn', { undo: () => act('session.send', { id: sessionId, text, attachmentIds }) });
}

function Waiting({ message, canSteer, refocus }: { message: Message; canSteer: boolean; refocus(): void }) {
  const [editing, setEditing] = useState(false);
  const { id, from, text, attachments } = message;
  const [asking, setAsking] = useState(false);
  const stopEditing = () => {
    setEditing(false);
    refocus();
  };
  if (editing) return <Editor message={message} onClose={stopEditing} />;
  return (
    <li className="flex items-center py-0.5 pr-1 pl-3">
      <Clock size={13} aria-hidden className="mr-2 text-muted" />
      {from.type !== 'user' && (
        <span className="mr-2 flex max-w-1/2 shrink-0">
          <SenderLine from={from} />
        </span>
      )}
      <span className="mr-auto truncate">{oneLine(text, 300) || attachments[0]?.name}</span>
      {attachments.length > 0 && (
        <span className="mx-2 flex items-center gap-0.5 text-muted text-xs">
          <Paperclip size={12} role="img" aria-label="Attachments" />
          {attachments.length}
        </span>
      )}
      {canSteer && (
        <IconButton icon={Zap} label="Send this now" onClick={() => act('message.steer', { id }).then(refocus)} />
      )}
      {from.type === 'user' && <IconButton icon={Pencil} label="Edit" onClick={() => setEditing(true)} />}
      <IconButton
        icon={X}
        label="Withdraw"
        onClick={() => (from.type === 'user' ? withdraw(message).then(refocus) : setAsking(true))}
      />
      {asking && (
        <FormDialog
          title="Withdraw this message?"
          action="Withdraw"
          danger
          onSubmit={() => call('message.withdraw', { id }).then(refocus)}
          onClose={() => setAsking(false)}
        >
          <p className="text-muted">
            You did not write it, so it cannot be put back. An agent that waits on it is told.
          </p>
          <LongText text={text} />
        </FormDialog>
      )}
    </li>
  );
}

/** `refocus` takes the focus when the control that had it goes away. */
export function Mailbox({ session, messages, refocus }: { session: Session; messages: Message[]; refocus(): void }) {
  const { steers } = useAbilities(session.providerId);
  if (messages.length === 0) return null;
  return (
    <div className="mb-1.5 rounded-lg border bg-sunken">
      {session.mailboxPaused && (
        <div className="flex items-center gap-2 border-b py-1 pr-1 pl-3">
          <Pause size={13} aria-hidden className="text-warn" />
          <p className="mr-auto text-muted">Paused. Waiting messages go out when you continue or send another.</p>
          <Button icon={Play} onClick={() => act('session.continue', { id: session.id }).then(refocus)}>
            Continue
          </Button>
        </div>
      )}
      <ul aria-label="Waiting messages" className="max-h-40 divide-y overflow-y-auto">
        {messages.map((message) => (
          <Waiting key={message.id} message={message} canSteer={steers && !!session.turn} refocus={refocus} />
        ))}
      </ul>
    </div>
  );
}
