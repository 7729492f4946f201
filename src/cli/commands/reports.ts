import type { Command } from 'commander';
import { onHub } from '../action.ts';
import { formatTime, table } from '../output.ts';

export function addReportCommands(program: Command): void {
  const report = program.command('report').description('read what agents have reported');
  report
    .command('list')
    .description('list the reports, newest first')
    .action(
      onHub(async (call) => {
        const reports = await call('report.list', {});
        const rows = reports.map(({ id, folderName, createdAt, author, title }) => ({
          id,
          folder: folderName,
          when: formatTime(createdAt),
          by: author,
          title,
        }));
        return [reports, table(rows, 'No reports.')];
      }),
    );
  report
    .command('show <id>')
    .description("print a report's Markdown")
    .action(
      onHub(async (call, _, id: string) => {
        const shown = await call('report.get', { id });
        return [shown, shown.markdown];
      }),
    );
  report
    .command('delete <id>')
    .description('delete a report for good')
    .requiredOption('--yes', 'confirm')
    .action(onHub(async (call, _, id: string) => [await call('report.remove', { id }), '']));
}
