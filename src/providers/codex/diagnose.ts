import { type Check, messageOf } from '../../contract/index.ts';
import type { Host } from './host.ts';
import { findSandboxFault } from './sandbox.ts';
import { type AppServer, INSTALL } from './server.ts';

type Finding = Omit<Check, 'subject'>;

/** The oldest release whose hooks and permission profiles Crewdeck has been run against. */
const TESTED = '0.177.0';

async function checkProgram(server: AppServer): Promise<Finding> {
  const version = /\/(\d\S*)/.exec((await server.ready).userAgent)?.[1] ?? '0';
  const detail = `Codex ${version}`;
  if (version.localeCompare(TESTED, 'en', { numeric: true }) >= 0) return { topic: 'program', status: 'ok', detail };
  const fix = { text: 'Update Codex.', command: `${INSTALL}@latest` };
  return { topic: 'program', status: 'warning', detail: `${detail} is older than ${TESTED} and may not work`, fix };
}

async function checkLogin(server: AppServer, env: Record<string, string>): Promise<Finding> {
  const [{ account, requiresOpenaiAuth }, { config }] = await Promise.all([
    server.call('account/read', {}),
    server.call('config/read', {}),
  ]);
  const ok = (detail: string): Finding => ({ topic: 'login', status: 'ok', detail });
  const key = config.model_providers?.[config.model_provider ?? '']?.env_key;
  if (key && env[key]) return ok(`API key from ${key}`);
  if (key) {
    const fix = { text: `Set ${key} before starting Crewdeck, or in this provider's environment.` };
    return { topic: 'login', status: 'failed', detail: `${key} is not set`, fix };
  }
  if (account) return ok(account.type === 'chatgpt' ? `Signed in with ChatGPT (${account.planType})` : 'Signed in');
  if (!requiresOpenaiAuth) return ok(`${config.model_provider} needs no login`);
  return {
    topic: 'login',
    status: 'failed',
    detail: 'Not signed in',
    fix: { text: 'Sign in.', command: 'codex login' },
  };
}

async function checkSandbox(server: AppServer): Promise<Finding> {
  const fault = await findSandboxFault(server);
  if (!fault) return { topic: 'sandbox', status: 'ok', detail: 'Commands run in a sandbox' };
  const fix =
    process.platform === 'linux'
      ? { text: 'Install bubblewrap, and allow it to create user namespaces.', command: 'sudo apt install bubblewrap' }
      : { text: 'Run Crewdeck on macOS, Linux or WSL, and not inside another sandbox.' };
  return { topic: 'sandbox', status: 'warning', detail: `No sandbox, so every changing command asks: ${fault}`, fix };
}

export function diagnose(host: Host): Promise<Finding[]> {
  return host
    .using((server) => Promise.all([checkProgram(server), checkLogin(server, host.options.env), checkSandbox(server)]))
    .catch((error: unknown) => {
      const detail = messageOf(error);
      const fix = detail.includes(INSTALL)
        ? { text: 'Install Codex.', command: INSTALL }
        : { text: "Correct Codex's config.toml or this provider's command, or update Codex." };
      return [{ topic: 'program', status: 'failed', detail: detail.replace(/ Install Codex with .*/, ''), fix }];
    });
}
