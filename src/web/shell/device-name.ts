/** The first match counts, since a browser also claims to be those that follow it. */
const BROWSERS = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari|AppleWebKit/ };
const SYSTEMS = { iPhone: /iPhone/, iPad: /iPad/, Android: /Android/, Mac: /Mac/, Windows: /Win/, Linux: /Linux|X11/ };

const firstOf = (names: Record<string, RegExp>) =>
  Object.entries(names).find(([, pattern]) => pattern.test(navigator.userAgent))?.[0];

export function deviceName(): string {
  const program = matchMedia('(display-mode: standalone)').matches ? 'App' : (firstOf(BROWSERS) ?? 'Browser');
  return [program, firstOf(SYSTEMS)].filter(Boolean).join(' on ');
}
