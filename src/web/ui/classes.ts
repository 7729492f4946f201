export const cx = (...names: (string | false | null | undefined)[]): string => names.filter(Boolean).join(' ');

/** For `input`, `textarea` and `select`. */
export const fieldClass =
  'min-h-7 rounded-md border border-line-strong bg-surface px-2 py-[3px] text-ink disabled:opacity-60 pointer-coarse:min-h-9 pointer-coarse:py-[7px] max-sm:text-[16px] [&:is(select)]:pr-6';

export const popupClass = 'rounded-lg border border-line-strong/60 bg-raised shadow-popup outline-none';
