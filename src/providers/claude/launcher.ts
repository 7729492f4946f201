import { prewarm, type Query, query, type SpareProcess } from '@anthropic-ai/claude-agent-sdk/core';
import { reportFault } from '../../store/index.ts';
import type { DriverOptions, Workplace } from '../driver.ts';
import { folderRules } from './folder.ts';
import { type Callbacks, conversationOptions, type Kind, permissionsWith, writeShellPreamble } from './options.ts';
import { Program } from './program.ts';
import { Sandbox } from './sandbox.ts';

/** A spare starts only after no turn has been starting for this long, since both want the processor. */
const QUIET_MS = 200;

export interface Start extends Workplace {
  resume: string | null;
  model: string | null;
  callbacks: Callbacks;
  /** Is given each process before it starts, so that it can be closed meanwhile. */
  adopt(program: Program): void;
}

interface Spare {
  key: string;
  program: Program;
  parked: Promise<SpareProcess | undefined>;
  /** Those of the conversation that has taken it. */
  callbacks?: Callbacks;
}

const keyOf = ({ trusted, instructions, tools, closed = [] }: Kind) =>
  JSON.stringify([trusted, instructions, closed, tools.map(({ name }) => name)]);

/**
 * Starts the programs of conversations. The spare is parked outside any folder: it reads CLAUDE.md and runs the
 * SessionStart hooks only when it is claimed.
 */
export class Launcher {
  readonly sandbox: Sandbox;
  readonly preamble: string;
  private wanted: Kind | null = null;
  private spare: Spare | undefined;
  private startingTurns = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(readonly driver: DriverOptions) {
    this.sandbox = new Sandbox(driver);
    this.preamble = writeShellPreamble(driver);
  }

  keepSpare(likely: Kind | null): void {
    this.wanted = likely;
    this.reviewSoon();
  }

  /** Keeps a new spare from starting until the result is called. */
  turnStarting(): () => void {
    let open = true;
    this.startingTurns++;
    return () => {
      if (!open) return;
      open = false;
      this.startingTurns--;
      this.reviewSoon();
    };
  }

  /** Resolves once the program is ready for a message. */
  async start(start: Start): Promise<Query> {
    const rules = folderRules(start);
    const overlay = rules && { permissions: permissionsWith(this.driver.dataDir, rules) };
    const place = {
      cwd: start.cwd,
      model: start.model ?? undefined,
      // The program reads an additional directory's CLAUDE.md, and none of its hooks, servers or rules.
      additionalDirectories: start.trusted ? [] : [start.cwd],
    };
    const { spare } = this;
    if (!start.resume && spare?.key === keyOf(start)) {
      this.spare = undefined;
      this.reviewSoon();
      spare.callbacks = start.callbacks;
      start.adopt(spare.program);
      try {
        const parked = await spare.parked;
        const claimed = parked?.claim({ prompt: spare.program.input, options: { ...place, settings: overlay } });
        await parked?.claimed;
        if (claimed) return claimed;
      } catch {
        // It has died, or the folder has settings that only a new process can take.
      }
      void spare.program.close();
    }

    const program = new Program(this.driver);
    start.adopt(program);
    const common = await conversationOptions(this, start, start.callbacks);
    const settings = Object.assign({}, common.settings, overlay);
    const options = { ...program.launch, ...common, ...place, settings, resume: start.resume ?? undefined };
    const started = query({ prompt: program.input, options });
    await program.started(started.initializationResult());
    return started;
  }

  async close(): Promise<void> {
    this.wanted = null;
    clearTimeout(this.timer);
    await this.spare?.program.close();
    await this.driver.processes.kill();
  }

  private reviewSoon(): void {
    clearTimeout(this.timer);
    if (this.wanted || this.spare) this.timer = setTimeout(() => this.review(), QUIET_MS).unref();
  }

  private review(): void {
    const { wanted } = this;
    if (this.spare && (!wanted || this.spare.key !== keyOf(wanted))) {
      this.spare.program.close().catch(reportFault);
      this.spare = undefined;
    }
    if (!wanted || this.spare || this.startingTurns > 0) return;
    const program = new Program(this.driver);
    const callbacks: Callbacks = {
      hook: async (...args) => spare.callbacks?.hook(...args) ?? { continue: false },
      canUseTool: async (...args) => spare.callbacks?.canUseTool(...args) ?? { behavior: 'deny', message: 'No turn.' },
      onElicitation: async (...args) => spare.callbacks?.onElicitation(...args) ?? { action: 'decline' },
      callTool: async (...args) => spare.callbacks?.callTool(...args) ?? { text: 'No turn.', isError: true },
    };
    const parked = conversationOptions(this, wanted, callbacks)
      .then((common) => prewarm({ options: { ...program.launch, ...common } }))
      // Whatever kept it from starting will be shown by the conversation that starts without it.
      .catch(() => undefined);
    const spare: Spare = { key: keyOf(wanted), program, parked };
    this.spare = spare;
  }
}
