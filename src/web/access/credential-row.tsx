import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Credential } from '../../contract/index.ts';
import { formatAge, useNow } from '../sessions/age.ts';
import { Row } from '../settings/section.tsx';
import { IconButton } from '../ui/button.tsx';
import { FormDialog } from '../ui/form.tsx';

interface Props {
  credential: Credential;
  /** What revoking does. */
  consequence: string;
  onRevoke(): Promise<unknown>;
  children?: ReactNode;
}

function describeUse({ connected, usedAt }: Credential, now: number): string {
  if (connected) return 'Connected';
  if (usedAt === null) return 'Never used';
  return `Last used ${formatAge(usedAt, now).replace(/^now$/, 'just now')}`;
}

export function CredentialRow({ credential, consequence, onRevoke, children }: Props) {
  const { name, kind, current, createdAt } = credential;
  const [asking, setAsking] = useState(false);
  const added = new Date(createdAt).toLocaleDateString(undefined, { dateStyle: 'medium' });
  const title = (
    <>
      {name} {current && <span className="ml-1 font-normal text-muted">This device</span>}
      {kind === 'runner' && <span className="ml-1 font-normal text-muted">For runners</span>}
    </>
  );
  return (
    <Row title={title} detail={`${describeUse(credential, useNow())} · added ${added}`}>
      {children}
      <IconButton icon={Trash2} label={`Revoke ${name}`} onClick={() => setAsking(true)} />
      {asking && (
        <FormDialog
          danger
          title={`Revoke ${current ? 'this device' : name}?`}
          action="Revoke"
          onSubmit={onRevoke}
          onClose={() => setAsking(false)}
        >
          <p className="text-muted">{consequence}</p>
        </FormDialog>
      )}
    </Row>
  );
}
