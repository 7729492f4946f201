import { useState } from 'react';
import { act, call } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { useStore } from '../data/store.ts';
import { theme } from '../shell/appearance.ts';
import { fieldClass } from '../ui/classes.ts';
import { useSubmit } from '../ui/form.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { Row, Rows, Section } from './section.tsx';

/** Saved on Enter, or on leaving the field. */
function NumberRow({ name, title, detail }: { name: 'idleMinutes' | 'streamWarning'; title: string; detail: string }) {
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

const parallelChoices = [
  { value: 'on', name: 'On' },
  { value: 'off', name: 'Off' },
];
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
        <Row title="Parallel" detail="When off, each folder runs one turn at a time.">
          <Segmented
            label="Parallel"
            value={parallel ? 'on' : 'off'}
            options={parallelChoices}
            onChange={(value) => act('settings.update', { parallel: value === 'on' })}
          />
        </Row>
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
