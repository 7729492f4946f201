import type { Output } from '../../contract/index.ts';
import { Command } from '../ui/command.tsx';
import { Dialog } from '../ui/dialog.tsx';

export default function TerminalDialog({
  command,
  variables,
  onClose,
}: Output<'session.terminal'> & { onClose(): void }) {
  return (
    <Dialog wide title="Resume in a terminal" onClose={onClose}>
      <div className="flex flex-col gap-3">
        <Command text={command} />
        {variables.length > 0 && <p>Also set what the provider sets: {variables.join(', ')}.</p>}
        <p className="text-muted">
          Run it on the machine that Crewdeck runs on, and leave the program before you write here again. Crewdeck's
          approvals do not apply there, and those turns will be in neither this transcript nor its changes.
        </p>
      </div>
    </Dialog>
  );
}
