import { Plus, Server } from 'lucide-react';
import { useState } from 'react';
import { formatShare, type Machine, type Pool } from '../../contract/index.ts';
import { barClass, NotLoaded } from '../changes/parts.tsx';
import { useOperation } from '../data/api.ts';
import { useSession } from '../data/live.ts';
import { Rows } from '../settings/section.tsx';
import { ViewLink } from '../shell/view-link.tsx';
import { Button } from '../ui/button.tsx';
import { counted } from '../ui/counted.ts';
import { Empty } from '../ui/empty.tsx';
import { Problem } from '../ui/form.tsx';
import { StateDot } from '../ui/state-dot.tsx';
import { Bar } from '../usage/gauge.tsx';
import { NewRunner, StartRunner } from './add-runner.tsx';

function Meter({ label, value, share, high }: { label: string; value: string; share: number; high?: boolean }) {
  return (
    <div className="flex @lg:w-32 @max-lg:flex-1 flex-col gap-1 text-xs">
      <div className="flex justify-between">
        <span className="text-muted">{label}</span> <span className={high ? 'text-warn' : undefined}>{value}</span>
      </div>
      <Bar share={share} level={high ? 'warning' : 'ok'} />
    </div>
  );
}

function StepLink({ step: { sessionId, cardId, title } }: { step: Machine['steps'][number] }) {
  const state = useSession(sessionId)?.state ?? 'idle';
  return (
    <li className="flex h-6 items-center gap-2">
      <StateDot state={state} />
      <ViewLink view={{ name: 'card', id: cardId }} className="truncate leading-6 hover:underline">
        {title}
      </ViewLink>
      {state === 'awaiting_approval' && <span className="shrink-0 text-warn text-xs">Awaiting approval</span>}
    </li>
  );
}

function MachineRow({ machine: { name, version, cores, slots, load, draining, steps } }: { machine: Machine }) {
  return (
    <li aria-label={name} className="flex flex-wrap items-center gap-x-6 gap-y-2 px-3 py-2.5">
      <div className="min-w-0 flex-1 @max-lg:basis-full">
        <div className="flex items-baseline gap-2">
          <span className="truncate font-medium">{name}</span>
          {draining && <span className="rounded bg-warn-soft px-1.5 font-medium text-warn text-xs/5">Draining</span>}
        </div>
        <p className="truncate text-muted text-xs">
          Version {version} · {counted(cores, 'core')}
        </p>
      </div>
      <Meter label="Slots" value={`${steps.length} of ${slots}`} share={steps.length / slots} />
      <Meter label="Load" value={formatShare(load)} share={load} high={load > 1} />
      {steps.length > 0 && (
        <ul aria-label={`Cards on ${name}`} className="min-w-0 basis-full">
          {steps.map((step) => (
            <StepLink key={step.sessionId} step={step} />
          ))}
        </ul>
      )}
    </li>
  );
}

function PoolSection({ pool: { name, projects, machines, waiting, trouble } }: { pool: Pool }) {
  return (
    <section aria-label={`Pool ${name}`} className="flex flex-col gap-2">
      <div className="flex flex-wrap items-baseline gap-x-2">
        <h3 className="min-w-0 truncate font-semibold text-base">{name}</h3>
        <span className="text-muted">{projects.length === 0 ? 'No project uses this pool' : 'works on'}</span>
        {projects.map(({ id, name: title }) => (
          <ViewLink key={id} view={{ name: 'project', id }} className="truncate text-accent leading-6 hover:underline">
            {title}
          </ViewLink>
        ))}
        {waiting > 0 && <span className="ml-auto text-warn">{counted(waiting, 'card')} waiting</span>}
      </div>
      <Problem text={trouble ?? undefined} />
      <Rows empty={machines.length === 0 && 'This pool is empty. Its cards wait until you add a runner.'}>
        {machines.map((machine) => (
          <MachineRow key={machine.id} machine={machine} />
        ))}
      </Rows>
    </section>
  );
}

export default function MachinesView() {
  const { data: pools, error, refetch } = useOperation('machine.list', {}, { staleTime: 0 });
  const [adding, setAdding] = useState(false);
  const [command, setCommand] = useState<string>();
  const add = (label: string) => (
    <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
      {label}
    </Button>
  );
  const neediest = pools?.find(({ machines }) => machines.length === 0) ?? pools?.[0];
  return (
    <div className="flex h-full flex-col">
      <div className={barClass}>
        <h2 className="mr-auto font-semibold">Machines</h2>
        {add('New runner')}
      </div>
      {error && !pools && <NotLoaded what="The machines" error={error} retry={refetch} />}
      {pools?.length === 0 && (
        <Empty icon={Server} title="Everything runs on this machine" action={add('Add a runner')}>
          Start a runner on each other machine, then name their pool in a project’s settings. Its workers run there, and
          its cards still land here.
        </Empty>
      )}
      {!!pools?.length && (
        <div className="min-h-0 flex-1 overflow-y-auto">
          <div className="mx-auto flex max-w-5xl flex-col gap-8 p-4">
            {pools.map((pool) => (
              <PoolSection key={pool.name} pool={pool} />
            ))}
          </div>
        </div>
      )}
      {adding && <NewRunner pool={neediest?.name ?? ''} onMade={setCommand} onClose={() => setAdding(false)} />}
      {command && !adding && <StartRunner command={command} onClose={() => setCommand(undefined)} />}
    </div>
  );
}
