import { stripVTControlCharacters } from 'node:util';

/** Marks count as letters, or Indic words would fall apart. */
export const TOKENIZER = `tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M* Co'"`;
/** Ends a token and is no part of any text. */
export const GAP = '\x1f';

/** Scripts whose words are not set apart by spaces. Each character is a token, so a phrase finds any run of them. */
const UNSPACED =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;
const TERM = /["“”„]([^"“”„]*)["“”„]|[^\s"“”„]+/g;
/** A shorter one would match most of everything. */
const PREFIX = /[\p{L}\p{N}\p{M}]{3}$/u;

/** Text as the tokenizer should see it, in the index and in a query alike. */
export const tokenizable = (text: string): string =>
  stripVTControlCharacters(text)
    .normalize('NFKC')
    .replace(/\p{Cc}/gu, ' ')
    .replace(UNSPACED, `${GAP}$&${GAP}`);

/**
 * What the user typed as FTS5 phrases, in which no punctuation is syntax. A hit has one of each group.
 * `OR` and `AND` between terms are operators: what they find includes what the plain words would.
 */
export function toPhrases(typed: string): string[][] {
  const terms = [...tokenizable(typed).matchAll(TERM)].filter(([term]) => /[\p{L}\p{N}]/u.test(term));
  const groups: string[][] = [];
  let either = false;
  for (const [place, { 0: term, 1: quoted, index, input }] of terms.entries()) {
    if ((term === 'OR' || term === 'AND') && place > 0 && place < terms.length - 1) {
      either = term === 'OR';
      continue;
    }
    const unfinished = index + term.length === input.length && PREFIX.test(term);
    const phrase = `"${quoted ?? term}"${unfinished ? '*' : ''}`;
    if (either) groups.at(-1)?.push(phrase);
    else groups.push([phrase]);
    either = false;
  }
  return groups;
}
