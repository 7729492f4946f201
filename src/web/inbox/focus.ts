import { type KeyboardEvent, type RefObject, useCallback, useEffect, useLayoutEffect, useRef } from 'react';
import { createStore } from '../data/store.ts';

/** An inbox that is in view takes the focus and clears this at once; a hidden one does when it is shown. */
export const focusWanted = createStore(false);

const STEPS: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

const cardsIn = (inbox: HTMLElement | null) => [...(inbox?.querySelectorAll<HTMLElement>('[data-approval]') ?? [])];

/** The inbox's keyboard: arrows to move, and where the focus goes when its request has closed. */
export function useInboxFocus(inbox: RefObject<HTMLElement | null>, ids: string[]) {
  const focused = useRef<{ id: string; index: number }>(undefined);
  const answered = useRef<string>(undefined);
  const byKeyboard = useRef(false);

  useEffect(() => {
    function takeFocus() {
      if (!focusWanted.get()) return;
      focusWanted.set(false);
      (cardsIn(inbox.current)[0] ?? inbox.current)?.focus();
    }
    takeFocus();
    return focusWanted.subscribe(takeFocus);
  }, [inbox]);

  useLayoutEffect(() => {
    const last = focused.current;
    if (!last || ids.includes(last.id)) return;
    focused.current = undefined;
    if (document.activeElement !== document.body) return;
    // If it closed by itself the user may be in mid-word, and those letters must not answer the next request.
    const cards = byKeyboard.current && answered.current === last.id ? cardsIn(inbox.current) : [];
    (cards[last.index] ?? cards.at(-1) ?? inbox.current)?.focus();
  }, [ids, inbox]);

  const indexOfFocus = () => cardsIn(inbox.current).findIndex((card) => card.contains(document.activeElement));

  return {
    onAnswer: useCallback((id: string) => {
      answered.current = id;
    }, []),
    handlers: {
      onFocus() {
        const index = indexOfFocus();
        const id = ids[index];
        if (id) focused.current = { id, index };
      },
      onPointerDownCapture() {
        byKeyboard.current = false;
      },
      onKeyDownCapture() {
        byKeyboard.current = true;
      },
      onKeyDown(event: KeyboardEvent) {
        const { key, target, currentTarget } = event;
        const step = STEPS[key];
        if (!step || event.ctrlKey || event.metaKey || event.altKey) return;
        if (target instanceof HTMLInputElement || !currentTarget.contains(target as Node)) return;
        if (target === currentTarget && !key.startsWith('Arrow')) return;
        event.preventDefault();
        cardsIn(inbox.current)[indexOfFocus() + step]?.focus();
      },
    },
  };
}
