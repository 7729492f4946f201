import { CircleStop, Play } from 'lucide-react';
import { useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import {
  type Connection,
  connectionKindNames,
  type DatabaseKind,
  queryLimits,
  type Table,
} from '../../../contract/index.ts';
import { barClass, Notice, PartNotLoaded } from '../../changes/parts.tsx';
import { useOperation } from '../../data/api.ts';
import { createPreference, useStore } from '../../data/store.ts';
import { MODIFIER } from '../../shell/shortcuts.ts';
import { Button } from '../../ui/button.tsx';
import { cx, fieldClass } from '../../ui/classes.ts';
import { Segmented } from '../../ui/segmented.tsx';
import { Listed } from '../panel-parts.tsx';
import { Editor, type EditorHandle } from './editor.tsx';
import { History } from './history.tsx';
import { Outcome } from './outcome.tsx';
import { Schema } from './schema.tsx';
import { useDatabaseSession } from './session.ts';

const ACCESS = [
  { value: 'read', name: 'Read-only' },
  { value: 'write', name: 'Write' },
] as const;
const PANES = [
  { value: 'query', name: 'Query' },
  { value: 'schema', name: 'Schema' },
  { value: 'history', name: 'History' },
] as const;
const TIME_LIMITS = { 5: '5 s', [queryLimits.seconds]: '30 s', 300: '5 min', [queryLimits.maxSeconds]: '1 h' };

const timeLimit = createPreference<number>('databaseSeconds', queryLimits.seconds);

function selectAll({ schema, name }: Table, kind: DatabaseKind): string {
  const mark = kind === 'mysql' ? '`' : '"';
  const quoted = (word: string) => mark + word.replaceAll(mark, mark + mark) + mark;
  return `SELECT * FROM ${quoted(schema)}.${quoted(name)};`;
}

function DatabasePanel({ id, name, kind }: { id: string; name: string; kind: DatabaseKind }) {
  const session = useDatabaseSession(id);
  const working = useStore(session.state, ({ busy }) => !!busy && busy !== 'paging');
  const inTransaction = useStore(session.state, (state) => state.inTransaction);
  const seconds = useStore(timeLimit);
  const [draft] = useState(() => createPreference(`sql.${id}`, ''));
  const [access, setAccess] = useState('read');
  /** A narrow panel shows one pane. A wide one shows the query beside one of the others. */
  const [pane, setPane] = useState<(typeof PANES)[number]['value']>('query');
  const [side, setSide] = useState<'schema' | 'history'>('schema');
  const editor = useRef<EditorHandle>(null);
  const schema = useOperation('database.schema', { connection: id });

  function show(chosen: typeof pane): void {
    setPane(chosen);
    if (chosen !== 'query') setSide(chosen);
  }
  function run(): void {
    show('query');
    void session.run(editor.current?.statement() ?? '', access === 'write', seconds);
  }
  function pick(sql: string): void {
    flushSync(() => show('query'));
    editor.current?.append(sql);
  }
  function browse(table: Table): void {
    const sql = selectAll(table, kind);
    pick(sql);
    void session.run(sql, false, seconds);
  }
  const end = (sql: string) => () => session.run(sql, true, seconds);

  return (
    <div data-keys className="flex h-full min-h-0 flex-col">
      <div className={barClass}>
        <div className="flex min-w-0 flex-1 basis-32 items-baseline gap-2">
          <h2 className="truncate font-semibold">{name}</h2>
          <span className="text-muted text-xs">{connectionKindNames[kind]}</span>
        </div>
        <div className="flex @max-lg:w-full items-center gap-2 whitespace-nowrap">
          <Segmented label="Access" value={access} options={ACCESS} onChange={setAccess} />
          <select
            aria-label="Time limit"
            title="Time limit"
            value={seconds}
            onChange={({ target }) => timeLimit.set(Number(target.value))}
            className={cx(fieldClass, 'ml-auto max-sm:h-9')}
          >
            {Object.entries(TIME_LIMITS).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
          <Button icon={CircleStop} disabled={!working} onClick={session.cancel}>
            <span className="@max-lg:sr-only">Cancel</span>
          </Button>
          <Button variant="primary" icon={Play} title={`${MODIFIER}+Enter`} disabled={working} onClick={run}>
            Run
          </Button>
        </div>
      </div>
      <div className="@2xl:hidden border-b p-2">
        <Segmented label="Pane" value={pane} options={PANES} onChange={show} />
      </div>
      <div className="flex min-h-0 flex-1">
        <div
          className={cx('flex @2xl:w-60 w-full shrink-0 flex-col @2xl:border-r', pane === 'query' && '@max-2xl:hidden')}
        >
          <div className="@max-2xl:hidden p-2">
            <Segmented label="Side pane" value={side} options={[PANES[1], PANES[2]]} onChange={show} />
          </div>
          {side === 'schema' ? <Schema connection={id} onBrowse={browse} /> : <History connection={id} onPick={pick} />}
        </div>
        <div className={cx('flex min-w-0 flex-1 flex-col', pane !== 'query' && '@max-2xl:hidden')}>
          <Editor ref={editor} kind={kind} tables={schema.data} draft={draft} onRun={run} />
          {schema.error && (
            <div className="@2xl:hidden p-2">
              <PartNotLoaded what="The schema" query={schema} />
            </div>
          )}
          {inTransaction && (
            <Notice
              tone="warn"
              actions={
                <>
                  <Button disabled={working} onClick={end('ROLLBACK')}>
                    Roll back
                  </Button>
                  <Button disabled={working} onClick={end('COMMIT')}>
                    Commit
                  </Button>
                </>
              }
            >
              A transaction is open. Closing this panel rolls it back.
            </Notice>
          )}
          <Outcome session={session} onExport={(sql) => session.exportCsv(name, sql, seconds)} />
        </div>
      </div>
    </div>
  );
}

const isDatabase = (connection: Connection): connection is Connection & { kind: DatabaseKind } =>
  connection.kind !== 'ssh';

export default function DatabaseView({ id }: { id: string }) {
  const query = useOperation('connection.list', {});
  return (
    <Listed
      what="database"
      id={id}
      query={{ ...query, data: query.data?.filter(isDatabase) }}
      gone="Its connection was removed, or the address is wrong."
    >
      {({ name, kind }) => <DatabasePanel key={id} id={id} name={name} kind={kind} />}
    </Listed>
  );
}
