import { type McpServer, RequestError } from '@agentclientprotocol/sdk';
import { type AgentSpec, MCP_SERVER } from '../driver.ts';
import { explain, needsLogin } from './failures.ts';
import { type ModelChoice, modelChoiceOf } from './models.ts';
import type { Program } from './program.ts';

export interface Conversation extends ModelChoice {
  program: Program;
  sessionId: string;
  isNew: boolean;
  /** What the first turn tells the user. */
  warnings: string[];
}

/** Resumes the session's conversation where the agent can, and starts one otherwise. */
export async function openConversation(program: Program, { cwd, hub, nativeId }: AgentSpec): Promise<Conversation> {
  const { agent, greeting } = program;
  const { mcpCapabilities, sessionCapabilities, loadSession } = greeting.agentCapabilities ?? {};
  const withoutTools = mcpCapabilities?.http ? program.withoutTools : 'The agent takes no MCP server over HTTP.';
  const warnings = withoutTools ? [`Crewdeck's own tools are missing. ${withoutTools}`] : [];
  const headers = [{ name: 'Authorization', value: `Bearer ${hub.token}` }];
  const mcpServers: McpServer[] = withoutTools ? [] : [{ type: 'http', name: MCP_SERVER, url: hub.mcpUrl, headers }];
  const resume = sessionCapabilities?.resume ? 'session/resume' : loadSession ? 'session/load' : undefined;
  const afresh = (why: string) => warnings.push(`The agent starts afresh, without the conversation so far. ${why}`);

  if (nativeId && !resume) afresh('It cannot resume one.');
  if (nativeId && resume) {
    try {
      const resumed = await agent.request(resume, { sessionId: nativeId, cwd, mcpServers });
      return { ...modelChoiceOf(resumed ?? {}), program, sessionId: nativeId, isNew: false, warnings };
    } catch (error) {
      if (!(error instanceof RequestError) || needsLogin(error)) throw error;
      afresh(explain(error));
    }
  }
  const created = await agent.request('session/new', { cwd, mcpServers });
  return { ...modelChoiceOf(created), program, sessionId: created.sessionId, isNew: true, warnings };
}
