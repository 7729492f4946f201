import { ChevronDown } from 'lucide-react';
import type { Session } from '../../contract/index.ts';
import { useBoard } from '../data/live.ts';
import { Button } from '../ui/button.tsx';
import { counted } from '../ui/counted.ts';
import { Menu, MenuCheckbox, MenuSeparator } from '../ui/menu.tsx';

/** A list stays a list when its agents leave the board: an empty one means nobody. */
export type Choice = 'all' | string[];

export function recipientsOf(sessions: Session[], choice: Choice): Session[] {
  const chosen = choice === 'all' ? undefined : new Set(choice);
  return sessions.filter(
    ({ id, kind, onBoard }) => onBoard && kind !== 'worker' && kind !== 'subagent' && (!chosen || chosen.has(id)),
  );
}

export const countAgents = (count: number): string => counted(count, 'agent');

interface Props {
  choice: Choice;
  onChange(choice: Choice): void;
}

function Options({ choice, onChange }: Props) {
  const sessions = useBoard((board) => board.sessions);
  const agents = recipientsOf(sessions, 'all').sort(
    (a, b) => a.title.localeCompare(b.title) || a.createdAt - b.createdAt,
  );
  const chosen = choice === 'all' ? [] : recipientsOf(sessions, choice).map(({ id }) => id);
  return (
    <>
      <MenuCheckbox checked={choice === 'all'} closeOnClick onCheckedChange={() => onChange('all')}>
        Everyone on the board
      </MenuCheckbox>
      <MenuSeparator />
      {agents.map(({ id, title, providerId }) => (
        <MenuCheckbox
          key={id}
          checked={chosen.includes(id)}
          onCheckedChange={(checked) => onChange(checked ? [...chosen, id] : chosen.filter((other) => other !== id))}
        >
          <span className="truncate">{title}</span>
          <span className="ml-auto pl-3 text-muted text-xs">{providerId}</span>
        </MenuCheckbox>
      ))}
    </>
  );
}

export function Recipients({ choice, onChange }: Props) {
  const label = useBoard(({ sessions }) => {
    const recipients = recipientsOf(sessions, choice);
    const [first, second] = recipients;
    if (choice === 'all') return `all (${recipients.length})`;
    return second ? countAgents(recipients.length) : (first?.title ?? 'nobody');
  });
  return (
    <Menu
      align="start"
      trigger={
        <Button className="max-w-48">
          <span className="truncate">
            <span className="font-normal text-muted">To:</span> {label}
          </span>
          <ChevronDown size={12} aria-hidden className="-mr-0.5 text-muted" />
        </Button>
      }
    >
      <Options choice={choice} onChange={onChange} />
    </Menu>
  );
}
