import type { Item } from '../../contract/index.ts';

export interface Row {
  item: Item;
  /** How many subagents deep it is. */
  depth: number;
  open: boolean;
  /** What the subagent of this call has produced. */
  nested?: Item[];
}

const opensItself = (item: Item) => item.type === 'tool' && item.status === 'done' && item.edits.length > 0;
export const isBlank = (item: Item) => (item.type === 'text' || item.type === 'thinking') && !/\S/.test(item.text);

/**
 * The items in reading order: a subagent's follow its call if that is open, however they interleave in time. The list
 * is flat, so that a subagent of any length is virtualised too. `toggled` holds what the user has opened or closed.
 */
export function toRows(items: Item[], toggled: ReadonlyMap<number, boolean>): Row[] {
  const first = items[0]?.n ?? 1;
  const children = new Map<number | null, Item[]>();
  for (const item of items) {
    if (isBlank(item)) continue;
    const parent = item.parent !== null && item.parent >= first ? item.parent : null;
    const siblings = children.get(parent);
    if (siblings) siblings.push(item);
    else children.set(parent, [item]);
  }
  const rows: Row[] = [];
  const add = (item: Item, depth: number) => {
    const nested = children.get(item.n);
    const open = toggled.get(item.n) ?? opensItself(item);
    rows.push({ item, depth, open, nested });
    if (open) for (const child of nested ?? []) add(child, depth + 1);
  };
  for (const item of children.get(null) ?? []) add(item, item.parent === null ? 0 : 1);
  return rows;
}
