import { ArrowRightLeft, FileJson, FileText, GitBranch, Import, SquareTerminal, Undo2 } from 'lucide-react';
import type { Input, Item, ProviderKind, Session } from '../../contract/index.ts';
import { showDialog } from '../changes/dialog-host.tsx';
import { draftOf } from '../composer/draft.ts';
import { act } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { openView } from '../shell/navigation.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { saveFile } from '../ui/download.ts';
import { MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { onDemand } from '../ui/on-demand.tsx';

export type MessageItem = Extract<Item, { type: 'message' }>;

const ImportDialog = onDemand(() => import('./import.tsx'));
const HandOverDialog = onDemand(() => import('./hand-over.tsx'));
const RewindDialog = onDemand(() => import('./rewind.tsx'));
const TerminalDialog = onDemand(() => import('./terminal.tsx'));

async function fork(id: string, before?: MessageItem): Promise<void> {
  const copy = await act('session.fork', { id, before: before?.messageId });
  if (!copy) return;
  if (before?.from.type === 'user') draftOf(copy.id).setText(before.text);
  openView({ name: 'chat', id: copy.id });
}

async function download(input: Input<'session.export'>): Promise<void> {
  const file = await act('session.export', input);
  if (file) saveFile(file.fileName, file.text);
}

async function showTerminal(id: string): Promise<void> {
  const resume = await act('session.terminal', { id });
  if (resume) showDialog((close) => <TerminalDialog {...resume} onClose={close} />);
}

export const ImportButton = () => (
  <Button icon={Import} onClick={() => showDialog((close) => <ImportDialog onClose={close} />)}>
    Import
  </Button>
);

export const ExportItems = ({ id }: { id: string }) => (
  <>
    <MenuItem icon={FileText} onClick={() => download({ id, format: 'markdown' })}>
      Export as Markdown
    </MenuItem>
    <MenuItem icon={FileJson} onClick={() => download({ id, format: 'json' })}>
      Export as JSON
    </MenuItem>
  </>
);

/** For a session's menu. */
export function HistoryItems({ session, kind }: { session: Session; kind: ProviderKind | undefined }) {
  const { id } = session;
  return (
    <>
      <MenuSeparator />
      <MenuItem icon={GitBranch} onClick={() => fork(id)}>
        Fork
      </MenuItem>
      <MenuItem
        icon={ArrowRightLeft}
        onClick={() => showDialog((close) => <HandOverDialog session={session} onClose={close} />)}
      >
        Continue on another provider…
      </MenuItem>
      {(kind === 'claude' || kind === 'codex') && (
        <MenuItem icon={SquareTerminal} onClick={() => showTerminal(id)}>
          Resume in a terminal…
        </MenuItem>
      )}
      <ExportItems id={id} />
    </>
  );
}

/** Beside a message that began a turn. Without a pointer that hovers, they are always shown. */
export function MessageActions({ sessionId, message }: { sessionId: string; message: MessageItem }) {
  const rewinds = useBoard((board) =>
    board.sessions.some(({ id, kind }) => id === sessionId && kind === 'interactive'),
  );
  const rewind = () => showDialog((close) => <RewindDialog sessionId={sessionId} message={message} onClose={close} />);
  return (
    <div className="flex shrink-0 pointer-fine:opacity-0 focus-within:opacity-100 group-hover/message:opacity-100">
      <IconButton icon={GitBranch} label="Fork before this message" onClick={() => fork(sessionId, message)} />
      {rewinds && <IconButton icon={Undo2} label="Rewind to before this message" onClick={rewind} />}
    </div>
  );
}
