import { randomInt } from 'node:crypto';
import { Refusal } from '../contract/index.ts';
import { type Clock, newSecret } from '../store/index.ts';
import { sha256 } from './hash.ts';

/** Without the characters that are mistaken for each other. */
const ALPHABET = '23456789ABCDEFGHJKMNPQRSTVWXYZ';
const CODE_CHARS = 8;
const WINDOW_MS = 60_000;
const FAILURES_PER_PEER = 10;
const FAILURES_IN_ALL = 100;

interface Offer {
  secretHash: string;
  codeHash: string | undefined;
  expiresAt: number;
  /** The credential that asked for it. */
  madeBy: string | undefined;
}

const typedHash = (code: string) => sha256(code.replace(/[\s-]/g, '').toUpperCase());

function newCode(): string {
  const characters = Array.from({ length: CODE_CHARS }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
  return `${characters.slice(0, CODE_CHARS / 2)}-${characters.slice(CODE_CHARS / 2)}`;
}

/**
 * One-time offers to sign in. A code is short enough to type, so tries at it are limited. A link's secret cannot be
 * guessed, so the right one passes whatever the limit: a stranger who shares the user's proxy cannot lock them out.
 */
export function createOffers(clock: Clock) {
  let offers: Offer[] = [];
  let failures: { peer: string; at: number }[] = [];

  function forgetOld(): void {
    offers = offers.filter(({ expiresAt }) => expiresAt >= clock.now());
    failures = failures.filter(({ at }) => Math.abs(clock.now() - at) < WINDOW_MS);
  }

  function make(ms: number, madeBy: string | undefined, code?: string) {
    forgetOld();
    const [secret, expiresAt] = [newSecret(), clock.now() + ms];
    offers.push({ secretHash: sha256(secret), codeHash: code && typedHash(code), expiresAt, madeBy });
    return { secret, expiresAt };
  }

  return {
    link: (ms: number, madeBy: string | undefined) => make(ms, madeBy),

    withCode(ms: number, madeBy: string | undefined) {
      const code = newCode();
      return { ...make(ms, madeBy, code), code };
    },

    /** Uses up the offer with this secret or code, or refuses. */
    take(given: string, peer: string): void {
      forgetOld();
      const limited =
        failures.length >= FAILURES_IN_ALL ||
        failures.filter((failure) => failure.peer === peer).length >= FAILURES_PER_PEER;
      const [secretHash, codeHash] = [sha256(given), typedHash(given)];
      const taken = offers.find(
        (offer) => offer.secretHash === secretHash || (!limited && offer.codeHash === codeHash),
      );
      offers = offers.filter((offer) => offer !== taken);
      if (taken) return;
      if (limited) {
        throw new Refusal('too_many', 'Too many wrong tries. Wait a minute, or use a new link: those always work.');
      }
      failures.push({ peer, at: clock.now() });
      throw new Refusal(
        'unauthorized',
        'This link or code is wrong, was used or has expired. Run `crewdeck open` or `crewdeck pair` for a new one.',
      );
    },

    withdrawAllOf(credentialId: string): void {
      offers = offers.filter(({ madeBy }) => madeBy !== credentialId);
    },
  };
}
