import { X } from 'lucide-react';
import { useState } from 'react';
import {
  type AcpPreset,
  acpPresets,
  type Provider,
  type ProviderKind,
  parseEnvironment,
  UNGATED,
} from '../../contract/index.ts';
import { call } from '../data/api.ts';
import { IconButton } from '../ui/button.tsx';
import { Field, FormDialog } from '../ui/form.tsx';
import { Finding } from './checks.tsx';

/** A preset is offered as a kind of its own. */
export const kinds: Record<ProviderKind | AcpPreset, { name: string; command: string; example: string }> = {
  claude: { name: 'Claude Code', command: 'The bundled program', example: 'export ANTHROPIC_BASE_URL=…' },
  codex: { name: 'Codex', command: 'codex, from the PATH', example: 'export CODEX_HOME=…' },
  gemini: { name: 'Gemini CLI', command: 'gemini, from the PATH', example: 'export GEMINI_API_KEY=…' },
  opencode: { name: 'opencode', command: 'opencode, from the PATH', example: 'export OPENCODE_CONFIG=…' },
  acp: { name: 'Other ACP agent', command: 'A program that speaks ACP', example: 'export NAME=value' },
  scripted: { name: 'Scripted', command: 'A script file, if any', example: 'export NAME=value' },
};

const isPreset = (kind: string): kind is AcpPreset => acpPresets.some((preset) => preset === kind);

const code = { spellCheck: false, autoComplete: 'off', autoCapitalize: 'off' };
const linesClass = 'field-sizing-content max-h-48 resize-none font-mono';

/** Adds a provider, or edits the one given. */
export function ProviderDialog({ provider, onClose }: { provider?: Provider; onClose(): void }) {
  const [form, setForm] = useState({
    id: provider?.id ?? '',
    kind: provider?.preset ?? provider?.kind ?? 'claude',
    command: provider?.command ?? '',
    args: provider?.args.join('\n') ?? '',
    concurrency: String(provider?.concurrency ?? 5),
    env: '',
  });
  const [removed, setRemoved] = useState<string[]>([]);
  const kept = provider?.envNames.filter((name) => !removed.includes(name)) ?? [];
  const bind = (key: keyof typeof form) => ({
    value: form[key],
    onChange: (event: { target: { value: string } }) => setForm({ ...form, [key]: event.target.value }),
  });

  async function save() {
    const settings = {
      id: form.id,
      command: form.command.trim() || null,
      // Untouched, they stay as they are: the API can store an argument that is empty or has several lines.
      args: form.args === provider?.args.join('\n') ? undefined : form.args.split('\n').filter((line) => line.trim()),
      concurrency: Number(form.concurrency),
      env: { ...Object.fromEntries(removed.map((name) => [name, null])), ...parseEnvironment(form.env) },
    };
    const program = isPreset(form.kind) ? ({ kind: 'acp', preset: form.kind } as const) : { kind: form.kind };
    await (provider ? call('provider.update', settings) : call('provider.add', { ...settings, ...program }));
  }

  return (
    <FormDialog
      wide
      title={provider ? `Edit ${provider.id}` : 'Add a provider'}
      action={provider ? 'Save' : 'Add provider'}
      onSubmit={save}
      onClose={onClose}
    >
      {!provider && (
        <div className="grid grid-cols-[2fr_3fr] gap-3 sm:grid-cols-2">
          <Field label="Name">
            <input required placeholder={`${form.kind}-work`} {...code} {...bind('id')} />
          </Field>
          <Field label="Kind">
            <select {...bind('kind')}>
              {Object.entries(kinds).map(([kind, { name }]) => (
                <option key={kind} value={kind}>
                  {name}
                </option>
              ))}
            </select>
          </Field>
        </div>
      )}
      {form.kind === 'acp' && (
        <ul aria-label="Warnings">
          <Finding status="warning" detail={`${UNGATED}.`} />
        </ul>
      )}
      <div className="grid grid-cols-[1fr_5.5rem] gap-3">
        <Field label="Command">
          <input required={form.kind === 'acp'} placeholder={kinds[form.kind].command} {...code} {...bind('command')} />
        </Field>
        <Field label="Turns at once">
          <input required type="number" min={1} {...bind('concurrency')} />
        </Field>
      </div>
      <Field label="Arguments" hint="One on each line, without quotes.">
        <textarea className={linesClass} {...code} {...bind('args')} />
      </Field>
      <Field
        label="Environment"
        hint="NAME=value on each line; pasted export lines work. Saved values are never shown again: give a name anew to replace its value."
      >
        <textarea
          placeholder={kinds[form.kind].example}
          className={`${linesClass} min-h-17!`}
          {...code}
          {...bind('env')}
        />
      </Field>
      {kept.length > 0 && (
        <ul aria-label="Saved variables" className="divide-y rounded-md border">
          {kept.map((name) => (
            <li key={name} className="flex items-center gap-2 pl-2">
              <code className="flex-1 truncate font-mono text-xs">{name}</code>
              <span className="text-muted text-xs">value hidden</span>
              <IconButton icon={X} label={`Remove ${name}`} onClick={() => setRemoved([...removed, name])} />
            </li>
          ))}
        </ul>
      )}
    </FormDialog>
  );
}
