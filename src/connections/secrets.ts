import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../contract/index.ts';

export const KEY_FILE = 'secret.key';
const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** A JSON value, encrypted. */
export type Sealed<T> = string & { readonly holds: T };

export type Secrets = ReturnType<typeof createSecrets>;

/** Encrypts what the database must not give away. The key is a file beside it, so a copy of the database alone is safe. */
export function createSecrets(dataDir: string) {
  const file = join(dataDir, KEY_FILE);
  if (!existsSync(file)) {
    writeFileSync(`${file}.new`, randomBytes(32), { mode: 0o600, flush: true });
    renameSync(`${file}.new`, file);
  }
  const master = readFileSync(file);
  const keyFor = (purpose: string) => createHmac('sha256', master).update(purpose).digest();
  const [cipherKey, digestKey] = [keyFor('cipher'), keyFor('digest')];

  return {
    seal<T>(value: T): Sealed<T> {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(CIPHER, cipherKey, nonce);
      const parts = [nonce, cipher.update(JSON.stringify(value)), cipher.final(), cipher.getAuthTag()];
      return Buffer.concat(parts).toString('base64') as Sealed<T>;
    },
    /** `what` names the secret, for the refusal when the key is not the one that sealed it. */
    open<T>(sealed: Sealed<T>, what: string): T {
      const bytes = Buffer.from(sealed, 'base64');
      try {
        const cipher = createDecipheriv(CIPHER, cipherKey, bytes.subarray(0, NONCE_BYTES));
        cipher.setAuthTag(bytes.subarray(-TAG_BYTES));
        return JSON.parse(`${Buffer.concat([cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()])}`);
      } catch {
        throw new Refusal(
          'conflict',
          `${what} cannot be decrypted, as secret.key in the data folder is not the one it was saved with. Restore that file, or enter it again.`,
        );
      }
    },
    /** Stands for a text that may hold a secret. Unlike a plain hash, it lets nobody try guesses without the key. */
    digest: (text: string): string => createHmac('sha256', digestKey).update(text).digest('hex'),
  };
}
