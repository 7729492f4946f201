import { useEffect, useState } from 'react';
import { encode } from 'uqr';
import { type Credential, PAIRING_MINUTES, type Pairing, Refusal } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { useOperation } from '../data/api.ts';
import { Button } from '../ui/button.tsx';
import { Command } from '../ui/command.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { toast } from '../ui/toast.tsx';

/** Black on white in either theme, as not every camera reads an inverted code. */
function Qr({ text }: { text: string }) {
  const { data, size } = encode(text, { border: 4, ecc: 'M' });
  const squares = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ''))).join('');
  return (
    <svg role="img" aria-label="QR code" viewBox={`0 0 ${size} ${size}`} shapeRendering="crispEdges">
      <rect width={size} height={size} fill="#fff" />
      <path d={squares} fill="#000" />
    </svg>
  );
}

function Offer({ pairing: { url, code }, onRenew }: { pairing: Pairing; onRenew(): void }) {
  const [expired, setExpired] = useState(false);
  // Counted here, since this device's clock may differ from the hub's.
  useEffect(() => {
    const timer = setTimeout(setExpired, PAIRING_MINUTES * 60_000, true);
    return () => clearTimeout(timer);
  }, []);
  return (
    <div className="flex flex-col items-center gap-3 text-center">
      <div className="grid size-60 items-center overflow-hidden rounded-lg border">
        {expired ? (
          <Button className="mx-auto" onClick={onRenew}>
            Make a new code
          </Button>
        ) : (
          <Qr text={url} />
        )}
      </div>
      <p className="break-words text-muted">
        {expired ? 'This code has expired.' : "Scan it with the device's camera."} Or open{' '}
        <span className="text-ink">{new URL(url).origin}</span> there and type:
      </p>
      <div className="flex items-center gap-1 pl-8">
        <code className={`select-all font-mono text-xl tracking-wider ${expired ? 'text-muted line-through' : ''}`}>
          {code}
        </code>
        <CopyButton label="Copy the link" text={url} />
      </div>
      <p className="text-muted text-xs">
        It works once, for {PAIRING_MINUTES} minutes. Whoever uses it can run commands as you.
      </p>
    </div>
  );
}

function Unreachable() {
  return (
    <div className="flex flex-col gap-3 text-muted">
      <p>Only this machine can reach Crewdeck. With Tailscale on both devices, offer it to your own network:</p>
      <Command text={`tailscale serve --bg ${location.port}`} />
      <p>Then start Crewdeck again with the address that this prints:</p>
      <Command text={`crewdeck --port ${location.port} --public-url https://…`} />
      <p>Any other HTTPS proxy or tunnel works in the same way, and so do certificate files of your own.</p>
    </div>
  );
}

/** Closes when a device joins the `devices`. */
export function PairDialog({ devices, onClose }: { devices: Credential[]; onClose(): void }) {
  const once = { gcTime: 0, staleTime: 'static' } as const;
  const { data: pairing, error, refetch } = useOperation('auth.pair', {}, once);
  const [before] = useState(devices);
  const joined = devices.find(({ id }) => !before.some((known) => known.id === id));
  useEffect(() => {
    if (!joined) return;
    toast(`${joined.name} is signed in.`);
    onClose();
  }, [joined, onClose]);
  return (
    <Dialog title="Pair a device" onClose={onClose}>
      {pairing && <Offer key={pairing.code} pairing={pairing} onRenew={() => refetch()} />}
      {error instanceof Refusal && error.code === 'conflict' ? (
        <Unreachable />
      ) : (
        <PartNotLoaded what="The code" query={{ error, refetch }} />
      )}
    </Dialog>
  );
}
