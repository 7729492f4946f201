#!/usr/bin/env node
import { Command, CommanderError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf, Refusal } from '../contract/index.ts';
import { addAccessCommands } from './commands/access.ts';
import { addApprovalCommands } from './commands/approvals.ts';
import { addBackupCommands } from './commands/backup.ts';
import { addBudgetCommands } from './commands/budgets.ts';
import { addCardCommands } from './commands/cards.ts';
import { addChangeCommands } from './commands/changes.ts';
import { addConnectionCommands } from './commands/connections.ts';
import { addDatabaseCommands } from './commands/databases.ts';
import { addFleetCommands } from './commands/fleet.ts';
import { addFolderCommands } from './commands/folders.ts';
import { addHistoryCommands } from './commands/history.ts';
import { addHubCommands } from './commands/hub.ts';
import { addMessageCommands } from './commands/messages.ts';
import { addNotifyCommands } from './commands/notify.ts';
import { addOrchestratorCommands } from './commands/orchestrators.ts';
import { addProjectCommands } from './commands/projects.ts';
import { addProviderCommands } from './commands/providers.ts';
import { addRepeatCommands } from './commands/repeats.ts';
import { addReportCommands } from './commands/reports.ts';
import { addRunCommand } from './commands/run.ts';
import { addSearchCommand } from './commands/search.ts';
import { addSessionCommands } from './commands/sessions.ts';
import { addSettingsCommands } from './commands/settings.ts';
import { addTeamCommands } from './commands/team.ts';
import { addWorkbenchCommands } from './commands/workbench.ts';
import { groupCommands, hintFor } from './guidance.ts';
import { note, printJson } from './output.ts';

const program = new Command('crewdeck')
  .description(manifest.description)
  .version(manifest.version)
  .addOption(
    new Option('--data-dir <path>', 'where the hub keeps its data (default: ~/.crewdeck)').env('CREWDECK_DATA_DIR'),
  )
  .option('--json', 'print one JSON value')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Add --help for usage.')
  .exitOverride();

addHubCommands(program);
addRunCommand(program);
addHistoryCommands(program, addSessionCommands(program));
addMessageCommands(program);
addTeamCommands(program);
addApprovalCommands(program);
addChangeCommands(program);
addProjectCommands(program);
addCardCommands(program);
addFleetCommands(program);
addReportCommands(program);
addSearchCommand(program);
addBackupCommands(program);
addOrchestratorCommands(program);
addRepeatCommands(program);
addBudgetCommands(program);
addNotifyCommands(program);
addWorkbenchCommands(program);
addFolderCommands(program);
addDatabaseCommands(addConnectionCommands(program));
addProviderCommands(program);
addSettingsCommands(program);
addAccessCommands(program);
groupCommands(program);

// Windows would otherwise start a `git.exe` that lies in a folder before the one on PATH.
if (process.platform === 'win32') process.env.NoDefaultCurrentDirectoryInExePath = '1';

// A reader such as `head` has seen enough, or the terminal has been closed.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    const refusal = error instanceof Refusal ? error : new Refusal('internal', messageOf(error));
    const { code, message, field } = refusal;
    if (program.opts().json) printJson({ error: { code, message, field } });
    note(['crewdeck:', message, hintFor(program, refusal)].filter(Boolean).join(' '));
    process.exitCode = 1;
  }
}
