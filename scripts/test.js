import { existsSync } from 'node:fs';
import { ensureBuilt, ensureInstalled, findProgram, run } from './prepare.js';

const PROGRAMS = [
  { name: 'git', apt: 'git', brew: 'git' },
  { name: 'ssh-keygen', apt: 'openssh-client', brew: 'openssh' },
  { name: 'sshd', apt: 'openssh-server', brew: 'openssh' },
  { name: 'openssl', apt: 'openssl', brew: 'openssl' },
  { name: existsSync('/usr/lib/postgresql') ? undefined : 'initdb', apt: 'postgresql', brew: 'postgresql' },
  { name: 'mariadbd', apt: 'mariadb-server', brew: 'mariadb' },
  { name: 'temporal', other: 'micromamba install -c conda-forge temporalio-cli', brew: 'temporal' },
  { name: 'ps', apt: 'procps' },
  { name: process.env.CHROMIUM ? undefined : 'chromium', apt: 'chromium', brew: '--cask chromium' },
  { name: process.platform === 'linux' ? 'bwrap' : undefined, apt: 'bubblewrap' },
  { name: process.platform === 'linux' ? 'socat' : undefined, apt: 'socat' },
];

const missing = PROGRAMS.filter(({ name }) => name && !findProgram(name));
for (const { name, apt, brew, other = `sudo apt-get install ${apt}` } of missing) {
  const command = process.platform === 'darwin' ? `brew install ${brew}` : other;
  console.error(`The tests need ${name}, which is not on PATH. Install it with: ${command}`);
}
if (missing.length > 0) process.exit(1);

ensureInstalled();
ensureBuilt();
run('npx', 'vitest', 'run');
run('npx', 'playwright', 'test');
