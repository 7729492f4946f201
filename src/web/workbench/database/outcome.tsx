import { Check, Download, Table2 } from 'lucide-react';
import { Notice } from '../../changes/parts.tsx';
import { useStore } from '../../data/store.ts';
import { MODIFIER } from '../../shell/shortcuts.ts';
import { Button } from '../../ui/button.tsx';
import { cx } from '../../ui/classes.ts';
import { Empty } from '../../ui/empty.tsx';
import { Grid } from './grid.tsx';
import { isFull, type Result, type Session } from './session.ts';

const rowCount = (count: number) => `${count.toLocaleString()} ${count === 1 ? 'row' : 'rows'}`;

function summaryOf({ columns, rows, offset, next, truncated, affected, ms }: Result): string {
  const range = `Rows ${(offset + 1).toLocaleString()}–${(offset + rows.length).toLocaleString()}`;
  const held = offset > 0 ? range : `${next || truncated ? 'First ' : ''}${rowCount(rows.length)}`;
  const parts = [columns.length > 0 && held, affected && `${rowCount(affected)} changed`, `${ms.toLocaleString()} ms`];
  return parts.filter(Boolean).join(' · ');
}

/** What the last statement gave: rows, a count or a problem. */
export function Outcome({ session, onExport }: { session: Session; onExport(sql: string): void }) {
  const { result, problem, busy, exportedBytes } = useStore(session.state);
  const hasRows = !!result?.columns.length;
  const progress = { running: 'Running…', exporting: `Exporting… ${(exportedBytes / 1e6).toFixed(1)} MB`, paging: '' };
  return (
    <>
      {problem && (
        <div role="alert" className="max-h-[50%] shrink-0 overflow-y-auto">
          <Notice tone="danger">{problem}</Notice>
        </div>
      )}
      {hasRows ? (
        <Grid key={`${result.key} ${result.offset}`} result={result} onNearEnd={session.more} />
      ) : (
        <div className="flex min-h-0 flex-1 overflow-hidden">
          {result && (
            <Empty icon={Check} title="Done">
              {result.affected ? `${rowCount(result.affected)} changed.` : 'The statement gave no rows.'}
            </Empty>
          )}
          {!result && !problem && !busy && (
            <Empty icon={Table2} title="No result yet">
              Write a statement and run it, also with {MODIFIER}+Enter. With text selected, only that runs.
            </Empty>
          )}
        </div>
      )}
      <div className={cx('flex min-h-9 shrink-0 items-center gap-2 py-1 pr-1 pl-3', (result || busy) && 'border-t')}>
        <p role="status" className="mr-auto truncate text-muted text-xs">
          {(busy && progress[busy]) || (result && summaryOf(result))}
        </p>
        {result?.next && isFull(result) && <Button onClick={session.more}>Next rows</Button>}
        {result?.write && result.truncated && <span className="text-muted text-xs">Run it read-only for all rows</span>}
        {hasRows && !result.write && (
          <Button variant="quiet" icon={Download} disabled={!!busy} onClick={() => onExport(result.sql)}>
            Export CSV
          </Button>
        )}
      </div>
    </>
  );
}
