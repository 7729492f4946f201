import { ArrowUp, Paperclip, Zap } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Session, Transcript } from '../../contract/index.ts';
import { useAbilities } from '../data/abilities.ts';
import { useSession } from '../data/live.ts';
import { useStore } from '../data/store.ts';
import { Attachments } from '../transcript/attachment.tsx';
import { useTranscript } from '../transcript/store.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { cx } from '../ui/classes.ts';
import { useCompletion } from './completion.tsx';
import { ATTACHMENT_LIMITS, draftOf, isEmpty } from './draft.ts';
import { useFileDrop } from './drop.ts';
import { isComposing, submits } from './keys.ts';
import { Mailbox } from './mailbox.tsx';
import { triggerAt } from './trigger.ts';

interface Props {
  small?: boolean;
  /** Controls for the row under the text. */
  children?: ReactNode;
}

/** What the user has written to the session, latest first. */
function historyOf({ items, mailbox }: Transcript): string[] {
  const messages = [...items.filter((item) => item.type === 'message'), ...mailbox];
  return [...new Set(messages.flatMap(({ from, text }) => (from.type === 'user' && text) || []).reverse())];
}

function SessionComposer({ session, small, children }: Props & { session: Session }) {
  const draft = draftOf(session.id);
  const content = useStore(draft);
  const { text, attachments, uploading, error } = content;
  const transcript = useTranscript(session.id);
  const mailbox = useStore(transcript, (state) => state.mailbox);
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  /** Set while the user is typing: a restored or recalled text opens no list. */
  const [caret, setCaret] = useState<number>();
  const trigger = caret === undefined ? undefined : triggerAt(text, caret);
  const focus = () => field.current?.focus();

  function replaceText(head: string, tail = '') {
    flushSync(() => {
      draft.setText(head + tail);
      setCaret(undefined);
    });
    field.current?.setSelectionRange(head.length, head.length);
  }

  const completion = useCompletion({
    session,
    trigger,
    listClass: small ? 'mt-1' : 'absolute inset-x-0 bottom-full z-20 mb-1.5',
    onPick: (picked) =>
      replaceText(`${text.slice(0, trigger?.start)}${picked} `, text.slice(caret).replace(/^\S* ?/, '')),
  });

  /** Up and Down walk through earlier messages, from an empty field or from the edge of a recalled one. */
  function recall({ key, shiftKey, currentTarget }: KeyboardEvent<HTMLTextAreaElement>): boolean {
    if (shiftKey || (key !== 'ArrowUp' && key !== 'ArrowDown')) return false;
    const up = key === 'ArrowUp';
    const passed = up ? text.slice(0, currentTarget.selectionStart) : text.slice(currentTarget.selectionEnd);
    const history = ['', ...historyOf(transcript.get())];
    const place = history.indexOf(text);
    const next = history[place + (up ? 1 : -1)];
    if (place < 0 || next === undefined || passed.includes('\n')) return false;
    replaceText(next);
    return true;
  }

  function send(steer: boolean) {
    draft.send(steer);
    focus();
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (isComposing(event)) return;
    if (completion.handleKey(event) || recall(event)) event.preventDefault();
    else if (submits(event)) {
      event.preventDefault();
      send(event.ctrlKey || event.metaKey);
    }
  }

  const { steers } = useAbilities(session.providerId);
  const unready = isEmpty(content) || uploading.length > 0;
  return (
    <div {...useFileDrop(session.id)}>
      <Mailbox session={session} messages={mailbox} refocus={focus} />
      <div className="relative">
        <div
          className={cx(
            'flex flex-wrap items-end border border-line-strong bg-surface in-data-dropping:border-accent in-data-dropping:bg-accent-soft has-[textarea:focus]:border-accent',
            small ? 'rounded-lg' : 'rounded-xl',
          )}
        >
          {attachments.length + uploading.length > 0 && (
            <div className="flex max-h-28 w-full flex-wrap items-center gap-2 overflow-y-auto px-2 pt-2">
              <Attachments list={attachments} onRemove={draft.detach} />
              <p role="status" className="truncate text-muted text-xs">
                {uploading.length > 0 && `Attaching ${uploading.map((file) => file.name).join(', ')}…`}
              </p>
            </div>
          )}
          <textarea
            ref={field}
            rows={1}
            data-entry={!small || undefined}
            aria-label={`Message ${session.title}`}
            placeholder={session.turn ? 'Queue a message…' : small ? 'Reply…' : 'Message, @ files, # chats, / commands'}
            value={text}
            {...completion.fieldProps}
            className={cx(
              'field-sizing-content min-w-0 resize-none normal-nums px-3 outline-none max-sm:text-[16px]',
              small ? 'max-h-32 flex-1 self-center py-1.5' : 'max-h-[30dvh] min-h-11 w-full pt-2.5 pb-1 text-base',
            )}
            onChange={({ target }) => {
              draft.setText(target.value);
              setCaret(target.selectionStart);
            }}
            onSelect={({ currentTarget }) => setCaret((old) => old && currentTarget.selectionStart)}
            onBlur={() => setCaret(undefined)}
            onKeyDown={onKeyDown}
            onPaste={(event) => {
              // Office programs put a picture of the copied text beside the text.
              const { files, types } = event.clipboardData;
              if (files.length === 0 || (types.includes('text/plain') && types.includes('text/html'))) return;
              event.preventDefault();
              draft.attach(files);
            }}
          />
          <div className={cx('flex items-center gap-0.5', small ? 'p-0.5' : 'w-full p-1.5')}>
            <input
              ref={picker}
              type="file"
              multiple
              hidden
              onChange={({ target }) => {
                draft.attach([...(target.files ?? [])]);
                target.value = '';
                focus();
              }}
            />
            <IconButton
              icon={Paperclip}
              label={`Attach ${ATTACHMENT_LIMITS}`}
              onClick={() => picker.current?.click()}
            />
            <div className="flex min-w-0 flex-1 items-center gap-0.5">{children}</div>
            {session.turn && steers && !unready && (
              <Button
                icon={Zap}
                variant="quiet"
                title="Hand it to the running turn (Ctrl or Cmd + Enter)"
                onClick={() => send(true)}
              >
                <span className="@max-xl:sr-only">Send now</span>
              </Button>
            )}
            <IconButton
              icon={ArrowUp}
              variant="primary"
              label="Send"
              title={session.turn ? 'Send after this turn (Enter)' : 'Send (Enter)'}
              disabled={unready}
              onClick={() => send(false)}
            />
          </div>
        </div>
        {completion.list}
      </div>
      {error && (
        <p role="alert" className="wrap-anywhere px-1 pt-1 text-danger">
          {error}
        </p>
      )}
    </div>
  );
}

export default function Composer({ sessionId, ...props }: Props & { sessionId: string }) {
  const session = useSession(sessionId);
  return session && <SessionComposer key={sessionId} session={session} {...props} />;
}
