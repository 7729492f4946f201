import { tmpdir } from 'node:os';
import type { Check } from '../contract/index.ts';
import { type Host, readGit } from '../folders/index.ts';
import type { Providers } from '../providers/index.ts';

const INSTALL_GIT: Partial<Record<NodeJS.Platform, string>> = {
  linux: 'sudo apt-get install git',
  darwin: 'xcode-select --install',
  win32: 'winget install Git.Git',
};

async function checkGit(host: Host): Promise<Check> {
  const about = { subject: 'system', topic: 'git' } as const;
  return readGit(host, tmpdir(), '--version').then(
    (version) => ({ ...about, status: 'ok', detail: version.trim() }),
    () => ({
      ...about,
      status: 'failed',
      detail: 'git was not found',
      fix: { text: 'Install git.', command: INSTALL_GIT[process.platform] },
    }),
  );
}

export async function runDoctor(providers: Providers, host: Host): Promise<Check[]> {
  const sandbox = host.sandbox.check().then((finding): Check => ({ subject: 'system', topic: 'sandbox', ...finding }));
  return (await Promise.all([providers.diagnose(), checkGit(host), sandbox])).flat();
}
