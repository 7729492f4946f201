import { LoaderCircle } from 'lucide-react';
import { useEffect } from 'react';
import { ChangeDialogs } from '../changes/dialog-host.tsx';
import { queryClient, token, useOperation } from '../data/api.ts';
import { board, connected } from '../data/live.ts';
import { useStore } from '../data/store.ts';
import { InboxWatch } from '../inbox/watch.tsx';
import { watchAttention } from '../notify/attention.ts';
import { onDemand } from '../ui/on-demand.tsx';
import { Boundary } from './boundary.tsx';
import { newAgentOpen, overlay } from './navigation.ts';
import { listenForShortcuts } from './shortcuts.ts';
import { Sidebar } from './sidebar.tsx';
import { Workspace } from './workspace/index.tsx';

const SignedOut = onDemand(() => import('./signed-out.tsx'));
const NewAgent = onDemand(() => import('../new-agent/index.tsx'));
const overlays = {
  palette: onDemand(() => import('../palette/index.tsx')),
  keys: onDemand(() => import('../palette/keys.tsx')),
};

// Only a keyboard needs it.
addEventListener(
  'keydown',
  () =>
    import('./keep-focus.ts').then(
      ({ keepFocus }) => keepFocus(),
      () => {},
    ),
  { once: true, capture: true },
);

/** It floats over the tabs. A phone has none, so there it is a bar that covers nothing. */
const pillClass =
  'order-first flex h-7 shrink-0 items-center justify-center gap-2 border-warn/30 border-b bg-warn-soft px-3 text-warn sm:fixed sm:inset-x-0 sm:top-1 sm:z-50 sm:mx-auto sm:w-fit sm:rounded-full sm:border';

/** Nearly every view names a folder, and most have no place of their own to say that they cannot. */
function Incomplete() {
  if (!useOperation('folder.list', {}).isError) return null;
  const reload = () => queryClient.refetchQueries({ predicate: ({ state }) => state.status === 'error' });
  return (
    <div role="status" className={pillClass}>
      Part of this page did not load.
      <button type="button" className="h-full font-medium underline" onClick={reload}>
        Retry
      </button>
    </div>
  );
}

function Reconnecting() {
  if (useStore(connected)) return <Incomplete />;
  return (
    <div role="status" className={`pointer-events-none ${pillClass}`}>
      <LoaderCircle size={14} aria-hidden className="motion-safe:animate-spin" />
      Reconnecting. Is Crewdeck still running?
    </div>
  );
}

function Shell() {
  const creating = useStore(newAgentOpen);
  const Overlay = useStore(overlay, (name) => name && overlays[name]);
  useEffect(() => listenForShortcuts(overlays.palette.preload), []);
  useEffect(watchAttention, []);
  return (
    <div className="flex min-h-0 flex-1 max-sm:flex-col-reverse">
      <Sidebar />
      <main className="min-h-0 min-w-0 flex-1 bg-surface">
        <Boundary>
          <Workspace />
        </Boundary>
      </main>
      <InboxWatch />
      <ChangeDialogs />
      <Boundary className="fixed inset-0 z-40">
        {creating && <NewAgent />}
        {Overlay && <Overlay />}
      </Boundary>
    </div>
  );
}

export function App() {
  const credential = useStore(token);
  const waiting = useStore(board, (value) => value?.approvals.length);
  useEffect(() => {
    document.title = credential && waiting ? `(${waiting}) Crewdeck` : 'Crewdeck';
  }, [credential, waiting]);
  return (
    <Boundary>
      {credential ? (
        <>
          {/* Another token is another socket, to which every view must subscribe anew. */}
          {waiting !== undefined && <Shell key={credential} />}
          <Reconnecting />
        </>
      ) : (
        <SignedOut />
      )}
    </Boundary>
  );
}
