import { useState } from 'react';
import type { Terminal } from '../../../contract/index.ts';
import { call } from '../../data/api.ts';
import { useBoard } from '../../data/live.ts';
import { Field, FormDialog } from '../../ui/form.tsx';
import { toast } from '../../ui/toast.tsx';

/** Nothing in the text can end the block. */
function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

export function SendDialog({ terminal, excerpt, onClose }: { terminal: Terminal; excerpt: string; onClose(): void }) {
  const agents = useBoard(({ sessions }) => sessions)
    .filter(({ kind }) => kind !== 'subagent')
    .toSorted((a, b) => Number(b.folderId === terminal.folderId) - Number(a.folderId === terminal.folderId));
  const [id, setId] = useState(agents[0]?.id ?? '');
  const [message, setMessage] = useState('');
  const [output, setOutput] = useState(excerpt);

  async function send(): Promise<void> {
    await call('session.send', { id, text: `${message}\n\nFrom my terminal:\n\n${fenced(output)}`.trimStart() });
    toast(`Sent to ${agents.find((agent) => agent.id === id)?.title ?? 'the agent'}.`);
  }
  return (
    <FormDialog wide title="Send to an agent" action="Send" disabled={!id} onSubmit={send} onClose={onClose}>
      <Field label="Agent" hint={!id && 'There is no agent yet. Start one on the board.'}>
        <select value={id} onChange={({ target }) => setId(target.value)}>
          {agents.map((agent) => (
            <option key={agent.id} value={agent.id}>
              {agent.title}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Message">
        <input value={message} placeholder="Why does this fail?" onChange={({ target }) => setMessage(target.value)} />
      </Field>
      <Field label="Output" hint="Take out any secret: the agent's model will read this.">
        <textarea
          required
          rows={10}
          spellCheck={false}
          value={output}
          onChange={({ target }) => setOutput(target.value)}
          className="font-mono text-xs leading-5"
        />
      </Field>
    </FormDialog>
  );
}
