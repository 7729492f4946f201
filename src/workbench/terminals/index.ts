import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { type Folder, type Handlers, Refusal, type Terminal, type TerminalSize } from '../../contract/index.ts';
import type { Folders } from '../../folders/index.ts';
import { type Clock, newId, reportFault, type Store } from '../../store/index.ts';
import type { Offers } from '../previews/offers.ts';
import type { Screen } from './screen.ts';
import type { Shell } from './shell.ts';

const MAX_TERMINALS = 50;
const FIRST_SIZE: TerminalSize = { cols: 100, rows: 30 };

interface Dependencies {
  store: Store;
  clock: Clock;
  folders: Folders;
  offers: Offers;
  startShell(folder: Folder, size: TerminalSize): Promise<Shell>;
}

export function createTerminals({ store, clock, folders, offers, startShell }: Dependencies) {
  const all = new Map<string, { terminal: Terminal; screen: Screen }>();
  const changed = () => store.emitLatest('terminals', () => ({ type: 'list.changed', resource: 'terminal' }));
  const list = () => [...all.values()].map(({ terminal }) => terminal);
  let closed = false;

  function get(id: string) {
    const found = all.get(id);
    if (!found) throw new Refusal('not_found', `id: there is no terminal "${id.slice(0, 100)}".`, 'id');
    return found;
  }

  function freeTitle({ name }: Folder): string {
    let title = name;
    for (let count = 2; list().some((other) => other.title === title); count++) title = `${name} ${count}`;
    return title;
  }

  async function open(folder: Folder, title: string | undefined): Promise<Terminal> {
    if (all.size >= MAX_TERMINALS)
      throw new Refusal('conflict', `${MAX_TERMINALS} terminals are open. Close one first.`);
    const { Screen } = await import('./screen.ts');
    const shell = await startShell(folder, FIRST_SIZE);
    const id = newId('y');
    const terminal: Terminal = {
      id,
      folderId: folder.id,
      title: title ?? freeTitle(folder),
      running: true,
      exitCode: null,
      createdAt: clock.now(),
    };
    const [decoder, watch] = [new StringDecoder(), offers.watch(id, folder.id)];
    const screen = new Screen(shell, FIRST_SIZE, {
      onOutput: (data) => watch(decoder.write(data)),
      onInput: () => offers.doubt(id),
    });
    all.set(id, { terminal, screen });
    Promise.all([shell.ended, screen.complete]).then(([exitCode]) => {
      Object.assign(terminal, { running: false, exitCode });
      offers.withdraw(id);
      if (all.has(id)) changed();
    }, reportFault);
    if (closed) await close(id);
    else changed();
    return terminal;
  }

  async function close(id: string): Promise<null> {
    const { screen } = get(id);
    all.delete(id);
    offers.withdraw(id);
    if (!closed) changed();
    await screen.close();
    return null;
  }

  store.listen((_, event) => {
    if (event.type !== 'list.changed' || event.resource !== 'folder') return;
    for (const { id, folderId } of list()) if (!folders.find(folderId)) close(id).catch(reportFault);
  });

  const handlers = {
    'terminal.list': list,
    'terminal.open': ({ folder, title }) => open(folders.get(folder), title),
    'terminal.rename': ({ id, title }) => {
      changed();
      return Object.assign(get(id).terminal, { title });
    },
    'terminal.type': ({ id, text }) => {
      const { terminal, screen } = get(id);
      if (!terminal.running) throw new Refusal('conflict', "id: this terminal's shell has ended.", 'id');
      if (!screen.type(text)) throw new Refusal('conflict', 'text: the program is not reading what is typed.', 'text');
      return null;
    },
    'terminal.read': ({ id }) => ({ text: get(id).screen.text() }),
    'terminal.close': ({ id }) => close(id),
  } satisfies Partial<Handlers>;

  return {
    handlers,
    /** Takes a WebSocket request that is known to be the user's. */
    async accept(id: string, request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
      const { acceptViewer } = await import('./socket.ts');
      acceptViewer(get(id).screen, request, socket, head);
    },
    async close(): Promise<void> {
      closed = true;
      await Promise.all([...all.keys()].map(close));
    },
  };
}
