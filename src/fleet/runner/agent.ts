import type * as z from 'zod';
import { messageOf } from '../../contract/index.ts';
import type { Agent, AgentPort, Denial } from '../../providers/index.ts';
import type { Peer } from '../peer.ts';
import { hubAgent, runnerAgent, type runnerAttempt } from '../protocol.ts';
import { isSent } from '../reports.ts';
import type { Site } from './site.ts';

const refuse = (error: unknown): Denial => ({
  type: 'deny',
  reason: `Crewdeck could not be asked: ${messageOf(error)}`,
});

/** Runs an agent here for the hub. Whatever it cannot ask the hub is denied. Gives the way to end it. */
export function hostAgent(
  site: Site,
  peer: Peer,
  { channel: name, provider, spec, standing }: z.output<typeof runnerAttempt.open.input>,
): () => Promise<void> {
  const port: AgentPort = {
    emit: (event) => void (isSent(event) && channel.tell('emit', event)),
    settings: () => standing.settings,
    recap: () => standing.recap,
    nearLimit: () => standing.nearLimit,
    gate: ({ signal, ...request }) => channel.call('gate', request, { signal }).catch(refuse),
    callTool: (tool, input) =>
      channel.call('callTool', { name: tool, input }).catch((error) => ({ text: refuse(error).reason, isError: true })),
    ask: (questions, signal) => channel.call('ask', questions, { signal }).catch(refuse),
    proposePlan: (plan, signal) => channel.call('proposePlan', plan, { signal }).catch(refuse),
  };
  const agent: Promise<Agent> = site
    .driverOf(provider)
    .then((driver) => driver.open({ ...spec, hub: { mcpUrl, token } }, port));
  agent.catch(() => {});
  const { mcpUrl, token, revoke } = site.endpoint.admit({ agent, port, tools: spec.tools });

  let closing: Promise<void> | undefined;
  function close(): Promise<void> {
    closing ??= agent
      .then((opened) => opened.close())
      .catch(() => {})
      .finally(() => {
        revoke();
        // The answer to `close` goes first.
        setImmediate(() => channel.close());
      });
    return closing;
  }

  const channel = peer.open(name, hubAgent, runnerAgent, {
    standing: (news) => void Object.assign(standing, news),
    run: (input) =>
      agent
        .then((opened) => opened.run(input))
        .catch((error: unknown) => ({ type: 'failed', failure: { cause: 'program', message: messageOf(error) } })),
    steer: async (input) => (await agent).steer(input),
    interrupt: () => agent.then((opened) => opened.interrupt()).catch(() => {}),
    commands: async () => (await agent).commands(),
    rulesOn: async (command) => (await agent).rulesOn?.(command),
    close,
  });
  return () => {
    channel.close();
    return close();
  };
}
