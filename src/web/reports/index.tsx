import { FileText, Folder, Search } from 'lucide-react';
import { useState } from 'react';
import type { ReportSummary } from '../../contract/index.ts';
import { enterList } from '../changes/keys.tsx';
import { barClass, NotLoaded } from '../changes/parts.tsx';
import { useRows } from '../changes/rows.ts';
import { rowClass } from '../changes/set-list.tsx';
import { useFolder, useOperation } from '../data/api.ts';
import { formatAge, useNow } from '../sessions/age.ts';
import { ViewLink } from '../shell/view-link.tsx';
import { fieldClass } from '../ui/classes.ts';
import { Empty } from '../ui/empty.tsx';
import { useHeldOrder, usePointerOver } from '../ui/hold.ts';

const ROW_PX = 37;

function FolderHeading({ report }: { report: ReportSummary }) {
  return (
    <h3 className="flex h-8 items-center gap-1.5 border-b bg-sunken px-3 font-medium text-xs">
      <Folder size={13} aria-hidden className="text-muted" />
      <span className="truncate">{useFolder(report.folderId)?.name ?? report.folderName}</span>
    </h3>
  );
}

/** Each folder's reports stay together, and the folder with the newest comes first. */
function ReportList({ reports }: { reports: ReportSummary[] }) {
  const { scroller, shown, canvas, place, entry, onKeyDown } = useRows(reports.length, ROW_PX);
  const now = useNow();
  const byId = new Map(reports.map((report) => [report.id, report]));
  const held = useHeldOrder([...byId.keys()], usePointerOver(scroller)).map((id) => byId.get(id) as ReportSummary);
  const folders = [...new Set(held.map(({ folderId }) => folderId))];
  const rows = held.sort((a, b) => folders.indexOf(a.folderId) - folders.indexOf(b.folderId));
  return (
    <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto">
      <ul data-roving aria-label="Reports" style={canvas} onKeyDown={onKeyDown}>
        {shown.map((item) => {
          const report = rows[item.index] as ReportSummary;
          return (
            <li key={report.id} {...place(item)} aria-posinset={item.index + 1} aria-setsize={rows.length}>
              {rows[item.index - 1]?.folderId !== report.folderId && <FolderHeading report={report} />}
              <ViewLink
                view={{ name: 'report', id: report.id }}
                data-stop
                data-entry={item.index === entry || undefined}
                tabIndex={item.index === entry ? 0 : -1}
                className={rowClass}
              >
                <span className="min-w-0 flex-1 truncate font-medium">{report.title}</span>
                <span className="@max-lg:hidden max-w-[40%] truncate text-muted text-xs">{report.author}</span>
                <span className="@lg:w-14 shrink-0 text-right text-muted text-xs">
                  {formatAge(report.createdAt, now)}
                </span>
              </ViewLink>
            </li>
          );
        })}
      </ul>
    </div>
  );
}

export default function ReportsView() {
  const { data, error, refetch } = useOperation('report.list', {});
  const [filter, setFilter] = useState('');
  const words = filter.toLowerCase().split(/\s+/);
  const found = data?.filter(({ title, author, folderName }) =>
    words.every((word) => `${title} ${author} ${folderName}`.toLowerCase().includes(word)),
  );
  return (
    <div data-keys className="flex h-full flex-col">
      <div className={barClass}>
        <h2 className="mr-auto font-semibold">Reports</h2>
        <input
          type="search"
          aria-label="Filter reports"
          placeholder="Filter reports"
          value={filter}
          onKeyDown={enterList}
          onChange={({ target }) => setFilter(target.value)}
          className={`${fieldClass} w-56`}
        />
      </div>
      {error && !data && <NotLoaded what="The reports" error={error} retry={refetch} />}
      {data?.length === 0 ? (
        <Empty icon={FileText} title="No reports yet">
          Ask any agent to write you a report, or give a card the research workflow.
        </Empty>
      ) : found?.length === 0 ? (
        <Empty icon={Search} title="No report matches">
          The filter looks at title, author and folder.
        </Empty>
      ) : (
        found && <ReportList key={filter} reports={found} />
      )}
    </div>
  );
}
