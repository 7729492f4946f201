import { Brain, Info, TriangleAlert } from 'lucide-react';
import { memo } from 'react';
import { beginsTurn, formatTokens, type Item, oneLine } from '../../contract/index.ts';
import { MessageActions } from '../history/index.tsx';
import { RelayedMessage, UserText } from '../team/message.tsx';
import { cx } from '../ui/classes.ts';
import { CopyButton } from '../ui/copy-button.tsx';
import { Attachments } from './attachment.tsx';
import { DecisionView } from './decision.tsx';
import { Disclosure } from './disclosure.tsx';
import { terminalText } from './format.ts';
import { LongText } from './long-text.tsx';
import Markdown from './markdown.tsx';
import type { Row } from './rows.ts';
import { ToolCallView } from './tool-call.tsx';
import { TurnEndView } from './turn-end.tsx';

function MessageView({
  item,
  terse,
  sessionId,
}: { item: Extract<Item, { type: 'message' }> } & Pick<Props, 'terse' | 'sessionId'>) {
  const { from } = item;
  if (from.type !== 'user') {
    return (
      <div className={terse ? 'py-1' : 'pt-3 pb-2'}>
        <RelayedMessage from={from} text={item.text} at={item.at} />
      </div>
    );
  }
  const note = item.steered && 'Sent during the turn';
  return (
    <div className={cx('group/message flex items-center justify-end gap-1', terse ? 'py-1' : 'pt-3 pb-2')}>
      {sessionId && beginsTurn(item) && <MessageActions sessionId={sessionId} message={item} />}
      <div
        title={new Date(item.at).toLocaleString()}
        className={cx('min-w-0 max-w-[88%] space-y-1.5 rounded-xl bg-hover px-3', terse ? 'py-1' : 'py-2')}
      >
        <p className={note ? 'text-muted text-xs' : 'sr-only'}>{note || 'You'}</p>
        <Attachments list={item.attachments} />
        {item.text && <UserText text={item.text} />}
      </div>
    </div>
  );
}

function CompactionView({ tokensBefore, tokensAfter }: Extract<Item, { type: 'compaction' }>) {
  const sizes = [
    tokensBefore !== null && `from ${formatTokens(tokensBefore)}`,
    tokensAfter !== null && `to ${formatTokens(tokensAfter)}`,
  ].filter(Boolean);
  return (
    <p className="flex items-center gap-3 py-2 text-muted text-xs before:h-px before:flex-1 before:bg-line after:h-px after:flex-1 after:bg-line">
      Context compacted{sizes.length > 0 && ` ${sizes.join(' ')} tokens`}
    </p>
  );
}

interface Props extends Omit<Row, 'depth'> {
  onToggle(n: number, open: boolean): void;
  /** The session's folder. */
  root?: string;
  /** The session's id, on the last item only. */
  continues?: string;
  /** Given where a message offers to fork and rewind. */
  sessionId?: string;
  terse?: boolean;
}

export const ItemView = memo(({ item, open, nested, onToggle, root, continues, sessionId, terse }: Props) => {
  const toggle = { open, onToggle: () => onToggle(item.n, !open) };
  switch (item.type) {
    case 'message':
      return <MessageView item={item} sessionId={sessionId} terse={terse} />;
    case 'text':
      return (
        <div className={cx('group relative', terse ? 'py-1' : 'py-1.5')}>
          <Markdown text={item.text} streaming={item.streaming} />
          {!terse && !item.streaming && (
            <CopyButton
              label="Copy reply"
              text={item.text}
              className="absolute top-1 -right-8 @max-4xl:hidden opacity-0 focus-visible:opacity-100 group-hover:opacity-100"
            />
          )}
        </div>
      );
    case 'thinking':
      return (
        <div>
          <Disclosure icon={Brain} {...toggle}>
            <span className="font-medium">{item.streaming ? 'Thinking' : 'Thought'}</span>
            {!open && <span className="truncate">{oneLine(item.text, 160).replaceAll('**', '')}</span>}
          </Disclosure>
          {open && (
            <div className="mb-1.5 ml-1.5 border-l pl-[15px] text-muted text-sm">
              <Markdown text={item.text} streaming={item.streaming} />
            </div>
          )}
        </div>
      );
    case 'tool':
      return <ToolCallView call={item} nested={nested} root={root} terse={terse} {...toggle} />;
    case 'decision':
      return <DecisionView item={item} {...toggle} />;
    case 'compaction':
      return <CompactionView {...item} />;
    case 'notice': {
      const Icon = item.level === 'warning' ? TriangleAlert : Info;
      return (
        <div className={cx('flex gap-2 py-1 text-sm', item.level === 'warning' ? 'text-warn' : 'text-muted')}>
          <Icon size={14} aria-hidden className="mt-[3px]" />
          <div className="min-w-0 flex-1">
            <LongText text={terminalText(item.text)} />
          </div>
        </div>
      );
    }
    case 'turn_end':
      return <TurnEndView end={item} continues={continues} />;
  }
});
