import type { Driver, DriverOptions } from '../driver.ts';
import { SCRIPTED_MODEL, ScriptedAgent } from './agent.ts';
import { readScenes } from './script.ts';
import type { Workshop } from './tools.ts';

/** Plays a script in place of a model. Its reads, writes and commands are real and pass the gate; it has no sandbox. */
export function createDriver({ command, env, processes }: DriverOptions): Driver {
  const memories = new Map<string, Workshop['memory']>();
  return {
    open({ cwd, sessionId, remote }, port) {
      const memory = memories.get(sessionId) ?? {};
      memories.set(sessionId, memory);
      port.emit({ type: 'usage', counters: [], baseline: true });
      port.emit({ type: 'model', model: port.settings().model ?? SCRIPTED_MODEL });
      return new ScriptedAgent(command, { cwd, remote, env, memory, processes: processes.branch() }, port);
    },
    models: async () => [
      {
        id: SCRIPTED_MODEL,
        name: 'Script',
        description: 'Plays a script; calls no model',
        isDefault: true,
        efforts: [],
      },
    ],
    async diagnose() {
      const detail = command
        ? `Plays the ${(await readScenes(command)).length} scenes of ${command}`
        : 'Plays the script in each message';
      return [{ topic: 'program', status: 'ok', detail }];
    },
    close: () => processes.kill(),
  };
}
