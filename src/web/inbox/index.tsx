import { ChevronDown, ChevronUp, Inbox as InboxIcon } from 'lucide-react';
import { memo, type RefObject, useEffect, useMemo, useRef, useState } from 'react';
import { useOperation } from '../data/api.ts';
import { board, useBoard, useSession } from '../data/live.ts';
import { WorkerHeading } from '../projects/elsewhere.tsx';
import { openView } from '../shell/navigation.ts';
import { IconButton } from '../ui/button.tsx';
import { cx } from '../ui/classes.ts';
import { useHeldOrder, usePointerOver } from '../ui/hold.ts';
import { ApprovalCard } from './approval-card.tsx';
import { useInboxFocus } from './focus.ts';
import { groupByAgent } from './group.ts';
import { KeyHint } from './keys.tsx';

/** The inbox grows upwards, so under the pointer it keeps its height until all that it showed has been replaced. */
function useHeldHeight(inbox: RefObject<HTMLElement | null>, held: boolean): void {
  useEffect(() => {
    const element = inbox.current;
    if (!held || !element) return undefined;
    let latest = board.get()?.approvals ?? [];
    let sizedFor = latest;
    // The store tells its listeners before React draws the change.
    const stop = board.subscribe(() => {
      const approvals = board.get()?.approvals ?? [];
      if (approvals === latest) return;
      latest = approvals;
      const keep = approvals.length === 0 || sizedFor.some((approval) => approvals.includes(approval));
      element.style.height = keep ? `${element.getBoundingClientRect().height}px` : '';
      if (!keep) sizedFor = approvals;
    });
    return () => {
      stop();
      element.style.height = '';
    };
  }, [inbox, held]);
}

function Agent({ id }: { id: string }) {
  const live = useSession(id);
  const archived = useOperation('session.get', { id }, { enabled: !live }).data;
  const session = live ?? archived;
  if (session?.kind === 'worker') return <WorkerHeading worker={session} />;
  return (
    <h3 className="flex h-7 min-w-0 items-center gap-1.5">
      <button
        type="button"
        title={`Open ${session?.title}`}
        onClick={() => openView({ name: 'chat', id })}
        className="truncate rounded py-0.5 font-medium hover:underline"
      >
        {session?.title}
      </button>
      {session?.onBoard === false && <span className="text-muted text-xs">stowed</span>}
    </h3>
  );
}

export const Inbox = memo(function Inbox() {
  const inbox = useRef<HTMLElement>(null);
  const approvals = useBoard((all) => all.approvals);
  const pointerOver = usePointerOver(inbox);
  const grouped = useMemo(() => groupByAgent(approvals).map(({ id }) => id), [approvals]);
  const ids = useHeldOrder(grouped, pointerOver);
  const shown = ids.flatMap((id) => approvals.find((approval) => approval.id === id) ?? []);
  const { onAnswer, handlers } = useInboxFocus(inbox, ids);
  useHeldHeight(inbox, pointerOver);
  const any = shown.length > 0;
  const [folded, setFolded] = useState(false);
  if (folded && !any) setFolded(false);

  return (
    <section
      ref={inbox}
      aria-label="Inbox"
      aria-keyshortcuts="Alt+I"
      tabIndex={-1}
      {...handlers}
      // A finger gives no warning that it is near, so on a touch screen the height is fixed.
      className={cx(
        'group/inbox flex max-h-[min(33.3dvh,50%)] shrink-0 flex-col border-line-strong border-t',
        any && !folded && 'pointer-coarse:h-dvh max-sm:pointer-coarse:max-h-[min(42dvh,50%)]',
      )}
    >
      <div className={cx('flex h-8 shrink-0 items-center gap-2 px-4', any ? 'bg-warn-soft' : 'text-muted')}>
        <InboxIcon size={14} aria-hidden className={cx(any && 'text-warn')} />
        <h2 className="font-medium">Inbox</h2>
        <span className={cx(any && 'font-medium text-warn')}>
          {any ? `${shown.length} waiting` : 'Nothing waits for you'}
        </span>
        {any && (
          <div className="ml-auto @xl:flex hidden gap-3 text-muted text-xs pointer-coarse:hidden">
            <span className="flex group-focus-within/inbox:hidden">
              <KeyHint keys="Alt I">answer by keyboard</KeyHint>
            </span>
            {/* The letters answer a request that has the focus, and do nothing while the inbox itself has it. */}
            <span className="hidden group-focus/inbox:flex">
              <KeyHint keys="↓">go to the first request</KeyHint>
            </span>
            <span className="hidden gap-3 group-has-focus/inbox:flex">
              <KeyHint keys="↑↓">move</KeyHint>
              <KeyHint keys="A">allow</KeyHint>
              <KeyHint keys="S">always</KeyHint>
              <KeyHint keys="D">deny</KeyHint>
              <KeyHint keys="E">details</KeyHint>
            </span>
          </div>
        )}
        {any && (
          <IconButton
            icon={folded ? ChevronUp : ChevronDown}
            label={folded ? 'Show the requests' : 'Fold the inbox'}
            className="-mr-2 ml-auto sm:hidden"
            onClick={() => setFolded(!folded)}
          />
        )}
      </div>
      <div
        className={cx(
          'min-h-0 overflow-y-auto overscroll-contain [scrollbar-gutter:stable]',
          folded && 'max-sm:hidden',
        )}
      >
        {shown.map((approval, index) => {
          const leads = shown[index - 1]?.sessionId !== approval.sessionId;
          return (
            <div
              key={approval.id}
              className={cx(
                'grid @4xl:grid-cols-[9rem_minmax(0,1fr)] @6xl:grid-cols-[12rem_minmax(0,1fr)] grid-cols-1 gap-x-3 px-4 pb-2',
                leads && '@4xl:pt-2 pt-1 not-first:border-t',
              )}
            >
              <div>{leads && <Agent id={approval.sessionId} />}</div>
              <ApprovalCard approval={approval} place={index} onAnswer={onAnswer} />
            </div>
          );
        })}
      </div>
    </section>
  );
});
