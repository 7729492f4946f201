import { Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { Provider } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { call, useOperation } from '../data/api.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { FormDialog } from '../ui/form.tsx';
import { kinds, ProviderDialog } from './provider-dialog.tsx';
import { Row, Rows, Section } from './section.tsx';

function ProviderRow({ provider }: { provider: Provider }) {
  const { id, kind, preset, command, concurrency, envNames, builtIn } = provider;
  const [open, setOpen] = useState<'edit' | 'remove'>();
  const failed = useOperation('doctor.run', {}).data?.find(
    ({ subject, status }) => subject === id && status === 'failed',
  );
  const close = () => setOpen(undefined);
  const facts = [
    kinds[preset ?? kind].name,
    builtIn && 'built in',
    `${concurrency} at once`,
    command,
    envNames.join(', '),
  ];
  return (
    <Row title={id} detail={facts.filter(Boolean).join(' · ')}>
      {failed && (
        <span title={failed.detail} className="text-warn text-xs">
          Not ready: see Checks
        </span>
      )}
      {!builtIn && <IconButton icon={Trash2} label={`Remove ${id}`} onClick={() => setOpen('remove')} />}
      <IconButton icon={Pencil} label={`Edit ${id}`} onClick={() => setOpen('edit')} />
      {open === 'edit' && <ProviderDialog provider={provider} onClose={close} />}
      {open === 'remove' && (
        <FormDialog
          danger
          title={`Remove ${id}?`}
          action="Remove"
          onSubmit={() => call('provider.remove', { id })}
          onClose={close}
        >
          <p className="text-muted">Its command and its saved variables are deleted.</p>
        </FormDialog>
      )}
    </Row>
  );
}

export function Providers() {
  const list = useOperation('provider.list', {});
  const providers = list.data;
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="Providers"
      about="Add another account, a gateway, a local model or any ACP agent."
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add provider
        </Button>
      }
    >
      <PartNotLoaded what="The providers" query={list} />
      <Rows>
        {providers?.map((provider) => (
          <ProviderRow key={provider.id} provider={provider} />
        ))}
      </Rows>
      {adding && <ProviderDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}
