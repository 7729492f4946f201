import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  type ApprovalRequest,
  type Confirmation,
  type ConnectionAction,
  describePlace,
  type FileEdit,
  type FolderStatus,
  oneLine,
  type ToolAction,
} from '../../contract/index.ts';
import { relativeTo } from '../transcript/patch.ts';
import { cx } from '../ui/classes.ts';
import { onDemand } from '../ui/on-demand.tsx';
import { excerpt, fromFirstChange, reveal, revealLine } from './reveal.ts';

const Diff = onDemand(() => import('../transcript/diff.tsx'));
const Markdown = onDemand(() => import('../transcript/markdown.tsx'));

const PEEK_LINES = 4;
const LINE_PX = 20;
const DIFF_FRAME_PX = 31;

const sandboxes = { none: 'None', 'read-only': 'May write nothing', workspace: 'May write inside the folder' };

function Accordion({ open, onToggle, children }: { open: boolean; onToggle(): void; children: ReactNode }) {
  return (
    <button
      type="button"
      aria-expanded={open}
      aria-keyshortcuts="E"
      onClick={onToggle}
      className="pointer-coarse:-m-2 box-content inline-flex h-6 pointer-coarse:p-2 shrink-0 items-center gap-0.5 rounded font-medium text-muted text-xs hover:text-ink"
    >
      <ChevronRight size={12} aria-hidden className={cx(open && 'rotate-90')} />
      {children}
    </button>
  );
}

/** Drawn strictly from left to right, in the order in which a program reads it. */
function Literal({ text, whole }: { text: string; whole: boolean }) {
  const { start, rest } = whole ? { start: text, rest: 0 } : excerpt(text);
  return (
    <pre className="wrap-anywhere whitespace-break-spaces rounded-md bg-sunken px-2 py-1 text-xs leading-5">
      <bdo dir="ltr">{reveal(start)}</bdo>
      {rest > 0 && (
        <span className="font-medium font-sans text-warn">
          {' '}
          … {rest.toLocaleString()} more {rest === 1 ? 'character' : 'characters'}
        </span>
      )}
    </pre>
  );
}

/** Its height is known before its content has loaded, so that nothing below it moves. */
function Peek({ height, cut, children }: { height: number; cut: boolean; children: ReactNode }) {
  return (
    <div style={{ height }} className={cx('overflow-hidden', cut && 'mask-b-from-[calc(100%-0.75rem)]')}>
      {children}
    </div>
  );
}

const revealEdit = (edit: FileEdit): FileEdit => ({
  ...edit,
  path: revealLine(edit.path),
  movedTo: edit.movedTo && revealLine(edit.movedTo),
  patch: reveal(edit.patch.replaceAll('\r\n', '\n')),
});

function Edits({ edits, root, whole }: { edits: FileEdit[]; root: string | undefined; whole: boolean }) {
  const [first] = edits;
  if (whole || !first) return edits.map((edit) => <Diff key={edit.path} edit={revealEdit(edit)} root={root} />);
  const paths = edits.map(({ path }) => revealLine(relativeTo(root, path)));
  const patch = fromFirstChange(first.patch);
  const lines = patch.trimEnd().split('\n', PEEK_LINES + 2).length - 1;
  return (
    <>
      {edits.length > 1 && <Literal text={`${edits.length} files: ${paths.join(', ')}`} whole={false} />}
      <Peek height={DIFF_FRAME_PX + Math.min(lines, PEEK_LINES) * LINE_PX} cut={lines > PEEK_LINES}>
        <Diff edit={revealEdit({ ...first, patch })} root={root} />
      </Peek>
    </>
  );
}

function textOf(action: ToolAction | ConnectionAction): string {
  if (action.kind === 'connection') return action.text;
  if (action.kind === 'command') return action.command;
  if (action.kind === 'read') return action.paths.map(revealLine).join('\n');
  return action.kind === 'other' ? action.input : '';
}

function placeOf(cwd: string, folder: FolderStatus | undefined, machine = folder?.host): string {
  const inside = folder && (cwd === folder.path || relativeTo(folder.path, cwd) !== cwd);
  return (inside ? folder.name + cwd.slice(folder.path.length) : cwd) + (machine ? ` on ${machine}` : '');
}

export function ToolPreview({
  request,
  folder,
}: {
  request: ApprovalRequest & { type: 'tool' };
  folder?: FolderStatus;
}) {
  const [whole, setWhole] = useState(false);
  const { action, tool, title, reason, why } = request;
  const cwd = action.kind === 'command' ? action.cwd : request.cwd;
  const facts = {
    Reason: reason,
    'Asked because': why,
    Directory: action.kind !== 'connection' && cwd,
    Sandbox: action.kind === 'command' && sandboxes[action.sandbox],
  };
  return (
    <>
      {action.kind === 'write' && action.edits.length > 0 ? (
        <Edits edits={action.edits} root={folder?.path} whole={whole} />
      ) : (
        <Literal text={textOf(action) || title || tool} whole={whole} />
      )}
      <div className="flex items-start gap-3">
        <p className="wrap-anywhere min-w-0 py-1 text-muted text-xs">
          <span className="font-medium text-ink">{revealLine(tool)}</span>{' '}
          {revealLine(
            action.kind === 'connection' ? describePlace(action) : `in ${placeOf(cwd, folder, request.machine)}`,
          )}
          {reason && <span className="text-ink"> · {reveal(oneLine(reason, 120))}</span>} · {revealLine(why)}
        </p>
        <Accordion open={whole} onToggle={() => setWhole(!whole)}>
          Details
        </Accordion>
      </div>
      {whole && (
        <dl className="grid grid-cols-[auto_1fr] gap-x-3 gap-y-0.5 text-xs">
          {Object.entries(facts).map(
            ([name, value]) =>
              value && (
                <div key={name} className="contents">
                  <dt className="text-muted">{name}</dt>
                  <dd className="wrap-anywhere">{revealLine(value)}</dd>
                </div>
              ),
          )}
        </dl>
      )}
    </>
  );
}

export function PlanPreview({ plan }: { plan: string }) {
  // One more than it has, for margins and a line that wraps.
  const lines = plan.split('\n', 5).length + Math.ceil(plan.length / 300);
  const [whole, setWhole] = useState(false);
  return (
    <>
      {whole ? (
        <Markdown text={plan} />
      ) : (
        <Peek height={Math.min(lines, 5) * LINE_PX} cut>
          <Markdown text={plan} />
        </Peek>
      )}
      <div className="flex items-start gap-3">
        <p className="py-1 text-muted text-xs">
          <span className="font-medium text-ink">Plan</span> · Accepting it switches the agent to act.
        </p>
        <Accordion open={whole} onToggle={() => setWhole(!whole)}>
          Whole plan
        </Accordion>
      </div>
    </>
  );
}

export function ConfirmPreview({ request: { title, detail } }: { request: Confirmation }) {
  const [whole, setWhole] = useState(false);
  // The first paragraph is the reason to ask. What follows is what would be sent, in an agent's own words.
  const [reason = '', ...paragraphs] = detail.split('\n\n');
  const quoted = paragraphs.join('\n\n');
  const { start, rest } = excerpt(quoted);
  return (
    <>
      <p className="wrap-anywhere pt-1 font-medium">{revealLine(title)}</p>
      <p className="wrap-anywhere whitespace-pre-wrap text-muted">{reveal(reason)}</p>
      {quoted && (
        <blockquote className="wrap-anywhere whitespace-pre-wrap rounded-md bg-sunken px-2 py-1">
          {reveal(whole || rest === 0 ? quoted : `${start}…`)}
        </blockquote>
      )}
      {rest > 0 && (
        <div>
          <Accordion open={whole} onToggle={() => setWhole(!whole)}>
            Whole text
          </Accordion>
        </div>
      )}
    </>
  );
}
