/** `device`: a signed-in browser, which expires when long unused. `api`: a named token for a program. `runner`: a named token that opens the runners' socket and nothing else. */
export type CredentialKind = 'device' | 'api' | 'runner';

/** Times are milliseconds since the epoch. */
export interface Credential {
  id: string;
  kind: CredentialKind;
  name: string;
  createdAt: number;
  /** To the minute. Null until its first use. */
  usedAt: number | null;
  /** It has a socket or another call open. */
  connected: boolean;
  /** It is the one that asks. */
  current: boolean;
}

/** The link and the code are one offer: using either ends both. */
export interface Pairing {
  url: string;
  /** For typing, where a link cannot be opened. */
  code: string;
  expiresAt: number;
}

export const PAIRING_MINUTES = 5;
export const DEVICE_IDLE_DAYS = 30;
export const OPENAPI_PATH = '/api/openapi.json';
