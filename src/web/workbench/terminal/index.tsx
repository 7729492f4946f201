import { Copy, Ellipsis, Pencil, Plus, Search, Send, Trash2 } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import type { Terminal } from '../../../contract/index.ts';
import { showDialog } from '../../changes/dialog-host.tsx';
import { KeyHints } from '../../changes/keys.tsx';
import { Notice } from '../../changes/parts.tsx';
import { useOperation } from '../../data/api.ts';
import { useStore } from '../../data/store.ts';
import { activeView } from '../../shell/history.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Menu, MenuCheckbox, MenuItem, MenuSeparator } from '../../ui/menu.tsx';
import { headClass, Listed, Place } from '../panel-parts.tsx';
import { OfferButtons } from '../preview/offers.tsx';
import { describeEnd, endTerminal, openTerminal, renameTerminal } from './actions.tsx';
import { Find } from './find.tsx';
import { createScreen, readsAloud, type Screen } from './screen.ts';
import { SendDialog } from './send.tsx';
import { TouchKeys } from './touch-keys.tsx';

const KEYS = { 'Shift Esc': 'leave the terminal', 'Ctrl Shift F': 'find', 'Ctrl Shift C': 'copy' };

function Controls({ terminal, screen, onFind }: { terminal: Terminal; screen: Screen; onFind(): void }) {
  const what = useStore(screen.selected) ? 'selection' : 'screen';
  const aloud = useStore(readsAloud);
  function send(): void {
    const excerpt = screen.excerpt();
    showDialog((close) => <SendDialog terminal={terminal} excerpt={excerpt} onClose={close} />);
  }
  return (
    <>
      {useStore(screen.linked) ? (
        <OfferButtons sourceId={terminal.id} />
      ) : (
        <output className="shrink-0 text-warn text-xs">Reconnecting…</output>
      )}
      <div className="flex shrink-0">
        <IconButton icon={Search} label="Find (Ctrl+Shift+F)" onClick={onFind} />
        <IconButton icon={Copy} label={`Copy the ${what}`} onClick={screen.copy} />
        <IconButton icon={Send} label={`Send the ${what} to an agent`} onClick={send} />
        <Menu trigger={<IconButton icon={Ellipsis} label="Terminal actions" />}>
          <MenuItem icon={Plus} onClick={() => openTerminal(terminal.folderId)}>
            New terminal here
          </MenuItem>
          <MenuItem icon={Pencil} onClick={() => renameTerminal(terminal)}>
            Rename
          </MenuItem>
          <MenuCheckbox checked={aloud} onCheckedChange={readsAloud.set}>
            Screen reader mode
          </MenuCheckbox>
          <MenuSeparator />
          <MenuItem danger icon={Trash2} onClick={() => endTerminal(terminal)}>
            Close terminal
          </MenuItem>
        </Menu>
      </div>
    </>
  );
}

function Shown({ terminal }: { terminal: Terminal }) {
  const { id, title, folderId, running } = terminal;
  const host = useRef<HTMLDivElement>(null);
  const foot = useRef<HTMLElement>(null);
  const [screen, setScreen] = useState<Screen>();
  /** Counts the requests, so that each one puts the focus in the field. */
  const [finding, setFinding] = useState(0);
  useEffect(() => {
    if (!host.current) return undefined;
    const created = createScreen(
      id,
      host.current,
      () => setFinding((count) => count + 1),
      () => foot.current?.focus(),
    );
    setScreen(created);
    // Arrow keys that step through the tabs must not end up in a shell.
    if (activeView.get().id === id && !document.activeElement?.matches('[role=tab]:focus-visible'))
      created.emulator.focus();
    return () => {
      setFinding(0);
      created.close();
    };
  }, [id]);

  return (
    <>
      <div className={headClass}>
        <Place title={title} folderId={folderId} />
        {screen && <Controls terminal={terminal} screen={screen} onFind={() => setFinding(finding + 1)} />}
      </div>
      <div className="relative isolate min-h-0 flex-1">
        {screen && finding > 0 && <Find key={finding} screen={screen} onClose={() => setFinding(0)} />}
        <div ref={host} className="absolute inset-y-2 right-0 left-3 touch-pinch-zoom overflow-hidden" />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: where the focus rests once it has left the terminal */}
      <section ref={foot} aria-label="Below the terminal" tabIndex={0} className="shrink-0">
        <KeyHints of={KEYS} />
      </section>
      {running ? (
        screen && <TouchKeys screen={screen} />
      ) : (
        <Notice actions={<Button onClick={() => openTerminal(folderId)}>New terminal</Button>}>
          {describeEnd(terminal)}.
        </Notice>
      )}
    </>
  );
}

export default function TerminalView({ id }: { id: string }) {
  return (
    <Listed
      what="terminal"
      id={id}
      query={useOperation('terminal.list', {})}
      gone="It was closed, or it ended with the hub."
    >
      {(terminal) => <Shown terminal={terminal} />}
    </Listed>
  );
}
