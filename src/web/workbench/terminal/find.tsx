import { ChevronDown, ChevronUp, X } from 'lucide-react';
import { useEffect, useState } from 'react';
import { IconButton } from '../../ui/button.tsx';
import { cx, fieldClass, popupClass } from '../../ui/classes.ts';
import type { Screen } from './screen.ts';

const MARK = '#d9930d';
const decorations = { matchBorder: MARK, matchOverviewRuler: MARK, activeMatchColorOverviewRuler: MARK };

const focus = (field: HTMLInputElement | null) => field?.focus();

/** Lies over the screen, so that opening it does not resize the PTY. It starts from the latest output. */
export function Find({ screen: { search, emulator }, onClose }: { screen: Screen; onClose(): void }) {
  const [text, setText] = useState('');
  const [result, setResult] = useState({ resultIndex: -1, resultCount: 0 });
  useEffect(() => {
    const listening = search.onDidChangeResults(setResult);
    return () => listening.dispose();
  }, [search]);

  const earlier = (wanted = text) => search.findPrevious(wanted, { decorations });
  const later = () => search.findNext(text, { decorations });
  function close(): void {
    search.clearDecorations();
    emulator.focus();
    onClose();
  }
  const { resultIndex, resultCount } = result;
  return (
    <search className={cx(popupClass, 'absolute top-2 right-4 z-20 flex max-w-[calc(100%-2rem)] items-center p-1')}>
      <input
        ref={focus}
        aria-label="Find in the terminal"
        placeholder="Find"
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          earlier(target.value);
        }}
        onKeyDown={({ key, shiftKey }) => {
          if (key === 'Escape') close();
          if (key === 'Enter') (shiftKey ? later : earlier)();
        }}
        className={cx(fieldClass, 'w-44 min-w-0')}
      />
      <output className="w-20 shrink-0 text-center text-muted text-xs">
        {text &&
          (resultCount === 0
            ? 'No match'
            : resultIndex < 0
              ? `${resultCount}+`
              : `${resultIndex + 1} of ${resultCount}`)}
      </output>
      <IconButton icon={ChevronUp} label="Earlier match" onClick={() => earlier()} />
      <IconButton icon={ChevronDown} label="Later match" onClick={later} />
      <IconButton icon={X} label="Close find" onClick={close} />
    </search>
  );
}
