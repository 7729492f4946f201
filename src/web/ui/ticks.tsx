import { createElement, Fragment } from 'react';

/** A sentence of the hub's, with what it puts in backticks set as code. */
export function Ticks({ text }: { text: string }) {
  const parts = text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? createElement('code', { className: 'font-mono text-xs' }, part) : part));
  return createElement(Fragment, null, ...parts);
}
