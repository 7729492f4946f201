import { useState } from 'react';
import { POOL_PATTERN } from '../../contract/index.ts';
import { call } from '../data/api.ts';
import { Button } from '../ui/button.tsx';
import { Command } from '../ui/command.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, FormDialog } from '../ui/form.tsx';
import { Ticks } from '../ui/ticks.tsx';

/** Makes a runner's token, and gives the command that joins with it. */
export function NewRunner(props: { pool: string; onMade(command: string): void; onClose(): void }) {
  const [name, setName] = useState('');
  const [pool, setPool] = useState(props.pool);
  async function make() {
    const { token } = await call('token.create', { name, runner: true });
    props.onMade(`CREWDECK_TOKEN=${token} crewdeck runner --pool ${pool} --hub ${location.origin}`);
  }
  return (
    <FormDialog title="New runner" action="Make token" onSubmit={make} onClose={props.onClose}>
      <Field label="Token name" hint="Several runners may share one token. Revoke it under Settings to cut them off.">
        <input required autoComplete="off" value={name} onChange={({ target }) => setName(target.value)} />
      </Field>
      <Field
        label="Pool"
        hint="A name for this group of machines, which a project’s settings point to. Letters, digits, dots, dashes or underscores."
      >
        <input required pattern={POOL_PATTERN} value={pool} onChange={({ target }) => setPool(target.value)} />
      </Field>
    </FormDialog>
  );
}

export function StartRunner({ command, onClose }: { command: string; onClose(): void }) {
  return (
    <Dialog wide title="Start the runner" onClose={onClose}>
      <div className="flex flex-col gap-3">
        <p className="text-muted">
          <Ticks text="On the other machine, set `TEMPORAL_ADDRESS` as on the hub and run this, with the hub’s address as that machine knows it. The token cannot be shown again." />
        </p>
        <Command text={command} />
        <Button variant="primary" className="self-end" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
