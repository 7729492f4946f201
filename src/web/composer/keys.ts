import type { KeyboardEvent } from 'react';

/** Safari ends the composition before it reports the Enter that did so, which then has this code. */
const IME_KEY = 229;

export const isComposing = (event: KeyboardEvent): boolean =>
  event.nativeEvent.isComposing || event.keyCode === IME_KEY;

/** Enter submits, except with Shift or on a touch screen, whose keyboard has no other way to a new line. */
export function submits(event: KeyboardEvent): boolean {
  if (event.key !== 'Enter' || event.shiftKey || event.altKey || isComposing(event)) return false;
  return event.ctrlKey || event.metaKey || !matchMedia('(pointer: coarse)').matches;
}
