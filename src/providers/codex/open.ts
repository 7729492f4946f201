import { join } from 'node:path';
import { messageOf } from '../../contract/index.ts';
import { agentRecords } from '../../folders/index.ts';
import type { AgentPort, AgentSpec } from '../driver.ts';
import type { Processes } from '../processes.ts';
import type { Thread } from './conversation.ts';
import type { Host } from './host.ts';
import { askRules } from './rules.ts';
import { PROFILES, permissionProfiles } from './sandbox.ts';
import type { AppServer } from './server.ts';
import { instructionsFor, projectDirectories, threadConfig } from './thread-config.ts';

const GONE = /no rollout found|thread not found|invalid (thread|session) id|is empty/i;

export interface OpenedThread extends Thread {
  /** The conversation to resume no longer exists, and this is a new one. */
  lost: boolean;
  rollout: string | null;
  /** What applies where the session names no model or effort. A null model is Codex's own default. */
  defaults: { model: string | null; effort: string | null };
}

/** Starts or resumes a session's thread. Codex forgets a thread's configuration, so both take all of it. */
export async function openThread(
  host: Host,
  server: AppServer,
  spec: AgentSpec,
  port: AgentPort,
  commands: Processes,
): Promise<OpenedThread> {
  const { cwd, nativeId, trusted } = spec;
  const options = { ...host.options, processes: commands };
  const allowance = host.allowance();
  const { codexHome } = await server.ready;
  const [{ config: user }, sandboxed] = await Promise.all([server.call('config/read', {}), host.hasSandbox(server)]);
  const writable = user.sandbox_workspace_write?.writable_roots ?? [];
  const closed = [options.dataDir, ...(spec.closed ?? []), ...(await agentRecords(options.env, cwd))];
  const places = { cwd, closed, home: options.env.HOME, writable, trusted };
  const { model, mode } = port.settings();
  const params = {
    cwd,
    model,
    approvalPolicy: 'on-request',
    approvalsReviewer: 'user',
    permissions: PROFILES[!sandboxed ? 'none' : mode === 'act' ? 'workspace' : 'read-only'],
    developerInstructions: await instructionsFor(spec, user),
    config: {
      ...(await threadConfig(server, spec, user, options)),
      ...(sandboxed && (await permissionProfiles(places, await allowance))),
    },
  };
  // Naming the provider keeps Codex from restoring the model and effort of the last turn.
  const again = { threadId: nativeId, excludeTurns: true, modelProvider: user.model_provider ?? 'openai' };
  const resumed =
    nativeId &&
    (await server.call('thread/resume', { ...params, ...again }).catch((error: unknown) => {
      if (!GONE.test(messageOf(error))) throw error;
    }));
  const opened = resumed || (await server.call('thread/start', params));
  const ruleHomes = [codexHome, ...(trusted ? projectDirectories(cwd).map((path) => join(path, '.codex')) : [])];
  const ruleDirectories = ruleHomes.map((home) => join(home, 'rules'));
  return {
    server,
    id: opened.thread.id,
    cwd,
    user,
    sandboxed,
    model: opened.model,
    rollout: opened.thread.path,
    lost: !!nativeId && !resumed,
    defaults: { model: model ? user.model : opened.model, effort: opened.reasoningEffort },
    askRules: (command) => askRules(options, ruleDirectories, command),
  };
}
