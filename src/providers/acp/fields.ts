import type { ToolCallContent } from '@agentclientprotocol/sdk';

/** Reads a field that the protocol leaves untyped. */
export function valueAt(value: unknown, ...path: (string | number)[]): unknown {
  return path.reduce<unknown>((inner, key) => (inner instanceof Object ? Reflect.get(inner, key) : undefined), value);
}

export function stringAt(value: unknown, ...path: (string | number)[]): string | undefined {
  const found = valueAt(value, ...path);
  return typeof found === 'string' ? found : undefined;
}

export const textOf = (content: ToolCallContent[] | null | undefined): string =>
  (content ?? [])
    .flatMap((part) => (part.type === 'content' && part.content.type === 'text' ? part.content.text : []))
    .join('\n');

export const diffsOf = (content: ToolCallContent[] | null | undefined) =>
  (content ?? []).filter((part) => part.type === 'diff');
