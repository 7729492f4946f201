import { OWN_TOOL_PREFIX } from '../../providers/index.ts';

function wordsOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(wordsOf).join(', ');
  if (!(value instanceof Object)) return String(value ?? '');
  return Object.entries(value)
    .flatMap(([field, inner]) => (wordsOf(inner) ? `${field}: ${wordsOf(inner)}` : []))
    .join('; ');
}

function parsed(input: string): unknown {
  try {
    return JSON.parse(input);
  } catch {
    return input;
  }
}

/** Words a call of one of Crewdeck's own tools for a reader, alike for every provider. */
export function labelOf({ name, title, input }: { name: string; title: string; input: string }) {
  if (!name.startsWith(OWN_TOOL_PREFIX)) return { name, title };
  const tool = name.slice(OWN_TOOL_PREFIX.length).replaceAll('_', ' ');
  const details = wordsOf(parsed(input));
  return { name: 'Crewdeck', title: details ? `${tool} (${details})` : tool };
}

/** A call in words that others may read. They may have no grant, so one to a server or a database is without its input. */
export const briefOf = ({ name, title }: { name: string; title: string }): string =>
  `${name} ${title.replace(/^(ssh exec|db \w+) \(.*/s, '$1')}`;
