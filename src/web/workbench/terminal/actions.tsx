import type { Terminal } from '../../../contract/index.ts';
import { showDialog } from '../../changes/dialog-host.tsx';
import { act, call, queryClient } from '../../data/api.ts';
import { openView } from '../../shell/navigation.ts';
import { FormDialog, RenameDialog } from '../../ui/form.tsx';

export async function openTerminal(folder: string): Promise<void> {
  const opened = await act('terminal.open', { folder });
  if (!opened) return;
  await queryClient.refetchQueries({ queryKey: ['terminal.list'] });
  openView({ name: 'terminal', id: opened.id });
}

export const renameTerminal = ({ id, title }: Terminal) =>
  showDialog((close) => (
    <RenameDialog
      title="Rename terminal"
      name={title}
      onRename={(name) => call('terminal.rename', { id, title: name })}
      onClose={close}
    />
  ));

export const endTerminal = ({ id, title, running }: Terminal) =>
  showDialog((close) => (
    <FormDialog
      danger
      title={`Close ${title}?`}
      action="Close terminal"
      onSubmit={() => call('terminal.close', { id })}
      onClose={close}
    >
      <p>{running ? 'Its shell and everything started in it end, and its output is lost.' : 'Its output is lost.'}</p>
    </FormDialog>
  ));

export const describeEnd = ({ exitCode }: Terminal): string =>
  exitCode === null ? 'Disconnected' : `Exited with code ${exitCode}`;
