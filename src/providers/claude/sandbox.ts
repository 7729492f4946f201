import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Settings } from '@anthropic-ai/claude-agent-sdk/core';
import { type Check, messageOf, oneLine } from '../../contract/index.ts';
import { type Allowance, askPackageManagers, modelKeysIn } from '../../folders/index.ts';
import type { DriverOptions } from '../driver.ts';
import { mayMatchCommand } from './rules.ts';

const PROBE_MS = 10_000;
const PROBES: Partial<Record<NodeJS.Platform, string>> = {
  linux: 'bwrap --ro-bind / / --unshare-user --unshare-net --unshare-pid --proc /proc --dev /dev socat -V',
  darwin: '/usr/bin/sandbox-exec -n no-network /usr/bin/true',
};

const OWN_KEYS = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'];
/** Its own keys may also come from its settings. */
export const secretVariables = (env: Record<string, string>) => [...new Set([...OWN_KEYS, ...modelKeysIn(env)])];

type Finding = Pick<Check, 'status' | 'detail' | 'fix'>;

const missing = (why: string, fix?: Check['fix']): Finding => ({
  status: 'warning',
  detail: `No sandbox, so every command that can change something asks first. ${why}`,
  fix,
});

async function probe(env: Record<string, string>): Promise<Finding> {
  const [program, ...args] = PROBES[process.platform]?.split(' ') ?? [];
  if (!program) return missing('Claude Code has none for this system.', { text: 'Run Crewdeck in WSL 2.' });
  try {
    await promisify(execFile)(program, args, { env, timeout: PROBE_MS });
    return { status: 'ok', detail: 'Commands run in a sandbox' };
  } catch (error) {
    const { code, stderr } = error as { code?: unknown; stderr?: string };
    const why = oneLine(stderr || messageOf(error), 300);
    if (process.platform === 'darwin') return missing(why, { text: 'Start Crewdeck outside any other sandbox.' });
    return code === 'ENOENT' || why.includes('execvp socat')
      ? missing('It needs bubblewrap and socat.', {
          text: 'Install both.',
          command: 'sudo apt-get install bubblewrap socat',
        })
      : missing(why, { text: 'Let bubblewrap make user namespaces: see your AppArmor or container settings.' });
  }
}

/** Claude Code's own sandbox on this machine. */
export class Sandbox {
  private finding: Promise<Finding> | undefined;
  private answers: Promise<Allowance> | undefined;

  constructor(private readonly driver: DriverOptions) {}

  /** Tries it afresh. Programs that start from now on go by the result. */
  check(): Promise<Finding> {
    this.finding = probe(this.driver.env);
    return this.finding;
  }

  async works(): Promise<boolean> {
    return (await (this.finding ?? this.check())).status === 'ok';
  }

  /** Whether the program refused to start over the sandbox. If so, the next one goes without. */
  async explains(startFailure: string): Promise<boolean> {
    if (!startFailure.includes('failIfUnavailable') || !(await this.works())) return false;
    this.finding = Promise.resolve(missing(startFailure));
    return true;
  }

  /** The package managers take a second to answer, so they are first asked when a command needs them. */
  allowance(): Promise<Allowance> {
    this.answers ??= askPackageManagers(this.driver.env);
    return this.answers;
  }

  settings(closed: string[] = [], caches: string[] = [], own: string[] = []): Settings['sandbox'] {
    const { dataDir, env } = this.driver;
    return {
      enabled: true,
      failIfUnavailable: true,
      autoAllowBashIfSandboxed: false,
      limits: 'all',
      filesystem: {
        disabled: false,
        allowWrite: caches,
        denyRead: [dataDir, ...closed],
        allowRead: own,
        denyWrite: [dataDir],
      },
      network: { allowLocalBinding: true },
      credentials: { envVars: secretVariables(env).map((name) => ({ name, mode: 'deny' })) },
    };
  }
}

/** Whether these settings are sure to keep the command in the sandbox. */
export function confines({ sandbox }: Settings, command: string, asksToLeave: boolean): boolean {
  if (!sandbox?.enabled || !sandbox.failIfUnavailable || sandbox.filesystem?.disabled) return false;
  if (asksToLeave && sandbox.allowUnsandboxedCommands !== false) return false;
  return !sandbox.excludedCommands?.some((pattern) => mayMatchCommand(pattern, command));
}
