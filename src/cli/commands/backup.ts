import type { Command } from 'commander';
import { type Globals, show } from '../action.ts';
import { assertNotAgent, restarted, withAnyHub } from '../connection.ts';
import { dataDirOf, typedPath } from '../paths.ts';

export function addBackupCommands(program: Command): void {
  program
    .command('backup')
    .description("copy the hub's data, while it runs or not")
    .argument('[directory]', 'a new directory (default: under backups/ in the data folder)', typedPath)
    .action(async (directory: string | undefined, _, command: Command) => {
      assertNotAgent();
      const options = command.optsWithGlobals<Globals>();
      const { backUp, backupPlace } = await import('../../server/index.ts');
      const path = directory ?? backupPlace(dataDirOf(options));
      await backUp(dataDirOf(options), path);
      show(options, [{ path }, `Backed up to ${path}\nIt holds the key to your saved secrets, so keep it private.`]);
    });

  program
    .command('restore')
    .description("put a backup in place of the hub's data, which is kept; running turns are interrupted")
    .argument('<directory>', 'a backup', typedPath)
    .action(async (directory: string, _, command: Command) => {
      assertNotAgent();
      const options = command.optsWithGlobals<Globals>();
      const { cancelRestore, prepareDataDir, stageRestore } = await import('../../server/index.ts');
      const dataDir = prepareDataDir(dataDirOf(options));
      const previous = await stageRestore(dataDir, directory);
      // A hub completes the restore as it starts, so one that was running has to start again.
      await withAnyHub(dataDir, async (hub) => {
        if (hub.own) return;
        await hub.call('hub.restart', {}).catch((error: unknown) => {
          cancelRestore(dataDir);
          throw error;
        });
        await restarted(dataDir, hub);
      });
      const said = `Restored ${directory}\nThe data that it replaced is in ${previous}\nAll work is paused. Look it over, then run \`crewdeck resume\`.`;
      show(options, [{ restored: directory, previous }, said]);
    });
}
