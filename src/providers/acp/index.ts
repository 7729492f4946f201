import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { NewSessionResponse } from '@agentclientprotocol/sdk';
import { type AcpPreset, type Check, UNGATED } from '../../contract/index.ts';
import type { Driver, DriverOptions } from '../driver.ts';
import { AcpAgent } from './agent.ts';
import { explain, needsLogin } from './failures.ts';
import { gemini } from './gemini.ts';
import { modelChoiceOf } from './models.ts';
import { opencode } from './opencode.ts';
import type { Preset } from './preset.ts';
import { NotInstalled, type Program, type Setup, startProgram } from './program.ts';

type Finding = Omit<Check, 'subject'>;

const PRESETS: Record<AcpPreset, Preset> = { gemini, opencode };

function declared({ greeting: { agentCapabilities: can = {} } }: Program): Finding {
  const missing = [
    !can.loadSession && !can.sessionCapabilities?.resume && 'resume a conversation',
    !can.mcpCapabilities?.http && "use Crewdeck's tools for teams and projects",
    !can.promptCapabilities?.image && 'see images',
  ].filter(Boolean);
  return missing.length > 0
    ? { topic: 'abilities', status: 'warning', detail: `It cannot ${missing.join(', ')} or be steered during a turn` }
    : {
        topic: 'abilities',
        status: 'ok',
        detail: "Resumes conversations, sees images and uses Crewdeck's tools; cannot be steered during a turn",
      };
}

/** Any agent that speaks the Agent Client Protocol. */
export function createDriver(options: DriverOptions): Driver {
  const known = options.preset ? PRESETS[options.preset] : undefined;
  const setUp = (): Setup => ({ ...options, known, processes: options.processes.branch() });

  /** Only a conversation tells the models and the login. It is opened in an empty folder, always the same one. */
  async function probe<T>(look: (program: Program, session: Promise<NewSessionResponse>) => Promise<T>): Promise<T> {
    const cwd = join(options.dataDir, 'run', 'empty');
    await mkdir(cwd, { recursive: true });
    const setup = setUp();
    return startProgram(setup, { cwd, trusted: false })
      .then((program) => look(program, program.agent.request('session/new', { cwd, mcpServers: [] })))
      .finally(() => setup.processes.kill());
  }

  async function examine(program: Program, session: Promise<unknown>): Promise<Finding[]> {
    const { title, name = options.command, version = '' } = program.greeting.agentInfo ?? {};
    const login = await session.then(
      (): Finding => ({ topic: 'login', status: 'ok', detail: 'It opens a conversation' }),
      (error: unknown): Finding => {
        const fix = needsLogin(error)
          ? (known?.signIn ?? { text: "Sign in with the agent's own program." })
          : undefined;
        return { topic: 'login', status: 'failed', detail: explain(error), fix };
      },
    );
    const found: Finding = { topic: 'program', status: 'ok', detail: `${title ?? name} ${version}`.trim() };
    const detail = known ? 'No sandbox: commands ask even in Instant, and run with your full rights' : UNGATED;
    return [found, login, declared(program), { topic: 'sandbox', status: 'warning', detail }];
  }

  return {
    open: (spec, port) => new AcpAgent(setUp(), spec, port),
    models: () => probe(async (_, session) => modelChoiceOf(await session).models),
    diagnose: () =>
      probe(examine).catch((error: unknown) => {
        const fix =
          known && error instanceof NotInstalled
            ? { text: 'Install it.', command: known.install }
            : { text: "Correct this provider's command and arguments, or the agent's own settings." };
        return [{ topic: 'program', status: 'failed', detail: explain(error), fix }];
      }),
    close: () => options.processes.kill(),
  };
}
