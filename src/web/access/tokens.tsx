import { Plus } from 'lucide-react';
import { useState } from 'react';
import { PartNotLoaded } from '../changes/parts.tsx';
import { call, useOperation } from '../data/api.ts';
import { Rows, Section } from '../settings/section.tsx';
import { ViewLink } from '../shell/view-link.tsx';
import { Button } from '../ui/button.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, FormDialog } from '../ui/form.tsx';
import { Ticks } from '../ui/ticks.tsx';
import { CredentialRow } from './credential-row.tsx';

function NewToken({ onMade, onClose }: { onMade(token: string): void; onClose(): void }) {
  const [name, setName] = useState('');
  const make = async () => onMade((await call('token.create', { name })).token);
  return (
    <FormDialog title="New API token" action="Make token" onSubmit={make} onClose={onClose}>
      <Field label="Name" hint="What will use it. The token has your full rights, and can run commands as you.">
        <input required autoComplete="off" value={name} onChange={({ target }) => setName(target.value)} />
      </Field>
    </FormDialog>
  );
}

function MadeToken({ token, onClose }: { token: string; onClose(): void }) {
  return (
    <Dialog title="Copy your token" onClose={onClose}>
      <div className="flex flex-col gap-3">
        <p className="text-muted">Crewdeck keeps only its hash, so it cannot be shown again.</p>
        <div className="flex items-center gap-2 rounded-md border bg-sunken py-0.5 pr-0.5 pl-2.5">
          <code className="min-w-0 flex-1 select-all break-all font-mono text-xs">{token}</code>
          <CopyButton label="Copy token" text={token} />
        </div>
        <Button variant="primary" className="self-end" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}

export function Tokens() {
  const list = useOperation('token.list', {}, { staleTime: 0 });
  const tokens = list.data;
  const [adding, setAdding] = useState(false);
  const [made, setMade] = useState<string>();
  return (
    <Section
      title="API tokens"
      about="For your scripts and other programs."
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          New token
        </Button>
      }
    >
      <PartNotLoaded what="The tokens" query={list} />
      <Rows empty={tokens?.length === 0 && 'No token yet.'}>
        {tokens?.map((token) => (
          <CredentialRow
            key={token.id}
            credential={token}
            consequence="Whatever uses it is cut off at once. This cannot be undone."
            onRevoke={() => call('token.revoke', { token: token.id })}
          />
        ))}
      </Rows>
      <p className="text-muted text-xs">
        The{' '}
        <ViewLink view={{ name: 'reference' }} className="text-accent underline underline-offset-2">
          API reference
        </ViewLink>{' '}
        lists every operation.{' '}
        <Ticks text="An agent or editor on this machine needs no token: give it `crewdeck mcp`." />
      </p>
      {adding && <NewToken onMade={setMade} onClose={() => setAdding(false)} />}
      {made && !adding && <MadeToken token={made} onClose={() => setMade(undefined)} />}
    </Section>
  );
}
