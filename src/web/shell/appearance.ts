import { useSyncExternalStore } from 'react';
import { createPreference } from '../data/store.ts';

export const theme = createPreference<'system' | 'light' | 'dark'>('theme', 'system');

export function applyTheme(): void {
  const apply = () => document.documentElement.setAttribute('data-theme', theme.get());
  theme.subscribe(apply);
  apply();
}

/** Tailwind's `max-sm`. */
export const phone = matchMedia('(width < 40rem)');

function watchPhone(listener: () => void) {
  phone.addEventListener('change', listener);
  return () => phone.removeEventListener('change', listener);
}

export const useIsPhone = () => useSyncExternalStore(watchPhone, () => phone.matches);
