import { type RefObject, useEffect, useState } from 'react';

/** Whether the pointer is over an element. Moving onto a menu or a dialog changes nothing. */
export function usePointerOver(ref: RefObject<HTMLElement | null>): boolean {
  const [over, setOver] = useState(false);
  // An element that is removed under the pointer never reports that the pointer left, so the page is asked.
  useEffect(() => {
    const listening = new AbortController();
    const page = document.documentElement;
    const onOver = ({ target }: Event) => {
      if (target instanceof Element && target.closest('#root')) setOver(!!ref.current?.contains(target));
    };
    page.addEventListener('pointerover', onOver, listening);
    page.addEventListener('pointerleave', () => setOver(false), listening);
    return () => {
      listening.abort();
      setOver(false);
    };
  }, [ref]);
  return over;
}

/** The ids of `wanted`, with those already `shown` left in their order and the newcomers last. */
export function keepOrder(shown: string[], wanted: string[]): string[] {
  const staying = new Set(wanted);
  return [...new Set([...shown.filter((id) => staying.has(id)), ...wanted])];
}

/** `wanted`, except that nothing changes places while `held`. A new `version` is let through. */
export function useHeldOrder(wanted: string[], held: boolean, version = ''): string[] {
  const [shown, setShown] = useState({ ids: wanted, version });
  const ids = held && version === shown.version ? keepOrder(shown.ids, wanted) : wanted;
  const same = ids.length === shown.ids.length && ids.every((id, index) => id === shown.ids[index]);
  if (same && version === shown.version) return shown.ids;
  setShown({ ids, version });
  return ids;
}
