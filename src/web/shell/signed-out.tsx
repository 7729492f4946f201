import { useState } from 'react';
import { useStore } from '../data/store.ts';
import logo from '../favicon.svg';
import { Button } from '../ui/button.tsx';
import { Command } from '../ui/command.tsx';
import { Field, Problem, useSubmit } from '../ui/form.tsx';
import { codeIn, linkProblem, redeem } from './sign-in.ts';

/** An app on an iPhone's home screen shares no storage with the browser that the camera opens, so it needs the field. */
export default function SignedOut() {
  const [typed, setTyped] = useState('');
  const { onSubmit, problem } = useSubmit(() => redeem(codeIn(typed.trim()) ?? typed.trim()));
  const earlier = useStore(linkProblem);
  return (
    <main className="flex h-full overflow-y-auto p-6">
      <div className="mx-auto mt-[12dvh] mb-auto flex w-full max-w-sm flex-col gap-3 rounded-lg border bg-surface p-6">
        <img src={logo} alt="" className="size-8" />
        <h1 className="font-semibold text-base">Sign in to Crewdeck</h1>
        <p className="text-muted">
          Agents can run commands, so each browser signs in with a one-time link. Run this on the machine where Crewdeck
          runs:
        </p>
        <Command text="crewdeck open" />
        <p className="text-muted">
          In a checkout, that is <code className="font-mono text-xs">npm start -- open</code>.
        </p>
        <p className="mt-2 border-t pt-4 text-muted">
          On another device, scan or type the code from Settings, Pair a device, or from{' '}
          <code className="whitespace-nowrap font-mono text-xs">crewdeck pair</code>.
        </p>
        <form onSubmit={onSubmit} className="flex items-end gap-2">
          <Field label="Code or link">
            <input
              required
              autoComplete="one-time-code"
              autoCapitalize="characters"
              autoCorrect="off"
              spellCheck={false}
              enterKeyHint="go"
              className="font-mono"
              value={typed}
              onChange={({ target }) => setTyped(target.value)}
            />
          </Field>
          <Button type="submit" variant="primary">
            Sign in
          </Button>
        </form>
        <Problem text={problem ?? earlier} />
      </div>
    </main>
  );
}
