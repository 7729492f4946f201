import { useEffect, useRef, useState } from 'react';
import { limits, type Task } from '../../../contract/index.ts';
import { PartNotLoaded } from '../../changes/parts.tsx';
import { call } from '../../data/api.ts';
import { terminalText } from '../../transcript/format.ts';
import { PlainText } from '../../transcript/long-text.tsx';

/** Fetches only what is new, one request at a time. `cut`: the start of the log is no longer kept. */
function useLog({ id, outputChars }: Task) {
  const [log, setLog] = useState({ text: '', next: 0, cut: false });
  const [error, setError] = useState<Error | null>(null);
  const fetching = useRef(false);
  useEffect(() => {
    if (fetching.current || log.next >= outputChars) return;
    fetching.current = true;
    call('task.output', { id, from: log.next }).then(
      ({ text, from, next }) => {
        fetching.current = false;
        const whole = (from === log.next ? log.text : '') + text;
        const kept = whole.slice(-limits.taskLogChars);
        setError(null);
        if (next > log.next) setLog({ text: kept, next, cut: kept.length < next });
      },
      (cause: Error) => {
        fetching.current = false;
        setError(cause);
      },
    );
  }, [id, outputChars, log]);
  return { ...log, error, refetch: () => setLog({ ...log }) };
}

/** It keeps to its end as it grows: a reversed column scrolls from the bottom. */
export function TaskLog({ task }: { task: Task }) {
  const { text, cut, ...query } = useLog(task);
  return (
    <div
      role="log"
      aria-label={`Output of ${task.command}`}
      aria-live="off"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      data-entry
      className="flex min-h-0 flex-1 flex-col-reverse overflow-y-auto bg-sunken px-3 py-1.5 text-xs leading-5"
    >
      <div className="mb-auto">
        {cut && <p className="text-muted">Earlier output is no longer kept.</p>}
        {task.outputChars === 0 && <p className="text-muted">No output{task.status === 'running' && ' yet'}.</p>}
        <div className="font-mono">
          <PlainText text={terminalText(text)} />
        </div>
        <PartNotLoaded what="The log" query={query} />
      </div>
    </div>
  );
}
