import { tmpdir } from 'node:os';
import { type AccountInfo, query } from '@anthropic-ai/claude-agent-sdk/core';
import { type Check, type Model, messageOf } from '../../contract/index.ts';
import type { Driver, DriverOptions } from '../driver.ts';
import { ClaudeAgent } from './agent.ts';
import { createArchive } from './archive.ts';
import { LOGIN_FIX } from './failures.ts';
import { Launcher } from './launcher.ts';
import { Program, settingsOf } from './program.ts';

type Finding = Omit<Check, 'subject'>;

/** What the program says about itself when it starts. No model is called, and no hook or MCP server is run. */
async function interview(driver: DriverOptions) {
  const program = new Program(driver);
  try {
    const started = query({
      prompt: program.input,
      options: {
        ...program.launch,
        cwd: tmpdir(),
        settingSources: ['user'],
        settings: { disableAllHooks: true },
        permissionMode: 'default',
        strictMcpConfig: true,
        persistSession: false,
      },
    });
    const [facts, { applied }] = await program.started(
      Promise.all([started.initializationResult(), settingsOf(started)]),
    );
    return { ...facts, defaultModel: applied.model };
  } finally {
    await program.close();
  }
}

async function listModels(driver: DriverOptions): Promise<Model[]> {
  const { models, defaultModel } = await interview(driver);
  const named = models.filter(({ value }) => value !== 'default');
  const usual = named.find(({ value, resolvedModel }) => (resolvedModel ?? value) === defaultModel);
  const listed = named.map((model) => ({
    id: model.value,
    name: model.displayName,
    description: model.description,
    isDefault: model === usual,
    efforts: model.supportedEffortLevels ?? [],
  }));
  const own = { id: defaultModel, name: defaultModel, description: 'From your settings', isDefault: true, efforts: [] };
  return usual ? listed : [own, ...listed];
}

function checkLogin({ email, subscriptionType, apiKeySource, tokenSource, apiProvider }: AccountInfo): Finding {
  const source = [apiKeySource, tokenSource].find((name) => name && name !== 'none');
  const account = [email, subscriptionType].filter(Boolean).join(', ');
  const detail =
    (apiProvider && apiProvider !== 'firstParty' && `Uses ${apiProvider}`) ||
    (account && !apiKeySource && `Signed in: ${account}`) ||
    (source && `Uses ${source}`);
  if (detail) return { topic: 'login', status: 'ok', detail };
  return {
    topic: 'login',
    status: 'failed',
    detail: 'Not signed in',
    fix: { text: LOGIN_FIX, command: 'claude auth login' },
  };
}

async function checkProgram(driver: DriverOptions): Promise<Finding[]> {
  try {
    const { claude_code_version: version, account } = await interview(driver);
    const detail = `Claude Code ${version} (${driver.command ?? 'bundled'})`;
    return [{ topic: 'program', status: 'ok', detail }, checkLogin(account)];
  } catch (error) {
    const fix = driver.command
      ? { text: "Correct the provider's command and arguments, or clear them to use the bundled program." }
      : { text: 'Install Crewdeck again, with its optional dependencies.', command: 'npm install --include=optional' };
    return [{ topic: 'program', status: 'failed', detail: `Claude Code did not start: ${messageOf(error)}`, fix }];
  }
}

/** Claude Code through the Agent SDK, with one process for each live conversation. */
export function createDriver(driver: DriverOptions): Driver {
  const launcher = new Launcher(driver);
  return {
    open: (spec, port) => new ClaudeAgent(launcher, spec, port),
    keepSpare: (likely) => launcher.keepSpare(likely),
    archive: createArchive(driver),
    models: () => listModels(driver),
    async diagnose() {
      const [program, sandbox] = await Promise.all([checkProgram(driver), launcher.sandbox.check()]);
      return [...program, { topic: 'sandbox', ...sandbox }];
    },
    close: () => launcher.close(),
  };
}
