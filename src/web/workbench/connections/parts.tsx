import { type Connection, connectionKindNames } from '../../../contract/index.ts';
import { KindIcon } from './chips.tsx';

export function ConnectionTitle({ connection: { name, kind } }: { connection: Connection }) {
  return (
    <span className="flex items-center gap-2">
      <KindIcon kind={kind} size={14} />
      <span className="truncate">{name}</span>
      <span className="shrink-0 font-normal text-muted text-xs">{connectionKindNames[kind]}</span>
    </span>
  );
}
