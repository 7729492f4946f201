import { useState } from 'react';
import type { Settings } from '../../contract/index.ts';
import { act, call } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { useStore } from '../data/store.ts';
import { theme } from '../shell/appearance.ts';
import { fieldClass } from '../ui/classes.ts';
import { useSubmit } from '../ui/form.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { Row, Rows, Section } from './section.tsx';

/** Saved on Enter, or on leaving the field. */
export function NumberRow({
  name,
  title,
  detail,
}: {
  name: Exclude<keyof Settings, 'parallel'>;
  title: string;
  detail: string;
}) {
  const saved = useBoard(({ settings }) => settings[name]);
  const [draft, setDraft] = useState<{ text: string; over: number }>();
  if (draft && draft.over !== saved) setDraft(undefined);
  const { onSubmit, problem } = useSubmit(async () => {
    if (draft?.text) await call('settings.update', { [name]: Number(draft.text) });
    else setDraft(undefined);
  });
  const refusal = problem && (
    <span role="alert" className="text-danger">
      Not saved: {problem.replace(`${name}: `, '')}
    </span>
  );
  return (
    <Row title={title} detail={refusal ?? detail}>
      <input
        type="number"
        step="any"
        aria-label={title}
        aria-invalid={!!problem}
        value={draft?.text ?? saved}
        onChange={(event) => setDraft({ text: event.target.value, over: saved })}
        onBlur={onSubmit}
        onKeyDown={(event) => event.key === 'Enter' && onSubmit(event)}
        className={`${fieldClass} w-20 aria-invalid:border-danger`}
      />
    </Row>
  );
}

const switchChoices = [
  { value: 'on', name: 'On' },
  { value: 'off', name: 'Off' },
];

export function SwitchRow(props: { title: string; detail: string; on: boolean; onChange(on: boolean): unknown }) {
  return (
    <Row title={props.title} detail={props.detail}>
      <Segmented
        label={props.title}
        value={props.on ? 'on' : 'off'}
        options={switchChoices}
        onChange={(value) => props.onChange(value === 'on')}
      />
    </Row>
  );
}

const themes = [
  { value: 'system', name: 'System' },
  { value: 'light', name: 'Light' },
  { value: 'dark', name: 'Dark' },
] as const;

export function General() {
  const parallel = useBoard(({ settings }) => settings.parallel);
  return (
    <Section title="General">
      <Rows>
        <SwitchRow
          title="Parallel"
          detail="When off, each folder runs one turn at a time."
          on={parallel}
          onChange={(on) => act('settings.update', { parallel: on })}
        />
        <NumberRow
          name="idleMinutes"
          title="Minutes until an idle agent is parked"
          detail="Its process closes; the next message resumes it."
        />
        <NumberRow
          name="streamWarning"
          title="Turns at once that raise a warning"
          detail="Many turns at once spend money and rate limits quickly."
        />
        <Row title="Theme" detail="For this browser.">
          <Segmented label="Theme" value={useStore(theme)} options={themes} onChange={theme.set} />
        </Row>
      </Rows>
    </Section>
  );
}
