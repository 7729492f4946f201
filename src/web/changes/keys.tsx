import { type KeyboardEvent as FieldKey, type RefObject, useEffect, useEffectEvent } from 'react';
import { isTextField, KeyHint } from '../inbox/keys.tsx';

/**
 * Single keys for the view that `part` is in. They work wherever the focus is in its panel, or while nothing has it,
 * and never in a field, a menu or a dialog. Prose that misses its field lands here, so a key that destroys must ask.
 */
export function useViewKeys(part: RefObject<HTMLElement | null>, actions: Record<string, () => unknown>): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const { key, ctrlKey, metaKey, altKey, shiftKey, defaultPrevented } = event;
    const target = event.target as Element;
    // Caps Lock must not turn one key into another.
    const action = actions[(shiftKey ? 'Shift+' : '') + key.toUpperCase()];
    if (!action || ctrlKey || metaKey || altKey || defaultPrevented) return;
    const panel = part.current?.closest('[data-keys]');
    if (!panel || !(panel.contains(target) || target.contains(panel))) return;
    if (isTextField(target) || target.matches('select')) return;
    event.preventDefault();
    // Only moving about is worth repeating while a key is held.
    if (!event.repeat || /^[JK]$/i.test(key)) action();
  });
  useEffect(() => {
    const listening = new AbortController();
    addEventListener('keydown', (event) => onKeyDown(event), listening);
    return () => listening.abort();
  }, []);
}

/** The foot of a view that has keys of its own. Hints that do not fit are left out whole. */
export function KeyHints({ of, aside }: { of: Record<string, string>; aside?: string }) {
  return (
    <div className="flex @max-2xl:hidden h-7 shrink-0 flex-wrap gap-x-3 overflow-hidden border-t px-3 text-muted text-xs pointer-coarse:hidden *:h-7">
      {Object.entries(of).map(([keys, does]) => (
        <KeyHint key={keys} keys={keys}>
          {does}
        </KeyHint>
      ))}
      {aside && <span className="ml-auto leading-7">{aside}</span>}
    </div>
  );
}

/** For a field that filters the list after it: Down or Enter leads to the list's first entry. */
export function enterList(event: FieldKey<HTMLElement>): void {
  if (event.key !== 'ArrowDown' && event.key !== 'Enter') return;
  event.preventDefault();
  const entries = event.currentTarget
    .closest('[data-keys]')
    ?.querySelectorAll<HTMLElement>('[data-card], [data-stop], [role=tree]');
  [...(entries ?? [])].find((entry) => entry.checkVisibility())?.focus();
}
