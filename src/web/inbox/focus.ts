import { type KeyboardEvent, type RefObject, useCallback, useEffect, useLayoutEffect, useRef } from 'react';
import { openView } from '../shell/navigation.ts';
import { isTextField } from './keys.tsx';

const STEPS: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

const cardsIn = (inbox: HTMLElement | null) => [...(inbox?.querySelectorAll<HTMLElement>('[data-approval]') ?? [])];

/** The inbox's keyboard: Alt+I to reach it, arrows to move, and where the focus goes when its request has closed. */
export function useInboxFocus(inbox: RefObject<HTMLElement | null>, ids: string[]) {
  const focused = useRef<{ id: string; index: number }>(undefined);
  const answered = useRef<string>(undefined);
  const byKeyboard = useRef(false);

  // Not a bare letter: a word typed outside a field must not spell a way to the inbox and then an answer.
  useEffect(() => {
    function reach(event: globalThis.KeyboardEvent) {
      if (!event.altKey || event.ctrlKey || event.metaKey || event.code !== 'KeyI') return;
      // On a Mac these keys also start an accented letter.
      if (event.key === 'Dead' && event.target && isTextField(event.target)) return;
      event.preventDefault();
      const focus = () => (cardsIn(inbox.current)[0] ?? inbox.current)?.focus();
      if (inbox.current?.checkVisibility({ visibilityProperty: true })) return focus();
      openView({ name: 'board' });
      requestAnimationFrame(focus);
    }
    addEventListener('keydown', reach);
    return () => removeEventListener('keydown', reach);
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
