import { TextQuote } from 'lucide-react';
import { type KeyboardEvent, memo, useState } from 'react';
import { messageOf } from '../../contract/index.ts';
import { submits } from '../composer/keys.ts';
import { call } from '../data/api.ts';
import { board, useBoard } from '../data/live.ts';
import { createPreference, useStore } from '../data/store.ts';
import { Button } from '../ui/button.tsx';
import { cx, fieldClass } from '../ui/classes.ts';
import { toast } from '../ui/toast.tsx';
import { type Choice, countAgents, Recipients, recipientsOf } from './recipients.tsx';

const draft = createPreference('broadcast.draft', '');
const chosen = createPreference<Choice>('broadcast.to', 'all');
const savedPreamble = createPreference('broadcast.preamble', { on: false, text: '' });

const areaClass = cx(fieldClass, 'field-sizing-content max-h-32 min-w-0 resize-none');

export const Broadcast = memo(function Broadcast() {
  const text = useStore(draft);
  const choice = useStore(chosen);
  const preamble = useStore(savedPreamble);
  const count = useBoard(({ sessions }) => recipientsOf(sessions, choice).length);
  const [sending, setSending] = useState(false);
  const [error, setError] = useState<string>();
  const canSend = count > 0 && text.trim() !== '' && !sending;

  async function send() {
    if (!canSend) return;
    setSending(true);
    setError(undefined);
    try {
      const sessionIds = recipientsOf(board.get()?.sessions ?? [], choice).map(({ id }) => id);
      const sent = await call('session.broadcast', { sessionIds, text, preamble: preamble.on ? preamble.text : '' });
      // What was typed while it was under way is the next message.
      if (draft.get().startsWith(text)) draft.set(draft.get().slice(text.length));
      toast(`Sent to ${countAgents(sent.length)}`);
    } catch (refusal) {
      setError(`Not sent. ${messageOf(refusal)}`);
    }
    setSending(false);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!submits(event)) return;
    event.preventDefault();
    void send();
  }

  // In a narrow panel it is one row until there is something to send.
  const idle = !text && !preamble.on && '@max-xl:hidden';
  const deserted = count === 0 && choice !== 'all' && choice.length > 0;
  const problem = deserted ? 'The agents that you chose have left the board. Choose who gets this.' : error;

  return (
    <section aria-label="Broadcast" className="flex shrink-0 flex-col gap-2 border-t px-4 py-2.5">
      {problem && (
        <p role="alert" className={deserted ? 'text-warn' : 'text-danger'}>
          {problem}
        </p>
      )}
      {preamble.on && (
        <textarea
          rows={1}
          aria-label="Shared preamble"
          placeholder="Preamble: goes before every message that you send from here"
          value={preamble.text}
          onChange={({ target }) => savedPreamble.set({ on: true, text: target.value })}
          className={areaClass}
        />
      )}
      <div className="flex flex-wrap items-end gap-1.5">
        <Recipients choice={choice} onChange={chosen.set} />
        <textarea
          rows={1}
          aria-label="Broadcast message"
          placeholder={count > 0 ? `Message ${countAgents(count)}…` : 'Message the team…'}
          value={text}
          onChange={({ target }) => draft.set(target.value)}
          onKeyDown={onKeyDown}
          className={cx(areaClass, idle ? 'flex-1' : '@max-xl:-order-1 @xl:flex-1 @max-xl:w-full')}
        />
        <Button
          variant="quiet"
          icon={TextQuote}
          aria-pressed={preamble.on}
          className={cx(idle)}
          onClick={() => savedPreamble.set({ ...preamble, on: !preamble.on })}
        >
          Preamble
        </Button>
        <Button variant="primary" disabled={!canSend} onClick={send} className={cx('ml-auto', idle)}>
          {count > 0 ? `Send to ${count}` : 'Send'}
        </Button>
      </div>
    </section>
  );
});
