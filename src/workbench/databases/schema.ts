import { type Cell, queryLimits, type Table } from '../../contract/index.ts';
import type { Link } from './link.ts';

export async function schemaOf(link: Link, signal: AbortSignal): Promise<Table[]> {
  const bounds = { seconds: queryLimits.seconds, limit: queryLimits.maxPageRows, signal };
  const tables = new Map<string, Table>();
  const add = ([schema, table, view, name, type, nullable, primary, references]: Cell[]) => {
    const key = JSON.stringify([schema, table]);
    const entry = tables.get(key) ?? { schema: String(schema), name: String(table), view: !!view, columns: [] };
    tables.set(key, entry);
    entry.columns.push({
      name: String(name),
      type: String(type),
      nullable: !!nullable,
      primary: !!primary,
      references: references ? String(references) : null,
    });
  };
  let page = await link.read((driver) => driver.schemaSql, bounds, true);
  for (;;) {
    page.rows.forEach(add);
    if (!page.next) return [...tables.values()];
    page = await link.next(page.next, bounds);
  }
}
