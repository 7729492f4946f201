import { Check, Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { type Connection, type ConnectionTest, messageOf } from '../../../contract/index.ts';
import { PartNotLoaded } from '../../changes/parts.tsx';
import { call, useOperation } from '../../data/api.ts';
import { useBoard } from '../../data/live.ts';
import { Row, Rows, Section } from '../../settings/section.tsx';
import { openView } from '../../shell/navigation.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { FormDialog } from '../../ui/form.tsx';
import { Ticks } from '../../ui/ticks.tsx';
import { ConnectionForm } from './form.tsx';
import { HostKeyDialog } from './key.tsx';
import { ConnectionTitle } from './parts.tsx';

type Tested = ConnectionTest | { status: 'testing' };

function Outcome({ test, onReview }: { test: Tested | undefined; onReview(): void }) {
  switch (test?.status) {
    case 'testing':
      return 'Connecting…';
    case 'ok':
      return (
        <span className="flex items-center gap-1 text-ok">
          <Check size={12} aria-hidden className="shrink-0" />
          {test.detail}
        </span>
      );
    case 'failed':
      return (
        <span className="text-danger">
          <Ticks text={test.problem} />
        </span>
      );
    case 'unknown_key':
      return (
        <button type="button" onClick={onReview} className="text-left text-warn underline">
          Confirm the host key of {test.key.host}
        </button>
      );
    default:
      return null;
  }
}

function Holders({ connection }: { connection: Connection }) {
  const sessions = useBoard((board) => board.sessions);
  const titles = useBoard((board) => board.grants).flatMap(
    ({ connectionId, sessionId }) =>
      (connectionId === connection.id && sessions.find(({ id }) => id === sessionId)?.title) || [],
  );
  return titles.length > 0 && ` · granted to ${titles.join(', ')}`;
}

export function Connections() {
  const { data: connections, error, refetch } = useOperation('connection.list', {});
  const [tests, setTests] = useState<Record<string, Tested>>({});
  const [open, setOpen] = useState<{ dialog: 'form' | 'remove' | 'key'; connection?: Connection }>();
  const close = () => setOpen(undefined);
  const note = (id: string, test: Tested) => setTests((before) => ({ ...before, [id]: test }));

  async function test(connection: Connection) {
    note(connection.id, { status: 'testing' });
    const result = await call('connection.test', { connection: connection.id }).catch(
      (refusal: unknown) => ({ status: 'failed', problem: messageOf(refusal) }) as const,
    );
    note(connection.id, result);
  }

  const subject = open?.connection;
  const tested = subject && tests[subject.id];
  return (
    <Section
      title="Connections"
      about="Grant one to an agent from the menu of its card or chat."
      action={
        <Button icon={Plus} onClick={() => setOpen({ dialog: 'form' })}>
          Add connection
        </Button>
      }
    >
      <PartNotLoaded what="The connections" query={{ error, refetch }} />
      {connections && (
        <Rows
          empty={connections.length === 0 && 'None yet. Add an SSH host, or a PostgreSQL, MySQL or SQLite database.'}
        >
          {connections.map((connection) => {
            const { id, name, url, via } = connection;
            const detail = (
              <div className="pl-5.5">
                {url}
                {via && ` · through ${connections.find((host) => host.id === via)?.name}`}
                <Holders connection={connection} />
                <div role="status">
                  <Outcome test={tests[id]} onReview={() => setOpen({ dialog: 'key', connection })} />
                </div>
              </div>
            );
            return (
              <Row key={id} title={<ConnectionTitle connection={connection} />} detail={detail}>
                <div className="flex items-center gap-1 self-start pt-0.5">
                  {connection.kind !== 'ssh' && (
                    <Button aria-label={`Query ${name}`} onClick={() => openView({ name: 'database', id })}>
                      Query
                    </Button>
                  )}
                  <Button variant="quiet" aria-label={`Test ${name}`} onClick={() => test(connection)}>
                    Test
                  </Button>
                  <IconButton
                    icon={Pencil}
                    label={`Edit ${name}`}
                    onClick={() => setOpen({ dialog: 'form', connection })}
                  />
                  <IconButton
                    icon={Trash2}
                    label={`Remove ${name}`}
                    onClick={() => setOpen({ dialog: 'remove', connection })}
                  />
                </div>
              </Row>
            );
          })}
        </Rows>
      )}
      {open?.dialog === 'form' && (
        <ConnectionForm
          connection={subject}
          hosts={connections?.filter(({ kind }) => kind === 'ssh') ?? []}
          onSaved={test}
          onClose={close}
        />
      )}
      {open?.dialog === 'key' && subject && tested?.status === 'unknown_key' && (
        <HostKeyDialog
          hostKey={tested.key}
          onTrust={async () =>
            note(
              subject.id,
              await call('connection.trust', { connection: subject.id, fingerprint: tested.key.fingerprint }),
            )
          }
          onClose={close}
        />
      )}
      {open?.dialog === 'remove' && subject && (
        <FormDialog
          danger
          title={`Remove ${subject.name}?`}
          action="Remove"
          onSubmit={() => call('connection.remove', { connection: subject.id })}
          onClose={close}
        >
          <p>Its saved secrets, grants and rules are deleted, and whatever runs on it through Crewdeck is ended.</p>
        </FormDialog>
      )}
    </Section>
  );
}
