/** A runner that is connected to the hub. */
export interface Machine {
  id: string;
  name: string;
  pool: string;
  version: string;
  slots: number;
  /** The one-minute load average for each core, to a tenth. */
  load: number;
  cores: number;
  /** It finishes the steps that it has, and takes no more. */
  draining: boolean;
  connectedAt: number;
  /** The workers whose steps it has. */
  steps: { sessionId: string; cardId: string; title: string }[];
}

/** A pool that a project names or a runner has joined. */
export interface Pool {
  name: string;
  projects: { id: string; name: string }[];
  machines: Machine[];
  /** Steps that no runner has taken yet. */
  waiting: number;
  /** Why they cannot be placed, where that is not for want of a runner. */
  trouble: string | null;
}

export const POOL_PATTERN = '[A-Za-z0-9][\\w.\\-]{0,62}';
export const POOL_NAME = {
  pattern: new RegExp(`^${POOL_PATTERN}$`),
  problem: 'must be up to 63 letters, digits, dots, dashes or underscores',
};
export const RUNNER_PATH = '/api/runner';
