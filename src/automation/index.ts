import { Refusal } from '../contract/index.ts';
import type { Charter } from '../team/index.ts';
import { Alarm } from './alarm.ts';
import type { Dependencies } from './context.ts';
import { createFires } from './orchestrators/fires.ts';
import { orchestratorHandlers } from './orchestrators/handlers.ts';
import { Records } from './orchestrators/records.ts';
import { createStatus } from './orchestrators/status.ts';
import { brainTools } from './orchestrators/tools.ts';
import { followSessions } from './orchestrators/triggers.ts';
import { repeatHandlers } from './repeats/handlers.ts';
import { Repeats } from './repeats/repeats.ts';

export type Automation = ReturnType<typeof createAutomation>;

export function createAutomation(context: Dependencies) {
  const repeats = new Repeats(context);
  const records = new Records(context, () => alarm.wake());
  const status = createStatus(context, records);
  const fires = createFires(context, records, status);
  const alarm: Alarm = new Alarm(
    context.clock,
    () => records.all().some((row) => row.status === 'active'),
    (calendar) => records.all().map((row) => fires.check(row, calendar)),
  );
  records.budgets.onChange(() => alarm.wake());
  followSessions(context, records, status, fires);

  return {
    handlers: {
      ...repeatHandlers(context, repeats),
      ...orchestratorHandlers(context, records, status, fires),
      ...brainTools(context, records, status),
    },
    /** The terms of a team that a brain leads, or one of its sessions that has left it or outlived it. */
    charterOf(teamId: string): Charter | undefined {
      const row = records.find(records.ownerOf(teamId) ?? '');
      if (!row) return undefined;
      return {
        approval: row.approval,
        assertRoom(sessionId) {
          if (records.crewOf(row).filter(({ id }) => id !== sessionId).length < row.maxSessions) return;
          const cap = `This orchestrator may have ${row.maxSessions} sessions.`;
          throw new Refusal('conflict', `${cap} Give the work to one that you have, with a new hat if need be.`);
        },
        created: (sessionId) => records.own(row.id, sessionId),
      };
    },
    start(): void {
      repeats.alarm.start();
      alarm.start();
    },
    close(): void {
      repeats.alarm.close();
      alarm.close();
    },
  };
}
