import type { Driver, DriverOptions } from '../driver.ts';
import { CodexAgent } from './agent.ts';
import { createArchive } from './archive.ts';
import { diagnose } from './diagnose.ts';
import { Host } from './host.ts';

/** Runs the user's `codex app-server`, with a thread for each session. */
export function createDriver(options: DriverOptions): Driver {
  const host = new Host(options);
  return {
    open: (spec, port) => new CodexAgent(host, spec, port),
    // Asking the package managers is the slow part of a first turn.
    keepSpare: (likely) => void (likely && host.allowance()),
    archive: createArchive(host),
    models: () =>
      host.using(async (server) => {
        const [{ data }, { config }] = await Promise.all([
          server.call('model/list', {}),
          server.call('config/read', {}),
        ]);
        const listed = data.map(({ model, displayName, description, isDefault, supportedReasoningEfforts }) => ({
          id: model,
          name: displayName,
          description,
          isDefault: config.model ? model === config.model : isDefault,
          efforts: supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort),
        }));
        const { model: own } = config;
        if (!own || listed.some(({ id }) => id === own)) return listed;
        return [{ id: own, name: own, description: 'From config.toml', isDefault: true, efforts: [] }, ...listed];
      }),
    diagnose: () => diagnose(host),
    close: () => options.processes.kill(),
  };
}
