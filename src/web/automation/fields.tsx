import { keepPreviousData } from '@tanstack/react-query';
import { useMemo, useState } from 'react';
import {
  type AgentSetup,
  type ApprovalSetting,
  type Mode,
  type Schedule,
  scheduleTypes,
} from '../../contract/index.ts';
import { abilitiesIn, enforceable, useAbilities } from '../data/abilities.ts';
import { useOperation } from '../data/api.ts';
import { board } from '../data/live.ts';
import { FolderOptions } from '../folders/options.tsx';
import { ModelFields } from '../new-agent/model-fields.tsx';
import { RightsFields } from '../new-agent/rights-fields.tsx';
import { Field } from '../ui/form.tsx';
import { formatTime } from './parts.tsx';

const kinds: Record<Schedule['type'], { name: string; label: string; example: string }> = {
  every: { name: 'At an interval', label: 'Every', example: '90 min' },
  daily: { name: 'Daily', label: 'At', example: '9:00' },
  weekly: { name: 'Weekly', label: 'On', example: 'Monday 9am' },
  cron: { name: 'Cron', label: 'Expression', example: '0 9 * * 1-5' },
};

export const scheduleLike = (
  type: Schedule['type'],
  tz = Intl.DateTimeFormat().resolvedOptions().timeZone,
): Schedule => ({
  type,
  value: kinds[type].example,
  tz,
});

function Preview({ schedule }: { schedule: Schedule }) {
  const options = { placeholderData: keepPreviousData, staleTime: 0 };
  const { data, error } = useOperation('schedule.preview', { schedule, count: 3 }, options);
  return (
    <p role="status" className={`-mt-1.5 min-h-4 text-xs max-sm:min-h-8 ${error ? 'text-danger' : 'text-muted'}`}>
      {error
        ? error.message.replace(/^\w+: /, '')
        : data && `Next: ${data.next.map((slot) => formatTime(slot, data.schedule.tz)).join(' · ')}`}
    </p>
  );
}

export function ScheduleFields(props: {
  value: Schedule | null;
  optional?: boolean;
  onChange(value: Schedule | null): void;
}) {
  const { value, optional, onChange } = props;
  const tz = value?.tz;
  const zones = useMemo(
    () =>
      tz &&
      [...new Set([tz, 'UTC', ...Intl.supportedValuesOf('timeZone')])]
        .sort()
        .map((zone) => <option key={zone}>{zone}</option>),
    [tz],
  );
  return (
    <>
      <div className="grid grid-cols-3 gap-3 max-sm:grid-cols-2 max-sm:*:last:col-span-2">
        <Field label="Schedule">
          <select
            value={value?.type ?? ''}
            onChange={({ target }) =>
              onChange(target.value ? scheduleLike(target.value as Schedule['type'], value?.tz) : null)
            }
          >
            {optional && <option value="">None</option>}
            {scheduleTypes.map((type) => (
              <option key={type} value={type}>
                {kinds[type].name}
              </option>
            ))}
          </select>
        </Field>
        {value && (
          <>
            <Field label={kinds[value.type].label}>
              <input
                required
                spellCheck={false}
                placeholder={kinds[value.type].example}
                value={value.value}
                onChange={({ target }) => onChange({ ...value, value: target.value })}
              />
            </Field>
            <Field label="Time zone">
              <select value={value.tz} onChange={({ target }) => onChange({ ...value, tz: target.value })}>
                {zones}
              </select>
            </Field>
          </>
        )}
      </div>
      {value && <Preview schedule={value} />}
    </>
  );
}

interface Agent {
  folder: string;
  provider: string;
  model: string;
  effort: string;
  mode: Mode;
  approval: ApprovalSetting;
}

/** What a form starts from: the saved setup, or else the folder and provider of the latest session. */
export function useAgent(saved: AgentSetup | undefined): Agent {
  const [latest] = useState(() => board.get()?.sessions.toSorted((a, b) => b.createdAt - a.createdAt)[0]);
  const firstFolder = useOperation('folder.list', {}).data?.[0];
  const { folderId = firstFolder?.id ?? '', providerId = 'claude' } = saved ?? latest ?? {};
  return {
    folder: folderId,
    provider: providerId,
    model: saved?.model ?? '',
    effort: saved?.effort ?? '',
    ...enforceable(useAbilities(providerId), saved ?? { mode: 'act', approval: 'review' }),
  };
}

/** An empty model or effort is the provider's default. */
export const withDefaults = <Form extends Pick<Agent, 'model' | 'effort'>>(form: Form) => ({
  ...form,
  model: form.model.trim() || null,
  effort: form.effort || null,
});

export function SetupFields({
  value,
  fixed,
  onAddFolder,
  onChange,
}: {
  value: Agent;
  fixed?: boolean;
  onAddFolder(): void;
  onChange(part: Partial<Agent>): void;
}) {
  const folders = useOperation('folder.list', {}).data ?? [];
  const providers = useOperation('provider.list', {}).data ?? [];
  const abilities = abilitiesIn(providers, value.provider);
  function choose(provider: string) {
    // An instant that was no choice does not carry over.
    const wanted = abilities.gated ? value : ({ mode: 'act', approval: 'review' } as const);
    onChange({ provider, model: '', effort: '', ...enforceable(abilitiesIn(providers, provider), wanted) });
  }
  return (
    <>
      <div className="grid grid-cols-4 gap-3 max-sm:grid-cols-2">
        <Field
          label="Folder"
          hint={
            !fixed && (
              <button type="button" className="text-accent leading-6 hover:underline" onClick={onAddFolder}>
                Add a folder…
              </button>
            )
          }
        >
          <select
            required
            disabled={fixed}
            value={value.folder}
            onChange={({ target }) => onChange({ folder: target.value })}
          >
            {!value.folder && <option value="">None yet</option>}
            <FolderOptions folders={folders} />
          </select>
        </Field>
        <Field label="Provider">
          <select disabled={fixed} value={value.provider} onChange={({ target }) => choose(target.value)}>
            {providers.map(({ id }) => (
              <option key={id}>{id}</option>
            ))}
          </select>
        </Field>
        <ModelFields provider={value.provider} value={value} onChange={onChange} />
      </div>
      <RightsFields abilities={abilities} value={value} onChange={onChange} />
    </>
  );
}
