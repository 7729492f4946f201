import { useEffect, useState } from 'react';
import { type Approval, describeRequest, oneLine } from '../../contract/index.ts';
import { board, useBoard } from '../data/live.ts';
import { openView } from '../shell/navigation.ts';
import { focusWanted } from './focus.ts';
import { isTextField } from './keys.tsx';

/** Not a bare letter: a word typed outside a field must not spell a way to the inbox and then an answer. */
function reachInbox(event: KeyboardEvent): void {
  const target = event.target as Element;
  if (!event.altKey || event.ctrlKey || event.metaKey || event.code !== 'KeyI') return;
  if (!board.get()?.sessions.length || target.closest('[role=dialog]')) return;
  // On a Mac these keys also start an accented letter.
  if (event.key === 'Dead' && isTextField(target)) return;
  event.preventDefault();
  // From a chat's composer its own request comes first, so that answering it does not leave the chat.
  const own =
    target.matches('textarea') &&
    target.closest('[data-view^="/sessions/"]')?.querySelector<HTMLElement>('[data-approval]');
  if (own) {
    own.focus();
    return;
  }
  focusWanted.set(true);
  if (focusWanted.get()) openView({ name: 'board' });
}

/** What the inbox does in every view: it announces new requests, and Alt+I leads to it. */
export function InboxWatch() {
  useEffect(() => {
    addEventListener('keydown', reachInbox);
    return () => removeEventListener('keydown', reachInbox);
  }, []);
  const approvals = useBoard((all) => all.approvals);
  const [told, setTold] = useState<{ approvals: Approval[]; fresh: Approval[] }>({ approvals, fresh: [] });
  if (told.approvals !== approvals) {
    setTold({ approvals, fresh: approvals.filter(({ id }) => !told.approvals.some((old) => old.id === id)) });
  }
  const titleOf = (sessionId: string) => board.get()?.sessions.find(({ id }) => id === sessionId)?.title;
  return (
    <div aria-live="polite" className="sr-only">
      {told.fresh.map(({ id, sessionId, request }) => (
        <p key={id}>
          {titleOf(sessionId)} asks: {oneLine(describeRequest(request), 120)}
        </p>
      ))}
    </div>
  );
}
