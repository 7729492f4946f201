import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startFakeModel } from '../fake-model/index.ts';

export const checkout = fileURLToPath(new URL('../..', import.meta.url));

export function writeFiles(directory: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
}

const codexConfig = (modelUrl: string) => `model_provider = "fake"
check_for_update_on_startup = false
web_search = "disabled"

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
apps = false
remote_plugin = false
api_key_model_discovery = false

[model_providers.fake]
name = "Fake"
base_url = "${modelUrl}/v1"
wire_api = "responses"
env_key = "FAKE_OPENAI_KEY"
`;

export const GEMINI_SETTINGS = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  security: { auth: { selectedType: 'gemini-api-key' } },
  model: { name: 'gemini-2.5-pro' },
  tools: { useRipgrep: false },
};

/** A throw-away machine: a home, a data folder, a working folder, and an environment built from nothing. */
export async function createWorld() {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'crewdeck-test-')));
  const [bin, home, temp, folder, dataDir] = ['shims', 'home', 'tmp', 'home/shop', 'home/.crewdeck'].map((name) =>
    join(base, name),
  );
  for (const directory of [bin, temp, folder]) mkdirSync(directory, { recursive: true });
  const model = await startFakeModel();
  writeFiles(home, {
    '.codex/config.toml': codexConfig(model.url),
    '.gemini/settings.json': JSON.stringify(GEMINI_SETTINGS),
    '.gitconfig': '[user]\nname = Test User\nemail = user@example.test\n[init]\ndefaultBranch = main\n',
  });
  // Each hub would spend half a second asking it for its cache, and no test installs Python packages.
  writeFileSync(join(bin, 'pip3'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  const env = {
    PATH: [join(checkout, 'node_modules/.bin'), bin, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter),
    HOME: home,
    TMPDIR: temp,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'dummy-anthropic-key',
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_ERROR_REPORTING: '1',
    npm_config_update_notifier: 'false',
    CODEX_HOME: join(home, '.codex'),
    FAKE_OPENAI_KEY: 'dummy-openai-key',
    GOOGLE_GEMINI_BASE_URL: model.url,
    GEMINI_API_KEY: 'dummy-gemini-key',
  };
  return {
    base,
    home,
    folder,
    dataDir,
    env,
    model,
    path: (name: string) => join(folder, name),
    read: (name: string) => readFileSync(join(folder, name), 'utf8'),
    write: (files: Record<string, string | Buffer>) => writeFiles(folder, files),
    git: (...args: string[]) => execFileSync('git', args, { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' }),
    dispose() {
      model.close();
      rmSync(base, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

export type World = Awaited<ReturnType<typeof createWorld>>;
