import '@xterm/xterm/css/xterm.css';
import './screen.css';
import { FitAddon } from '@xterm/addon-fit';
import { SearchAddon } from '@xterm/addon-search';
import { Terminal } from '@xterm/xterm';
import { MAX_TERMINAL_SIZE, SCROLLBACK_LINES } from '../../../contract/index.ts';
import { createPreference, createStore } from '../../data/store.ts';
import { theme } from '../../shell/appearance.ts';
import { toast } from '../../ui/toast.tsx';
import { linkTerminal } from './link.ts';
import { currentTheme } from './theme.ts';

const FONT = '"JetBrains Mono Variable", ui-monospace, monospace';
const FONT_PX = 12;

// The emulator measures its cells once.
await document.fonts.load(`${FONT_PX}px ${FONT}`).catch(() => {});

export const readsAloud = createPreference('terminal.screenReader', false);

export type Screen = ReturnType<typeof createScreen>;

/** The emulator does not scroll by touch. */
function scrollByTouch(host: HTMLElement, emulator: Terminal, signal: AbortSignal): void {
  host.addEventListener(
    'pointerdown',
    ({ pointerType, pointerId, clientY }) => {
      if (pointerType !== 'touch') return;
      const [top, linePx] = [emulator.buffer.active.viewportY, host.clientHeight / emulator.rows];
      // The row under the finger is replaced as it scrolls.
      host.setPointerCapture(pointerId);
      host.onpointermove = (move) => emulator.scrollToLine(Math.round(top + (clientY - move.clientY) / linePx));
      host.onlostpointercapture = () => {
        host.onpointermove = null;
      };
    },
    { signal },
  );
}

/** A terminal of the hub, drawn in `host`. */
export function createScreen(id: string, host: HTMLElement, onFind: () => void, onLeave: () => void) {
  const emulator = new Terminal({
    fontFamily: FONT,
    fontSize: FONT_PX,
    lineHeight: 1.15,
    scrollback: SCROLLBACK_LINES,
    minimumContrastRatio: 4.5,
    allowProposedApi: true,
    logLevel: 'off',
  });
  const [fit, search] = [new FitAddon(), new SearchAddon()];
  for (const addon of [fit, search]) emulator.loadAddon(addon);
  const ended = new AbortController();
  const { signal } = ended;
  const [linked, selected, control] = [createStore(true), createStore(false), createStore(false)];

  function configure(): void {
    emulator.options = { theme: currentTheme(), screenReaderMode: readsAloud.get() };
  }
  configure();
  emulator.open(host);
  emulator.textarea?.setAttribute('aria-label', 'Terminal input. Shift+Escape leaves it.');
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', configure, { signal });
  const stops = [theme.subscribe(configure), readsAloud.subscribe(configure)];

  /** A PTY has one size: that of the viewer that was last opened, resized or used. */
  let wanted = { cols: emulator.cols, rows: emulator.rows };
  function claimSize(): void {
    const { cols = 0, rows = 0 } = fit.proposeDimensions() ?? {};
    if (!host.clientHeight || !(cols > 0 && rows > 0)) return;
    wanted = { cols: Math.min(cols, MAX_TERMINAL_SIZE.cols), rows: Math.min(rows, MAX_TERMINAL_SIZE.rows) };
    link.send({ type: 'size', ...wanted });
  }
  const link = linkTerminal(id, emulator, (isLinked) => {
    linked.set(isLinked);
    if (isLinked) claimSize();
  });
  const resizing = new ResizeObserver(claimSize);
  resizing.observe(host);
  host.addEventListener('focusin', claimSize, { signal });
  emulator.onKey(() => (wanted.cols !== emulator.cols || wanted.rows !== emulator.rows) && claimSize());

  emulator.onData((text) => {
    const withControl = control.get() && /^[@-_a-z]$/.test(text);
    control.set(false);
    link.type(withControl ? Uint8Array.of(text.charCodeAt(0) & 0x1f) : new TextEncoder().encode(text));
  });
  emulator.onBinary((text) => link.type(Uint8Array.from(text, (character) => character.charCodeAt(0))));
  emulator.onSelectionChange(() => selected.set(emulator.hasSelection()));
  scrollByTouch(host, emulator, signal);
  host.addEventListener('click', () => emulator.focus(), { signal });

  /** The selection or, since a finger cannot make one, what is in view. */
  function excerpt(): string {
    if (emulator.hasSelection()) return emulator.getSelection();
    const { viewportY } = emulator.buffer.active;
    emulator.selectLines(viewportY, viewportY + emulator.rows - 1);
    const text = emulator.getSelection().trimEnd();
    emulator.clearSelection();
    return text;
  }

  async function withClipboard(work: (clipboard: Clipboard) => Promise<unknown>): Promise<void> {
    try {
      await work(navigator.clipboard);
    } catch {
      toast("The browser gives this page no clipboard. Use the browser's own Copy and Paste.", { tone: 'danger' });
    }
  }
  const copy = () => withClipboard((clipboard) => clipboard.writeText(excerpt()).then(() => emulator.clearSelection()));

  /** Once it has been left, Tab passes through it until it is clicked or typed in again. */
  let left = false;
  host.addEventListener(
    'pointerdown',
    () => {
      left = false;
    },
    { signal },
  );
  emulator.onKey(() => {
    left = false;
  });

  emulator.attachCustomKeyEventHandler((event) => {
    const key = event.key.toLowerCase();
    if (key === 'tab' && (left || !linked.get())) return false;
    const finds = key === 'f' && (event.metaKey || (event.ctrlKey && event.shiftKey));
    const copies = key === 'c' && event.ctrlKey && (event.shiftKey || emulator.hasSelection());
    // A program cannot tell this from a plain Escape, so it loses no key.
    const leaves = key === 'escape' && event.shiftKey;
    if (event.type !== 'keydown' || !(finds || copies || leaves)) return true;
    event.preventDefault();
    if (finds) onFind();
    else if (leaves) {
      left = true;
      onLeave();
    } else void copy();
    return false;
  });

  return {
    emulator,
    search,
    linked,
    selected,
    /** The next letter is typed with Ctrl. */
    control,
    excerpt,
    copy,
    paste: () => withClipboard(async (clipboard) => emulator.paste(await clipboard.readText())),
    close(): void {
      ended.abort();
      for (const stop of stops) stop();
      resizing.disconnect();
      link.close();
      emulator.dispose();
    },
  };
}
