import { expect, test } from 'vitest';
import { changedRange, pairLines } from './diff-words.ts';
import { parsePatch } from './patch.ts';

test.each([
  ['const price = 450;', 'const price = 455;', '450'],
  ['größe(a, b)', 'größe(a)', ', b'],
  ['größe(a)', 'größe(a, b)', undefined],
  ['say 😀 now', 'say 😁 now', '😀'],
  ['  alpha;', '  beta;', undefined],
])('of %j against %j, %j stands out', (text, other, words) => {
  const range = changedRange(text, other);
  expect(range && text.slice(...range)).toBe(words);
});

test('lines pair up in order, and never across unchanged ones', () => {
  const pairs = [...pairLines(parsePatch('-a\n-b\n+A\n same\n+B\n-c\n\\ No newline\n+C'))];
  expect(pairs.map(([line, partner]) => line.text + partner.text)).toEqual(['aA', 'Aa', 'cC', 'Cc']);
});
