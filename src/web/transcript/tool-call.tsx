import { Bot, FilePen, FileText, LoaderCircle, SquareTerminal, Wrench } from 'lucide-react';
import { useMemo } from 'react';
import { type Item, oneLine, type ToolCall } from '../../contract/index.ts';
import { teamCallOf } from '../team/calls.ts';
import { useScene } from '../team/hooks.ts';
import { PeerLink } from '../team/message.tsx';
import { cx } from '../ui/classes.ts';
import { CopyButton } from '../ui/copy-button.tsx';
import { counted } from '../ui/counted.ts';
import Diff from './diff.tsx';
import { Disclosure, type Toggle } from './disclosure.tsx';
import { terminalText } from './format.ts';
import { relativeTo } from './patch.ts';

const ICONS = { read: FileText, write: FilePen, command: SquareTerminal, other: Wrench };
const TAIL_LINES = 3;

function Status({ status }: Pick<ToolCall, 'status'>) {
  if (status === 'done') return <span className="sr-only">Done</span>;
  if (status === 'running')
    return <LoaderCircle size={13} role="img" aria-label="Running" className="text-accent motion-safe:animate-spin" />;
  const label = { failed: 'Failed', denied: 'Denied', cancelled: 'Cancelled' }[status];
  return <span className={cx('shrink-0 text-xs', status !== 'cancelled' && 'text-danger')}>{label}</span>;
}

/** With `live`, it keeps to its end as it grows: a reversed column scrolls from the bottom. */
function Block({ label, text, live }: { label: 'input' | 'output'; text: string; live?: boolean }) {
  return (
    <div className={cx('relative rounded-lg border', label === 'output' && 'bg-sunken')}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div tabIndex={0} className={cx('flex max-h-72 overflow-y-auto', live ? 'flex-col-reverse' : 'flex-col')}>
        <pre className="wrap-anywhere whitespace-pre-wrap py-1.5 pr-10 pl-3 text-xs leading-5">{text}</pre>
      </div>
      <CopyButton label={`Copy ${label}`} text={text} className="absolute top-0.5 right-1.5" />
    </div>
  );
}

function describeStep(item: Item | undefined): string {
  if (item?.type === 'tool') return `${item.name} ${item.title}`;
  return item && 'text' in item ? oneLine(item.text, 200) : '';
}

interface Props extends Toggle {
  call: ToolCall;
  nested?: Item[];
  root?: string;
  /** Closed, it is one line and no more. */
  terse?: boolean;
}

export function ToolCallView({ call, nested, root, terse, ...toggle }: Props) {
  const { kind, edits, status } = call;
  const names = useScene((scene) => scene.names);
  const team = useMemo(() => teamCallOf(call, names), [call, names]);
  const { name, title } = team ?? call;
  const input = team?.text ?? call.input;
  const printed = team?.answer ?? call.output;
  const output = useMemo(() => terminalText(printed), [printed]);
  const running = status === 'running';
  const wentWrong = status === 'failed' || status === 'denied';
  const steps = nested?.filter((item) => item.type === 'tool').length;
  // A diff says what an edit did, and a subagent's last words are its result.
  const outputRepeats = !wentWrong && (edits.length > 0 || nested?.at(-1)?.type === 'text');
  const glimpse =
    nested && running
      ? describeStep(nested.at(-1))
      : (kind === 'command' || wentWrong) &&
        output.slice(-2000).split('\n').filter(Boolean).slice(-TAIL_LINES).join('\n');
  return (
    <div>
      <Disclosure icon={nested ? Bot : (team?.icon ?? ICONS[kind])} {...toggle}>
        <span className="max-w-[60%] shrink-0 truncate font-medium text-ink">{name}</span>
        <span className={cx('truncate', kind !== 'other' && 'font-mono text-xs')}>{relativeTo(root, title)}</span>
        {!!steps && <span className="shrink-0 text-xs">{counted(steps, 'step')}</span>}
        {team?.held && <span className="shrink-0 text-warn text-xs">Held by the loop guard</span>}
        <Status status={status} />
      </Disclosure>
      {toggle.open ? (
        <div className="space-y-1.5 pt-0.5 pb-1.5 @md:pl-5.5">
          {team?.peerId && names.has(team.peerId) && (
            <p className="text-muted text-xs">
              Open <PeerLink id={team.peerId} otherwise="" />
            </p>
          )}
          {edits.map((edit) => (
            <Diff key={edit.path} edit={edit} root={root} />
          ))}
          {edits.length === 0 && input && <Block label="input" text={input} />}
          {output && !outputRepeats && <Block label="output" text={output} live={running} />}
          {!output && !outputRepeats && !running && <p className="text-muted text-xs">No output</p>}
        </div>
      ) : (
        glimpse &&
        !terse && (
          <pre className="mb-1 ml-1.5 overflow-hidden text-ellipsis border-l pl-[15px] text-muted text-xs leading-5">
            {glimpse}
          </pre>
        )
      )}
    </div>
  );
}
