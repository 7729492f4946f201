import type { FormEvent } from 'react';
import { useRef, useState } from 'react';
import { act } from '../../data/api.ts';
import { cx, fieldClass } from '../../ui/classes.ts';

export function QuickAdd({ projectId, onAdded }: { projectId: string; onAdded(id: string): void }) {
  const [title, setTitle] = useState('');
  /** Calls that are under way together may reach the hub in any order, so each waits for the one before. */
  const latest = useRef<Promise<unknown>>(Promise.resolve());
  // The field is free for the next title at once. A refused one comes back before whatever was typed meanwhile.
  async function add(event: FormEvent) {
    event.preventDefault();
    if (!title.trim()) return;
    setTitle('');
    const adding = latest.current.then(() => act('card.add', { project: projectId, title }));
    latest.current = adding;
    const card = await adding;
    if (card) onAdded(card.id);
    else setTitle((typed) => (typed ? `${title} ${typed}` : title));
  }
  return (
    <form onSubmit={add} className="shrink-0 px-2 pb-1.5">
      <input
        aria-label="Quick add"
        placeholder="Add a card…"
        enterKeyHint="done"
        maxLength={200}
        onKeyDown={({ key, currentTarget }) => {
          if (key === 'ArrowDown' || key === 'Escape')
            currentTarget.closest('section')?.querySelector<HTMLElement>('[data-card][tabindex="0"]')?.focus();
        }}
        value={title}
        onChange={({ target }) => setTitle(target.value)}
        className={cx(fieldClass, 'w-full max-sm:min-h-9')}
      />
    </form>
  );
}
