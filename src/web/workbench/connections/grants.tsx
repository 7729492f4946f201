import { useState } from 'react';
import type { Connection, Session } from '../../../contract/index.ts';
import { PartNotLoaded } from '../../changes/parts.tsx';
import { call, useOperation } from '../../data/api.ts';
import { useBoard } from '../../data/live.ts';
import { Row, Rows } from '../../settings/section.tsx';
import { openView } from '../../shell/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { cx, fieldClass } from '../../ui/classes.ts';
import { FormDialog } from '../../ui/form.tsx';
import { ConnectionTitle } from './parts.tsx';

type Level = 'none' | 'use' | 'write';

function LevelField(props: { connection: Connection; level: Level; onChange(level: Level): void }) {
  const { name, kind } = props.connection;
  return (
    <select
      aria-label={name}
      value={props.level}
      onChange={(event) => props.onChange(event.target.value as Level)}
      className={cx(fieldClass, 'w-36 shrink-0 max-sm:min-h-9')}
    >
      <option value="none">No access</option>
      <option value="use">{kind === 'ssh' ? 'Run commands' : 'Read-only'}</option>
      {kind !== 'ssh' && <option value="write">Read and write</option>}
    </select>
  );
}

/** Nothing changes before Save, since an arrow key in a closed list would otherwise grant or revoke on its way. */
export default function GrantsDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const { data: connections, error, refetch } = useOperation('connection.list', {});
  const grants = useBoard((board) => board.grants).filter(({ sessionId }) => sessionId === session.id);
  const [chosen, setChosen] = useState<Record<string, Level>>({});
  function held(id: string): Level {
    const grant = grants.find(({ connectionId }) => connectionId === id);
    return grant ? (grant.write ? 'write' : 'use') : 'none';
  }

  async function save() {
    for (const { id } of connections ?? []) {
      const grant = { connection: id, sessionId: session.id };
      if (chosen[id] === 'none') await call('connection.revoke', grant);
      else if (chosen[id]) await call('connection.grant', { ...grant, write: chosen[id] === 'write' });
    }
  }
  function manage() {
    onClose();
    openView({ name: 'workbench' });
  }

  // The first list is to take the focus.
  if (!connections && !error) return null;
  return (
    <FormDialog
      title={`Connections of ${session.title}`}
      action="Save"
      disabled={!connections?.length}
      onSubmit={save}
      onClose={onClose}
    >
      <PartNotLoaded what="The connections" query={{ error, refetch }} />
      <Rows>
        {connections?.map((connection) => (
          <Row
            key={connection.id}
            title={<ConnectionTitle connection={connection} />}
            detail={<span className="block truncate pl-5.5">{connection.url}</span>}
          >
            <LevelField
              connection={connection}
              level={chosen[connection.id] ?? held(connection.id)}
              onChange={(level) => setChosen({ ...chosen, [connection.id]: level })}
            />
          </Row>
        ))}
        {connections?.length === 0 && (
          <Row title="No connections yet" detail="Add an SSH host or a database first.">
            <Button onClick={manage}>Open Workbench</Button>
          </Row>
        )}
      </Rows>
      <p className="text-muted text-xs">
        Commands and writes ask you first, unless a rule allows them. Teammates and subagents get none of this.
      </p>
    </FormDialog>
  );
}
