import { stripVTControlCharacters } from 'node:util';
import type { VerifyRun } from '../../contract/index.ts';
import type { Access } from '../../folders/index.ts';
import { CappedText } from '../../text/index.ts';
import type { Context } from '../context.ts';
import type { ProjectRow } from '../project-records.ts';
import { verifyRuns } from '../tables.ts';

export interface Site extends Access {
  cwd: string;
  /** Runs first. */
  setup?: string | null;
}

/** Runs the project's verify command in the sandbox, and keeps its log with the card. Gives the command that failed, if one did. Throws if `signal` aborts. */
export async function verify(
  { store, folders, clock, cards }: Context,
  run: { project: ProjectRow; cardId: string; subject: VerifyRun['subject']; signal: AbortSignal },
  { cwd, setup, ...access }: Site,
): Promise<{ command: string; output: string } | undefined> {
  const { project, cardId, subject } = run;
  const host = folders.hostOf(folders.get(project.folderId));
  const at = clock.now();
  const log = new CappedText();
  const timeout = new AbortController();
  const cancel = clock.after(project.verifyMinutes * 60_000, () => timeout.abort());
  const signal = AbortSignal.any([run.signal, timeout.signal]);
  const failed = await host.sandbox
    .around(access, async (launcher) => {
      for (const command of [setup, project.verify].flatMap((line) => line || [])) {
        log.append(`$ ${command}\n`);
        const code = await host.shell(command, {
          cwd,
          launcher,
          signal,
          env: { CI: 'true' },
          onOutput: (text) => log.append(text),
        });
        if (code === 0) continue;
        log.append(
          timeout.signal.aborted ? `\nStopped after ${project.verifyMinutes} minutes.\n` : `\nExit code ${code}\n`,
        );
        return command;
      }
      return undefined;
    })
    .finally(cancel);
  run.signal.throwIfAborted();

  const output = stripVTControlCharacters(String(log));
  store.transaction(() => {
    store.db
      .insert(verifyRuns)
      .values({ cardId, subject, passed: !failed, output, at, durationMs: clock.now() - at })
      .run();
    cards.touch(cardId);
  });
  return failed ? { command: failed, output } : undefined;
}
