import { stripVTControlCharacters } from 'node:util';
import { Refusal } from '../../contract/index.ts';

const LINE_CHARS = 2000;
/** A server that listens everywhere prints one of these, and a content security policy cannot name an IPv6 address. */
const AS_LOCALHOST = new Set(['0.0.0.0', '[::]', '[::1]']);
const LOCAL = /^(127\.0\.0\.1|([\w-]+\.)*localhost)$/;
const PRINTED =
  /(?<![\w.:/@-])(https?:\/\/)?(?:(?:[\w-]{1,63}\.){0,3}localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d{2,5}(?![\w@-]|\.\w)(?:[/?][^\s"'`<>]*)?/gi;
/** Readline wraps a long command by writing past the edge, a space or the next character, and then a return. */
const WRAP_IN_NUMBER = /(?<=\d)(?: \r(?=\d)|(\d)\r(?=\1))/g;
const HAS_HOST = /localhost|127\.0|0\.0\.0|\[::/i;
/** Without a scheme, an address is as likely a database's, so its line must say that something is served. */
const SERVING = /listen|serv(ing|er)|running|started|ready/i;

export const portOf = ({ port, protocol }: URL): number => Number(port || (protocol === 'https:' ? 443 : 80));

function localUrl(text: string): URL | undefined {
  const full = text.replace(/^:?(?=\d+([/?#]|$))/, 'localhost:').replace(/^(?![a-z]+:\/\/)/i, 'http://');
  if (!URL.canParse(full)) return undefined;
  const url = new URL(full);
  if (AS_LOCALHOST.has(url.hostname)) url.hostname = 'localhost';
  const isLocal = /^https?:$/.test(url.protocol) && LOCAL.test(url.hostname) && url.port !== '0';
  return isLocal && !url.username && !url.password ? url : undefined;
}

/** Takes a port, `host:port` or a URL. */
export function typedAddress(text: string): URL {
  const url = localUrl(text);
  if (url) return url;
  const expected = 'give a port or a local address with no password in it, such as 5173 or http://localhost:5173/shop';
  throw new Refusal('invalid', `address: ${expected}.`, 'address');
}

/** Takes a program's output in pieces, and reports the local addresses in each line once that is complete. */
export function watchForAddresses(found: (url: URL) => void): (text: string) => void {
  let unfinished = '';
  return (text) => {
    const all = unfinished + text;
    const end = all.lastIndexOf('\n') + 1;
    unfinished = all.slice(end).slice(-LINE_CHARS);
    if (end === 0 || !HAS_HOST.test(all)) return;
    for (const printed of all.slice(0, end).split('\n')) {
      const line = stripVTControlCharacters(printed.slice(-LINE_CHARS)).replace(WRAP_IN_NUMBER, '');
      for (const [address, scheme] of line.matchAll(PRINTED)) {
        const url = (scheme || SERVING.test(line)) && localUrl(address.replace(/[.,;:!)\]]+$/, ''));
        if (url) found(url);
      }
    }
  };
}
