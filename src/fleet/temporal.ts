import { createRequire } from 'node:module';
import manifest from '../../package.json' with { type: 'json' };
import { Refusal } from '../contract/index.ts';

type Package = keyof typeof manifest.peerDependencies;

const PACKAGES = {
  hub: ['@temporalio/client', '@temporalio/envconfig'],
  runner: ['@temporalio/worker', '@temporalio/workflow', '@temporalio/activity', '@temporalio/envconfig'],
} satisfies Record<string, Package[]>;

function isInstalled(name: Package): boolean {
  try {
    return !!createRequire(import.meta.url).resolve(name);
  } catch {
    return false;
  }
}

export function assertInstalled(side: keyof typeof PACKAGES): void {
  const missing = PACKAGES[side].filter((name) => !isInstalled(name));
  if (missing.length === 0) return;
  const command = `npm install -g ${missing.map((name) => `${name}@1`).join(' ')}`;
  throw new Refusal('conflict', `A pool needs Temporal's packages beside Crewdeck's. Install them with: ${command}`);
}

/** The address and namespace stay, for those whose own code uses Temporal. */
const SECRET = /^TEMPORAL_(API_KEY|CODEC_AUTH|TLS_CLIENT_KEY_\w+|GRPC_META_\w+)$/;

/** The environment that the hub's agents and commands may have. */
export const withoutTemporalSecrets = (env: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !SECRET.test(name)));

/** Temporal's own settings: its `TEMPORAL_*` variables, and the profile in its configuration file. */
export async function temporalSettings(env: Record<string, string>) {
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  const { namespace, connectionOptions } = loadClientConnectConfig({ overrideEnvVars: env });
  const address = connectionOptions.address ?? 'localhost:7233';
  return { namespace, connection: { ...connectionOptions, address } };
}

export const taskQueueOf = (pool: string): string => `crewdeck-${pool}`;
