import { X } from 'lucide-react';
import { type Orchestrator, orchestratorDefaults } from '../../contract/index.ts';
import { call } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { useFolderDialogs } from '../folders/index.tsx';
import { useDraft } from '../projects/draft.ts';
import { Check, proseClass } from '../projects/fields.tsx';
import { openView } from '../shell/navigation.ts';
import { Button } from '../ui/button.tsx';
import { Field, FormDialog } from '../ui/form.tsx';
import { ScheduleFields, SetupFields, useAgent, withDefaults } from './fields.tsx';

const numbers = [
  {
    key: 'watchdogMinutes',
    label: 'Watchdog, minutes',
    min: 0,
    hint: 'Wakes it after this long at rest. 0 turns it off.',
  },
  { key: 'gapSeconds', label: 'Seconds between fires', min: 0, hint: 'At least. A fire is one turn of its brain.' },
  { key: 'firesPerHour', label: 'Fires an hour', min: 1, hint: 'At most.' },
  { key: 'maxSessions', label: 'Sessions', min: 0, hint: 'The most that it may create.' },
] as const;

function Watched({
  ids,
  brainId,
  onChange,
}: {
  ids: string[];
  brainId?: string | null;
  onChange(ids: string[]): void;
}) {
  const sessions = useBoard((board) => board.sessions);
  const others = sessions.filter(({ id, parentId }) => !parentId && id !== brainId && !ids.includes(id));
  const titleOf = (id: string) => sessions.find((one) => one.id === id)?.title ?? 'An archived session';
  return (
    <div className="flex flex-col gap-1.5">
      <Field label="Wake it when a session goes idle">
        <select value="" disabled={others.length === 0} onChange={({ target }) => onChange([...ids, target.value])}>
          <option value="">{others.length > 0 ? 'Add a session…' : 'No other session to watch'}</option>
          {others.map(({ id, title }) => (
            <option key={id} value={id}>
              {title}
            </option>
          ))}
        </select>
      </Field>
      <div className="flex flex-wrap gap-1.5 empty:hidden">
        {ids.map((id) => (
          <Button
            key={id}
            icon={X}
            aria-label={`Stop watching ${titleOf(id)}`}
            onClick={() => onChange(ids.filter((other) => other !== id))}
          >
            {titleOf(id)}
          </Button>
        ))}
      </div>
    </div>
  );
}

export function OrchestratorForm({ orchestrator: saved, onClose }: { orchestrator?: Orchestrator; onClose(): void }) {
  const caps = saved ?? orchestratorDefaults;
  const { value, change, settle } = useDraft(saved?.id ?? 'new-orchestrator', {
    ...useAgent(saved),
    name: saved?.name ?? '',
    goal: saved?.goal ?? '',
    schedule: saved?.schedule ?? null,
    watched: saved?.watched ?? [],
    watchdogMinutes: String(caps.watchdogMinutes ?? 0),
    gapSeconds: String(caps.gapSeconds),
    firesPerHour: String(caps.firesPerHour),
    maxSessions: String(caps.maxSessions),
    paused: false,
  });

  const folders = useFolderDialogs(({ id }) => change({ folder: id }));

  async function save() {
    const { folder, provider, paused, watchdogMinutes, gapSeconds, firesPerHour, maxSessions, ...rest } =
      withDefaults(value);
    const fields = {
      ...rest,
      watchdogMinutes: +watchdogMinutes,
      gapSeconds: +gapSeconds,
      firesPerHour: +firesPerHour,
      maxSessions: +maxSessions,
    };
    const { id } = await (saved
      ? call('orchestrator.update', { ...fields, id: saved.id })
      : call('orchestrator.create', { ...fields, folder, provider, paused }));
    settle();
    if (!saved) openView({ name: 'orchestrator', id });
  }

  if (folders.dialog) return folders.dialog;
  return (
    <FormDialog
      wide
      title={saved ? 'Edit orchestrator' : 'New orchestrator'}
      action={saved ? 'Save' : value.paused || value.schedule ? 'Create' : 'Create and start'}
      aside="Its sessions inherit its approval setting."
      onSubmit={save}
      onClose={onClose}
    >
      <Field label="Name">
        <input required maxLength={200} value={value.name} onChange={({ target }) => change({ name: target.value })} />
      </Field>
      <Field label="Goal">
        <textarea
          required
          placeholder="What it works towards, and how to tell that it is done."
          value={value.goal}
          onChange={({ target }) => change({ goal: target.value })}
          className={proseClass}
        />
      </Field>
      <SetupFields value={value} fixed={!!saved} onAddFolder={folders.add} onChange={change} />
      <ScheduleFields optional value={value.schedule} onChange={(schedule) => change({ schedule })} />
      <Watched ids={value.watched} brainId={saved?.brainId} onChange={(watched) => change({ watched })} />
      <div className="grid grid-cols-4 gap-3 max-sm:grid-cols-2">
        {numbers.map(({ key, label, min, hint }) => (
          <Field key={key} label={label} hint={hint}>
            <input
              required
              type="number"
              min={min}
              value={value[key]}
              onChange={({ target }) => change({ [key]: target.value })}
            />
          </Field>
        ))}
      </div>
      {!saved && (
        <Check
          label="Keep it paused, to see a dry run first"
          checked={value.paused}
          onChange={(paused) => change({ paused })}
        />
      )}
    </FormDialog>
  );
}
