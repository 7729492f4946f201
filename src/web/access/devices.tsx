import { Pencil, QrCode } from 'lucide-react';
import { useState } from 'react';
import { type Credential, DEVICE_IDLE_DAYS } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { call, useOperation } from '../data/api.ts';
import { Rows, Section } from '../settings/section.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { RenameDialog } from '../ui/form.tsx';
import { CredentialRow } from './credential-row.tsx';
import { PairDialog } from './pair.tsx';

function DeviceRow({ device }: { device: Credential }) {
  const { id, name } = device;
  const [renaming, setRenaming] = useState(false);
  return (
    <CredentialRow
      credential={device}
      consequence="It is signed out at once, and gets no more notifications. To come back it needs a new link or code."
      onRevoke={() => call('device.revoke', { device: id })}
    >
      <IconButton icon={Pencil} label={`Rename ${name}`} onClick={() => setRenaming(true)} />
      {renaming && (
        <RenameDialog
          title="Rename the device"
          name={name}
          onRename={(typed) => call('device.rename', { device: id, name: typed })}
          onClose={() => setRenaming(false)}
        />
      )}
    </CredentialRow>
  );
}

export function Devices() {
  // Use is no event, so the list is read anew each time that it is shown.
  const list = useOperation('device.list', {}, { staleTime: 0 });
  const devices = list.data;
  const [pairing, setPairing] = useState(false);
  return (
    <Section
      title="Devices"
      about={`Signed in until unused for ${DEVICE_IDLE_DAYS} days.`}
      action={
        <Button icon={QrCode} disabled={!devices} onClick={() => setPairing(true)}>
          Pair a device
        </Button>
      }
    >
      <PartNotLoaded what="The devices" query={list} />
      <Rows>
        {devices?.map((device) => (
          <DeviceRow key={device.id} device={device} />
        ))}
      </Rows>
      {pairing && devices && <PairDialog devices={devices} onClose={() => setPairing(false)} />}
    </Section>
  );
}
