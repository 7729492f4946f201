import { type ReactNode, useRef } from 'react';
import { flushSync } from 'react-dom';
import { cx } from '../../ui/classes.ts';
import { setOpen, useChildren } from './children.ts';
import { ChildMark, Pane } from './pane.tsx';

/**
 * A session's chat (`children`) with a live pane for each subagent and task: a column beside it, or in a narrow panel a
 * row above it. The panes share a fixed part of the panel and scroll, so no number of them squeezes the chat.
 */
export function WithPanes({ sessionId, children }: { sessionId: string; children: ReactNode }) {
  const root = useRef<HTMLDivElement>(null);
  const all = useChildren(sessionId);
  const open = all.filter((child) => child.open);
  const find = (attribute: string, key: string) => root.current?.querySelector<HTMLElement>(`[${attribute}="${key}"]`);

  function toggle(key: string, shown: boolean) {
    flushSync(() => setOpen(key, shown));
    find('data-pane', key)?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    find('data-chip', key)?.focus();
  }

  return (
    <div ref={root} className="flex min-h-0 flex-1 flex-col">
      {all.length > 0 && (
        <ul aria-label="Subagents and tasks" className="flex shrink-0 gap-1 overflow-x-auto border-b px-3 py-1">
          {all.map((child) => (
            <li key={child.key} className="flex">
              <button
                type="button"
                data-chip={child.key}
                aria-pressed={child.open}
                title={`${child.open ? 'Close' : 'Open'} the pane of ${child.title}`}
                className="flex h-6 items-center gap-1.5 rounded-md border border-transparent px-1.5 text-muted text-xs hover:bg-hover aria-pressed:border-line-strong aria-pressed:text-ink max-sm:h-8"
                onClick={() => toggle(child.key, !child.open)}
              >
                <ChildMark child={child} />
                <span className={cx('max-w-40 truncate', child.type === 'task' && 'font-mono')}>{child.title}</span>
              </button>
            </li>
          ))}
        </ul>
      )}
      <div className="flex min-h-0 flex-1 @3xl:flex-row flex-col-reverse">
        <div className="@container flex min-h-0 min-w-0 flex-1 flex-col">{children}</div>
        {open.length > 0 && (
          <div className="flex @max-3xl:h-1/3 @3xl:w-2/5 shrink-0 @max-3xl:snap-x @3xl:flex-col overflow-auto @max-3xl:border-b @3xl:border-l">
            {open.map((child) => (
              <section
                key={child.key}
                data-pane={child.key}
                aria-label={child.title}
                className="flex @3xl:min-h-36 @max-3xl:min-w-80 flex-1 snap-start flex-col overflow-hidden @max-3xl:not-last:border-r @3xl:not-last:border-b"
              >
                <Pane child={child} onClose={() => toggle(child.key, false)} />
              </section>
            ))}
          </div>
        )}
      </div>
    </div>
  );
}
