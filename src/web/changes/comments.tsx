import { MessageSquare, Trash2 } from 'lucide-react';
import { useRef } from 'react';
import { oneLine } from '../../contract/index.ts';
import { call } from '../data/api.ts';
import { createPreference, useStore } from '../data/store.ts';
import type { PatchLine } from '../transcript/patch.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { cx, fieldClass } from '../ui/classes.ts';
import { counted } from '../ui/counted.ts';
import { Field, FormDialog } from '../ui/form.tsx';
import { toast } from '../ui/toast.tsx';
import { showDialog } from './dialog-host.tsx';
import { linesOf } from './diff-rows.ts';
import { useViewKeys } from './keys.tsx';

const QUOTED_CHARS = 300;

interface Draft {
  sessionId: string;
  fileId: number;
  path: string;
  side: 'before' | 'after';
  line: number;
  /** What the line said, which tells whether it is still that line. */
  code: string;
  text: string;
}

export const drafts = createPreference<Draft[]>('comments', []);
const summaries = createPreference<Record<string, string | undefined>>('commentSummaries', {});
/** The draft whose box takes the focus when it appears. Boxes also appear as the diff scrolls, and then must not. */
let begun: Draft | undefined;

const keyOf = ({ fileId, side, line, code }: Draft) => `${fileId} ${side} ${line} ${code}`;
const placeOf = ({ path, side, line }: Draft) => `${path}, ${side === 'before' ? 'old ' : ''}line ${line}`;
const discard = (gone: Draft[]) => drafts.set(drafts.get().filter((draft) => !gone.includes(draft)));

export const isOn = ({ side, line, code }: Draft, row: PatchLine): boolean =>
  row[side] === line && row.text.slice(0, QUOTED_CHARS) === code;

export function beginComment(file: Pick<Draft, 'sessionId' | 'fileId' | 'path'>, { before, after, text }: PatchLine) {
  const side = after ? 'after' : 'before';
  const draft: Draft = { ...file, side, line: after ?? before ?? 1, code: text.slice(0, QUOTED_CHARS), text: '' };
  const earlier = drafts.get().find((other) => keyOf(other) === keyOf(draft));
  // A copy of the earlier draft has its box drawn again, and so focused.
  const own = { ...(earlier ?? draft) };
  begun = own;
  drafts.set(earlier ? drafts.get().map((other) => (other === earlier ? own : other)) : [...drafts.get(), own]);
}

/** Saved as it is typed. `onLeave` gives the focus back. */
export function CommentBox({ draft, onLeave }: { draft: Draft; onLeave?(from: HTMLElement): void }) {
  function remove(from: HTMLElement) {
    onLeave?.(from);
    discard([draft]);
    if (draft.text) toast('Comment deleted.', { undo: () => drafts.set([...drafts.get(), draft]) });
  }
  return (
    <div className="flex items-start gap-1 font-sans text-sm">
      <textarea
        ref={(box) => {
          if (!box || begun !== draft) return;
          begun = undefined;
          box.focus();
          box.setSelectionRange(box.value.length, box.value.length);
        }}
        aria-label={`Comment on ${placeOf(draft)}`}
        placeholder="What should the agent change? Comments are sent together."
        value={draft.text}
        onChange={({ target }) =>
          drafts.set(drafts.get().map((other) => (other === draft ? { ...draft, text: target.value } : other)))
        }
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
          if (key === 'Escape' || (onLeave && key === 'Enter' && (ctrlKey || metaKey)))
            (draft.text ? onLeave : remove)?.(currentTarget);
        }}
        className={cx(fieldClass, 'field-sizing-content min-h-12! min-w-0 max-w-2xl flex-1 resize-none')}
      />
      <IconButton icon={Trash2} label="Delete comment" onClick={({ currentTarget }) => remove(currentTarget)} />
    </div>
  );
}

/** The hub quotes a comment's line by its number, so one whose line has since changed brings its own quote. */
async function send(sessionId: string, own: Draft[], summary: string): Promise<void> {
  const written = own.filter(({ text }) => text.trim());
  const lines = new Map<number, PatchLine[]>();
  for (const fileId of new Set(written.map((draft) => draft.fileId)))
    lines.set(fileId, linesOf(await call('changes.hunks', { fileId }).catch(() => [])));
  const placed = written.filter((draft) => lines.get(draft.fileId)?.some((line) => isOn(draft, line)));
  const moved = written
    .filter((draft) => !placed.includes(draft))
    .map((draft) => `${placeOf(draft)}, as it was then:\n> ${draft.code}\n\n${draft.text}`);
  await call('changes.comment', {
    sessionId,
    summary: [summary, ...moved].join('\n\n'),
    comments: placed.map(({ fileId, side, line, text }) => ({ fileId, side, line, text })),
  });
  discard(own);
  summaries.set({ ...summaries.get(), [sessionId]: undefined });
}

const useDrafts = (sessionId: string) => useStore(drafts).filter((draft) => draft.sessionId === sessionId);

function SendDialog({ sessionId, author, onClose }: { sessionId: string; author: string; onClose(): void }) {
  const own = useDrafts(sessionId);
  const summary = useStore(summaries)[sessionId] ?? '';
  return (
    <FormDialog
      wide
      title={`Send comments to ${author}`}
      action="Send"
      aside="They go as one message."
      disabled={!summary.trim() && !own.some(({ text }) => text.trim())}
      onSubmit={() => send(sessionId, own, summary).then(() => toast(`Sent to ${author}.`))}
      onClose={onClose}
    >
      <Field label="Summary (optional)">
        <textarea
          rows={2}
          value={summary}
          onChange={({ target }) => summaries.set({ ...summaries.get(), [sessionId]: target.value })}
        />
      </Field>
      {own.map((draft) => (
        <div key={keyOf(draft)} className="flex flex-col gap-1">
          <p className="wrap-anywhere font-medium text-xs">{placeOf(draft)}</p>
          <code className="truncate text-muted text-xs">{oneLine(draft.code, 120)}</code>
          <CommentBox draft={draft} />
        </div>
      ))}
    </FormDialog>
  );
}

export function SendComments({ sessionId, author }: { sessionId: string; author: string }) {
  const count = useDrafts(sessionId).filter(({ text }) => text.trim()).length;
  const button = useRef<HTMLButtonElement>(null);
  const open = () => showDialog((close) => <SendDialog sessionId={sessionId} author={author} onClose={close} />);
  useViewKeys(button, { S: open });
  if (count === 0) return null;
  const label = `Send ${counted(count, 'comment')}…`;
  return (
    <Button ref={button} icon={MessageSquare} aria-label={label} className="@max-xl:order-last" onClick={open}>
      <span className="@max-xl:hidden">{label}</span>
      <span className="@xl:hidden">Send</span>
    </Button>
  );
}
