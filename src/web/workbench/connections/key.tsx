import type { HostKey } from '../../../contract/index.ts';
import { FormDialog } from '../../ui/form.tsx';

export function HostKeyDialog(props: { hostKey: HostKey; onTrust(): Promise<unknown>; onClose(): void }) {
  const { host, type, fingerprint } = props.hostKey;
  const family = /ed25519|ecdsa|rsa/.exec(type)?.[0];
  return (
    <FormDialog title="Trust this host key?" action="Trust" onSubmit={props.onTrust} onClose={props.onClose}>
      <p className="break-words text-muted">
        This machine has not connected to <span className="font-medium text-ink">{host}</span> before. It shows this{' '}
        {family?.toUpperCase()} key:
      </p>
      <code className="select-all break-all rounded-md border bg-sunken px-2.5 py-2 font-mono text-xs">
        {fingerprint}
      </code>
      <p className="break-words text-muted text-xs">
        Trusting it adds it to your known_hosts file. To compare, run this on that host:
        <code className="mt-1 block select-all font-mono text-ink">
          ssh-keygen -lf /etc/ssh/ssh_host_{family}_key.pub
        </code>
      </p>
    </FormDialog>
  );
}
