import { limits, Refusal } from '../contract/index.ts';

export const tooDeep = () =>
  new Refusal('too_large', `The input is nested over the limit of ${limits.nesting} levels.`);

/** Where the string that opens at `start` closes. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/** Measures before anything is built: millions of values fit in a request, and checking each would stall the hub. */
export function assertModest(json: string): void {
  let [depth, values] = [0, 0];
  for (let at = 0; at < json.length; at++) {
    const char = json[at];
    if (char === '"') at = endOfString(json, at);
    else if (char === ']' || char === '}') depth--;
    else if (char === '[' || char === '{') {
      if (++depth > limits.nesting) throw tooDeep();
    } else if (char === ',' && ++values >= limits.requestValues) {
      throw new Refusal('too_large', `The input is over the limit of ${limits.requestValues} values.`);
    }
  }
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the body, which may hold a secret.
    throw new Refusal('invalid', 'The request body is not JSON.');
  }
}
