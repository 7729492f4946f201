import { useRef, useState } from 'react';
import { oneLine } from '../../../contract/index.ts';
import { NotLoaded } from '../../changes/parts.tsx';
import { stepFocus } from '../../changes/rows.ts';
import { call, useOperation } from '../../data/api.ts';
import { formatAge, useNow } from '../../sessions/age.ts';
import { Button } from '../../ui/button.tsx';
import { FormDialog } from '../../ui/form.tsx';
import { usePointerOver } from '../../ui/hold.ts';

export function History({ connection, onPick }: { connection: string; onPick(sql: string): void }) {
  const { data, error, refetch } = useOperation('statement.list', { connection });
  const [clearing, setClearing] = useState(false);
  const now = useNow();
  const scroller = useRef<HTMLDivElement>(null);
  // An agent's statement must not push another under the pointer.
  const [held, setHeld] = useState(data);
  if ((!usePointerOver(scroller) || !held?.length) && held !== data) setHeld(data);
  return (
    <>
      <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto @2xl:border-t">
        {error && <NotLoaded what="The history" error={error} retry={refetch} />}
        {held?.length === 0 && <p className="p-3 text-muted">What you and your agents run here will be listed.</p>}
        <ul data-roving aria-label="History" onKeyDown={stepFocus}>
          {held?.map(({ id, sql, agent, write, error: failure, at }, index) => (
            <li key={id} className="border-b">
              <button
                type="button"
                data-stop
                tabIndex={index === 0 ? 0 : -1}
                title={failure ?? undefined}
                onClick={() => onPick(sql)}
                className="flex w-full flex-col gap-0.5 px-3 py-1.5 text-left text-xs hover:bg-hover"
              >
                <code className="wrap-anywhere line-clamp-2">{oneLine(sql, 200)}</code>
                <span className="flex w-full gap-1.5 text-muted">
                  <span className="truncate">{agent ?? 'You'}</span>
                  {write && <span className="text-warn">write</span>}
                  {failure && <span className="text-danger">failed</span>}
                  <span className="ml-auto shrink-0">{formatAge(at, now)}</span>
                </span>
              </button>
            </li>
          ))}
        </ul>
      </div>
      <div className="flex min-h-9 items-center border-t px-1">
        <Button variant="quiet" disabled={!data?.length} onClick={() => setClearing(true)}>
          Clear history
        </Button>
      </div>
      {clearing && (
        <FormDialog
          title="Clear the history?"
          action="Clear"
          danger
          onClose={() => setClearing(false)}
          onSubmit={() => call('statement.clear', { connection })}
        >
          <p>The list of what you and your agents ran here is deleted for good. The database is not touched.</p>
        </FormDialog>
      )}
    </>
  );
}
