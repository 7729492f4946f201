import { useState } from 'react';
import { type Card, cardName } from '../../../contract/index.ts';
import { stepFocus } from '../../changes/rows.ts';
import { cx, fieldClass } from '../../ui/classes.ts';
import type { Cards } from '../live.ts';
import { ColumnMark } from '../marks.tsx';
import { isOpen, matcher } from '../order.ts';

const SHOWN = 50;

interface Props {
  cards: Cards;
  /** The card that is being edited. */
  ownId?: string;
  value: string[];
  onChange(ids: string[]): void;
}

export function DependsOn({ cards, ownId, value, onChange }: Props) {
  const [search, setSearch] = useState('');
  // The ticked cards come first, as of the last search: a row must not jump when it is ticked.
  const [first, setFirst] = useState(() => new Set(value));
  // Until the user looks for one, other cards would read as dependencies.
  const [browsing, setBrowsing] = useState(false);
  const rank = (card: Card) => (first.has(card.id) ? 0 : isOpen(card) ? 1 : 2);
  const others = [...cards.values()].filter(({ id }) => id !== ownId);
  const found = others
    .filter(browsing ? matcher(search) : ({ id }) => first.has(id) || value.includes(id))
    .sort((a, b) => rank(a) - rank(b) || b.number - a.number);
  const shown = found.filter(({ id }, index) => index < SHOWN || first.has(id) || value.includes(id));
  return (
    <fieldset data-roving onKeyDown={stepFocus} className="flex min-w-0 flex-col gap-1">
      <legend className="mb-1 font-medium text-xs">
        Depends On {value.length > 0 && <span className="font-normal text-muted">{value.length}</span>}
      </legend>
      {others.length > 0 && (
        <input
          data-stop
          type="search"
          aria-label="Find a card"
          placeholder="Find a card that must be done first"
          onFocus={() => setBrowsing(true)}
          value={search}
          onChange={({ target }) => {
            setSearch(target.value);
            setFirst(new Set(value));
          }}
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          className={cx(fieldClass, 'w-full')}
        />
      )}
      <div className="max-h-38 overflow-y-auto">
        {shown.map((card, index) => (
          <label
            key={card.id}
            title={cardName(card)}
            className="flex h-7 items-center gap-2 rounded-md px-1 hover:bg-hover max-sm:h-9"
          >
            <input
              data-stop
              tabIndex={index === 0 ? 0 : -1}
              type="checkbox"
              checked={value.includes(card.id)}
              onChange={({ target }) =>
                onChange(target.checked ? [...value, card.id] : value.filter((id) => id !== card.id))
              }
            />
            <span className="min-w-0 flex-1 truncate">
              <span className="text-muted">#{card.number}</span> {card.title}
            </span>
            <ColumnMark column={card.column} />
          </label>
        ))}
      </div>
      <p role="status" className="text-muted text-xs empty:hidden">
        {found.length > shown.length &&
          `${(found.length - shown.length).toLocaleString('en')} more. Type to narrow the list.`}
        {others.length === 0
          ? 'The project has no other card yet.'
          : browsing && found.length === 0 && 'No card matches.'}
      </p>
    </fieldset>
  );
}
