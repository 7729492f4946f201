import type { ITheme } from '@xterm/xterm';

const ANSI = {
  black: 'light-dark(#1b1c1f, #3a3b42)',
  red: 'var(--color-danger)',
  green: 'var(--color-ok)',
  yellow: 'var(--color-warn)',
  blue: 'var(--color-pipe)',
  magenta: 'var(--color-subchat)',
  cyan: 'var(--color-band-1)',
  white: '#cfcfd6',
};

const COLOURS = {
  ...ANSI,
  ...Object.fromEntries(
    Object.entries(ANSI).map(([name, value]) => [`bright${name[0]?.toUpperCase()}${name.slice(1)}`, value]),
  ),
  brightBlack: 'var(--color-muted)',
  brightWhite: '#ffffff',
  background: 'var(--color-surface)',
  foreground: 'var(--color-ink)',
  cursor: 'var(--color-accent)',
  cursorAccent: 'var(--color-surface)',
  selectionBackground: 'light-dark(#c9cdf7, #3b4080)',
};

/** The emulator takes no CSS variables, so it gets the app's colours as they are now. */
export function currentTheme(): ITheme {
  const probe = document.body.appendChild(document.createElement('span'));
  const resolved = Object.entries(COLOURS).map(([name, value]) => {
    probe.style.color = value;
    return [name, getComputedStyle(probe).color];
  });
  probe.remove();
  return Object.fromEntries(resolved);
}
