import { ArchiveRestore, MessageSquare, Trash2 } from 'lucide-react';
import { type KeyboardEvent, useEffect, useRef } from 'react';
import { Refusal, type Session } from '../../contract/index.ts';
import { isAtRest } from '../board/status.ts';
import { NotLoaded } from '../changes/parts.tsx';
import { useFileDrop } from '../composer/drop.ts';
import Composer from '../composer/index.tsx';
import { isComposing } from '../composer/keys.ts';
import { act, useFolder, useOperation } from '../data/api.ts';
import { useBoard, useSession } from '../data/live.ts';
import { useStore } from '../data/store.ts';
import { ApprovalCard } from '../inbox/approval-card.tsx';
import { setArchived } from '../sessions/actions.tsx';
import { activeView } from '../shell/history.ts';
import { openView } from '../shell/navigation.ts';
import { WithPanes } from '../team/panes/index.tsx';
import { useTranscript } from '../transcript/store.ts';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/empty.tsx';
import { Activity } from './activity.tsx';
import { Header } from './header.tsx';
import { columnClass, ItemList } from './item-list.tsx';
import { useMarkSeen } from './seen.ts';
import { Switches } from './switches.tsx';
import { Todos } from './todos.tsx';

function Conversation({ session: { id, folderId, archived } }: { session: Session }) {
  const transcript = useTranscript(id);
  const loaded = useStore(transcript, (state) => state.loaded);
  const started = useStore(transcript, (state) => state.items.length > 0);
  const folder = useFolder(folderId);
  if (started) return <ItemList sessionId={id} transcript={transcript} root={folder?.path} />;
  return (
    <div className="flex min-h-0 flex-1 overflow-hidden">
      {loaded && (
        <Empty icon={MessageSquare} title="No messages yet">
          {archived
            ? 'Restore this session to write to it.'
            : `Tell the agent what to do in ${folder?.name ?? 'its folder'}.`}
        </Empty>
      )}
    </div>
  );
}

/** On a touch screen the keyboard would cover the conversation. */
function focusComposer(panel: HTMLElement | null): void {
  if (matchMedia('(pointer: fine)').matches)
    panel?.querySelector<HTMLElement>('textarea[aria-autocomplete]')?.focus({ preventScroll: true });
}

function Approvals({ sessionId, onAnswer }: { sessionId: string; onAnswer(): void }) {
  const own = useBoard((board) => board.approvals).filter((approval) => approval.sessionId === sessionId);
  if (own.length === 0) return null;
  return (
    <ul aria-label="Waiting for you" className="min-h-16 divide-y overflow-y-auto rounded-lg border border-warn/40">
      {own.map((approval, place) => (
        <li key={approval.id} className="px-3 py-2">
          <ApprovalCard approval={approval} place={place} onAnswer={onAnswer} />
        </li>
      ))}
    </ul>
  );
}

function Panel({ session }: { session: Session }) {
  const { id, archived } = session;
  const panel = useRef<HTMLDivElement>(null);
  const drop = useFileDrop(id);
  const isActive = useStore(activeView, (view) => view.name === 'chat' && view.id === id);
  useMarkSeen(session, panel);
  useEffect(() => {
    // Not while the user types or steps through the tabs.
    const { activeElement } = document;
    const busy =
      panel.current?.contains(activeElement) ||
      activeElement?.matches('input, textarea, [role=tab]:focus-visible, [aria-haspopup]');
    if (isActive && !busy) focusComposer(panel.current);
  }, [isActive]);

  /** The transcript lies between the composer and the header, and has too many controls to step through. */
  function reachPastTranscript(event: KeyboardEvent) {
    const target = event.target as Element;
    const find = (selector: string) => panel.current?.querySelector<HTMLElement>(selector);
    const way = target.matches('textarea[aria-autocomplete]') && { PageUp: -1, PageDown: 1 }[event.key];
    const log = find('[role=log]');
    if (way) log?.scrollBy({ top: way * log.clientHeight * 0.9 });
    else if (event.altKey && !event.ctrlKey && event.code === 'KeyM' && panel.current?.contains(target)) {
      find('[aria-keyshortcuts="Alt+M"]')?.focus();
      find('[aria-keyshortcuts="Alt+M"]')?.click();
    } else return;
    event.preventDefault();
  }

  function stopOnEscape(event: KeyboardEvent) {
    if (event.key !== 'Escape' || event.defaultPrevented || event.repeat || isComposing(event)) return;
    // In an approval Escape only cancels. So it does in menus and dialogs, whose keys React also brings here.
    const target = event.target as Element;
    const own =
      panel.current?.contains(target) &&
      !target.closest('[data-approval], [data-pane], [aria-haspopup][aria-expanded=true]');
    if (own && !isAtRest(session)) void act('session.stop', { id });
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a shortcut for the Stop button inside it
    <div
      ref={panel}
      tabIndex={-1}
      className="flex h-full flex-col bg-surface outline-none"
      onKeyDown={stopOnEscape}
      onKeyDownCapture={reachPastTranscript}
      {...(!archived && drop)}
    >
      <Header session={session} />
      <WithPanes sessionId={id}>
        <Conversation session={session} />
        <div className={`flex max-h-[70%] shrink-0 flex-col gap-1.5 pt-1 pb-3 ${columnClass}`}>
          {archived ? (
            <div className="flex items-center gap-2 rounded-xl border bg-sunken py-2 pr-2 pl-3">
              <p className="mr-auto text-muted">This session is archived, so it takes no messages.</p>
              <Button data-entry icon={ArchiveRestore} onClick={() => setArchived(session, false)}>
                Restore
              </Button>
            </div>
          ) : (
            <>
              <Todos todos={session.todos} />
              <Approvals sessionId={id} onAnswer={() => focusComposer(panel.current)} />
              {/* Below the requests, so that Allow never appears where Stop has just been. */}
              <Activity session={session} />
              <Composer sessionId={id}>
                <Switches session={session} />
              </Composer>
            </>
          )}
        </div>
      </WithPanes>
    </div>
  );
}

/** The board lists neither an archived session nor a deleted one; the hub tells them apart. */
function OffBoard({ id }: { id: string }) {
  const { data, error, refetch } = useOperation('session.get', { id }, { gcTime: 0 });
  if (!error) return data && <Panel session={data} />;
  return (
    <div className="flex h-full bg-surface">
      {error instanceof Refusal && error.code === 'not_found' ? (
        <Empty
          icon={Trash2}
          title="This session was deleted"
          action={<Button onClick={() => openView({ name: 'sessions' })}>Show sessions</Button>}
        >
          Its transcript is gone. The files that it changed are still in its folder.
        </Empty>
      ) : (
        <NotLoaded what="The session" error={error} retry={refetch} />
      )}
    </div>
  );
}

export default function ChatView({ id }: { id: string }) {
  const session = useSession(id);
  return session ? <Panel key={id} session={session} /> : <OffBoard id={id} />;
}
