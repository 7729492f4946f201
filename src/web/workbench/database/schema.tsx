import { ChevronRight, Eye, KeyRound, Play, RefreshCw, Table2 } from 'lucide-react';
import { useState } from 'react';
import { describeColumn, type Table } from '../../../contract/index.ts';
import { enterList } from '../../changes/keys.tsx';
import { NotLoaded } from '../../changes/parts.tsx';
import { useRows } from '../../changes/rows.ts';
import { useOperation } from '../../data/api.ts';
import { IconButton } from '../../ui/button.tsx';
import { cx, fieldClass } from '../../ui/classes.ts';

const ROW_PX = 28;
const keyOf = ({ schema, name }: Table) => `${schema}.${name}`;

function TableRow(props: {
  table: Table;
  label: string;
  open: boolean;
  tabIndex: number;
  onToggle(): void;
  onBrowse(): void;
}) {
  const { table, label, open, tabIndex } = props;
  const Icon = table.view ? Eye : Table2;
  return (
    <>
      <div className="group flex items-center pr-1 hover:bg-hover">
        <button
          type="button"
          data-stop
          tabIndex={tabIndex}
          aria-expanded={open}
          title={`${table.view ? 'View' : 'Table'} ${keyOf(table)}`}
          onClick={props.onToggle}
          className="flex h-7 min-w-0 flex-1 items-center gap-1.5 pl-2"
        >
          <ChevronRight size={14} aria-hidden className={cx('text-muted', open && 'rotate-90')} />
          <Icon size={14} aria-hidden className="text-muted" />
          <span className="truncate">{label}</span>
        </button>
        <IconButton
          icon={Play}
          label={`Show the rows of ${label}`}
          tabIndex={tabIndex}
          onClick={props.onBrowse}
          className="pointer-fine:opacity-0 group-focus-within:opacity-100 group-hover:opacity-100"
        />
      </div>
      {open && (
        <ul aria-label={`Columns of ${label}`} className="pb-1 text-xs">
          {table.columns.map((column) => (
            <li key={column.name} title={describeColumn(column)} className="flex h-6 items-center gap-1.5 pr-3 pl-7">
              <span className="w-3.5 shrink-0 text-muted">
                {column.primary && <KeyRound size={12} role="img" aria-label="Primary key" />}
              </span>
              <span className="max-w-[65%] shrink-0 truncate">{column.name}</span>
              <span className="ml-auto truncate text-muted">
                {column.references ? `→ ${column.references}` : column.type.toLowerCase()}
              </span>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

export function Schema({ connection, onBrowse }: { connection: string; onBrowse(table: Table): void }) {
  const { data: tables, error, refetch, isFetching } = useOperation('database.schema', { connection });
  const [filter, setFilter] = useState('');
  const [opened, setOpened] = useState<string[]>([]);
  const matches = (name: string) => name.toLowerCase().includes(filter.trim().toLowerCase());
  const found =
    tables?.filter((table) => matches(keyOf(table)) || table.columns.some(({ name }) => matches(name))) ?? [];
  const { scroller, shown, canvas, place, entry, onKeyDown } = useRows(found.length, ROW_PX);
  const hint = !tables ? 'Connecting…' : tables.length === 0 ? 'No tables yet.' : 'No table or column matches.';
  return (
    <>
      <div className="flex gap-1 @max-2xl:pt-2 pr-1 pb-2 pl-2">
        <input
          type="search"
          aria-label="Filter tables and columns"
          placeholder="Filter"
          value={filter}
          onKeyDown={enterList}
          onChange={({ target }) => setFilter(target.value)}
          className={cx(fieldClass, 'min-w-0 flex-1')}
        />
        <IconButton icon={RefreshCw} label="Read the schema again" disabled={isFetching} onClick={() => refetch()} />
      </div>
      <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto">
        {error && <NotLoaded what="The schema" error={error} retry={refetch} />}
        {!error && found.length === 0 && <p className="px-3 py-1 text-muted">{hint}</p>}
        <ul data-roving aria-label="Tables" hidden={!!error} style={canvas} onKeyDown={onKeyDown}>
          {shown.map((item) => {
            const table = found[item.index] as Table;
            const key = keyOf(table);
            const open = opened.includes(key);
            return (
              <li key={key} {...place(item)}>
                <TableRow
                  table={table}
                  label={table.schema === tables?.[0]?.schema ? table.name : key}
                  open={open}
                  tabIndex={item.index === entry ? 0 : -1}
                  onToggle={() => setOpened(open ? opened.filter((other) => other !== key) : [...opened, key])}
                  onBrowse={() => onBrowse(table)}
                />
              </li>
            );
          })}
        </ul>
      </div>
    </>
  );
}
