import { Box, ExternalLink, MonitorOff, PlugZap, RotateCw, ShieldBan } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import type { Preview, PreviewRoute } from '../../../contract/index.ts';
import { barClass, NotLoaded } from '../../changes/parts.tsx';
import { call, queryClient, useOperation } from '../../data/api.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { cx, fieldClass } from '../../ui/classes.ts';
import { Empty } from '../../ui/empty.tsx';
import { Problem, useSubmit } from '../../ui/form.tsx';
import { Segmented } from '../../ui/segmented.tsx';
import { Listed } from '../panel-parts.tsx';
import { Frame } from './frame.tsx';
import { shortAddress } from './offers.tsx';

const WIDTHS = { Fit: undefined, Phone: 390, Tablet: 820, Desktop: 1440 };
type Device = keyof typeof WIDTHS;
const devices = (Object.keys(WIDTHS) as Device[]).map((value) => ({ value, name: value }));

/** On any other device, a local address would name that device. */
const onHubMachine = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(location.hostname);

const openTab = (url: string) => open(url, '_blank', 'noopener,noreferrer');

function Page(props: { address: string; route: PreviewRoute; width: number | undefined; reload(): void }) {
  const { url, obstacle } = props.route;
  if (obstacle === 'silent') {
    return (
      <Empty icon={PlugZap} title="Nothing answers there" action={<Button onClick={props.reload}>Try again</Button>}>
        Start the server for {new URL(props.address).host} in a terminal, or correct the address.
      </Empty>
    );
  }
  if (obstacle === 'sandboxed') {
    return (
      <Empty
        icon={Box}
        title="This server runs in a sandbox"
        action={<Button onClick={props.reload}>Try again</Button>}
      >
        A sandboxed task has a network of its own. Ask its agent to start the server outside the sandbox, or start it in
        a terminal.
      </Empty>
    );
  }
  if (obstacle === 'unframeable') {
    return (
      <Empty
        icon={ShieldBan}
        title="This page refuses to be framed"
        action={<Button onClick={() => openTab(url)}>Open in a browser tab</Button>}
      >
        Its server sends X-Frame-Options or frame-ancestors. Turn that off in development to see it here.
      </Empty>
    );
  }
  return <Frame url={url} width={props.width} />;
}

function Shown({ preview: { id, address } }: { preview: Preview }) {
  const [typed, setTyped] = useState<string>();
  const [device, setDevice] = useState<Device>('Fit');
  const [reached, setReached] = useState<{ loads: number; route?: PreviewRoute; error?: Error }>({ loads: 0 });
  const { loads, route, error } = reached;

  /** Without `reload`, a page that is showing stays as it is unless its route has changed. */
  async function reach(reload: boolean): Promise<void> {
    const result = await call('preview.reach', { id }).then(
      (found) => ({ route: found }),
      (failure: Error) => ({ error: failure }),
    );
    setReached((last) => ({ ...result, loads: last.loads + Number(reload) }));
  }
  const offered = useOperation('preview.offers', {}).data?.some(
    (offer) => new URL(offer.address).port === new URL(address).port,
  );
  const look = useEffectEvent(() => onHubMachine && reach(false));
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new address, or a server that has just announced itself, is tried
  useEffect(() => void look(), [address, offered]);

  const { onSubmit, problem } = useSubmit(async () => {
    const updated = await call('preview.update', { id, address: typed ?? address });
    await queryClient.refetchQueries({ queryKey: ['preview.list'] });
    setTyped(undefined);
    if (updated.address === address) await reach(true);
  });

  if (!onHubMachine) {
    return (
      <Empty icon={MonitorOff} title="This preview shows only on the hub's machine">
        From this device, {shortAddress(address)} would name the device itself, and Crewdeck does not open your dev
        server to the network. To see it here, let the server listen on the network and open it in a browser tab.
      </Empty>
    );
  }
  return (
    <>
      <h2 className="sr-only">Preview</h2>
      <form onSubmit={onSubmit} className={cx(barClass, '!px-2 !py-1')}>
        <div className="flex min-w-0 flex-1 basis-56 items-center gap-1">
          <IconButton icon={RotateCw} label="Reload" onClick={() => reach(true)} />
          <input
            aria-label="Address"
            inputMode="url"
            spellCheck={false}
            value={typed ?? address}
            onChange={({ target }) => setTyped(target.value)}
            className={cx(fieldClass, 'min-w-0 flex-1')}
          />
          <IconButton
            icon={ExternalLink}
            label="Open in a browser tab"
            disabled={!route}
            onClick={() => route && openTab(route.url)}
          />
        </div>
        <Segmented<Device> label="Width" value={device} options={devices} onChange={setDevice} />
        {problem && (
          <div className="basis-full">
            <Problem text={problem} />
          </div>
        )}
      </form>
      {error && <NotLoaded what="The preview" error={error} retry={() => reach(true)} />}
      {route && <Page key={loads} address={address} route={route} width={WIDTHS[device]} reload={() => reach(true)} />}
    </>
  );
}

export default function PreviewView({ id }: { id: string }) {
  return (
    <Listed
      what="preview"
      id={id}
      query={useOperation('preview.list', {})}
      gone="It was removed, or the address is wrong."
    >
      {(preview) => <Shown preview={preview} />}
    </Listed>
  );
}
