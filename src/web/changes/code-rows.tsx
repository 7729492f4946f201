import type { VirtualItem } from '@tanstack/react-virtual';
import { Fragment, type ReactNode } from 'react';
import { cx } from '../ui/classes.ts';
import { inBlocks, type useRows } from './rows.ts';

interface Props {
  label: string;
  rows: ReturnType<typeof useRows>;
  className: string;
  /** Draws the shown rows of the block that begins at `start`. */
  children(start: number, items: VirtualItem[]): ReactNode;
}

/** Scrolling lines of code, of which only the blocks in view are drawn. */
export function CodeRows({ label, rows: { scroller, shown, canvas, onKeyDown }, className, children }: Props) {
  return (
    <section
      ref={scroller}
      data-roving
      data-entry
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onKeyDown={onKeyDown}
      className={cx('overflow-y-auto font-mono [tab-size:4]', className)}
    >
      <div style={canvas}>
        {inBlocks(shown).map(([start, items]) => (
          <Fragment key={start}>{children(start, items)}</Fragment>
        ))}
      </div>
    </section>
  );
}
