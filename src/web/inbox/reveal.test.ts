import fc from 'fast-check';
import { expect, test } from 'vitest';
import { excerpt, fromFirstChange, reveal, revealLine } from './reveal.ts';

test.each([
  ['echo \u202Etxt.sh', 'echo ‹U+202E›txt.sh'],
  ['a\u2066b\u2069', 'a‹U+2066›b‹U+2069›'],
  ['one\rtwo\u001b[2K', 'one‹U+000D›two‹U+001B›[2K'],
  ['np\u200Bm\u00A0test\u3164', 'np‹U+200B›m‹U+00A0›test‹U+3164›'],
  ['a\u2028b\u{E0041}', 'a‹U+2028›b‹U+E0041›'],
  ['echo "größe 日本語"\n\tls', 'echo "größe 日本語"\n\tls'],
])('%j shows as %j', (text, shown) => {
  expect(reveal(text)).toBe(shown);
});

test('a line break in a path cannot pass for a second path', () => {
  expect(revealLine('a\n/b\tc')).toBe('a‹U+000A›/b‹U+0009›c');
});

test('a preview starts at the first changed line, under its own number', () => {
  expect(fromFirstChange('@@ -7,4 +9,4 @@\n a\n \n-b\n+c\n d\n')).toBe('@@ -9 +11 @@\n-b\n+c\n d\n');
});

test('an excerpt is short, whole in its characters, and accounts for all that it leaves out', () => {
  const text = fc.string({ unit: fc.constantFrom('a', ' ', '𝒳', 'b'.repeat(60), '\n'), maxLength: 40, size: 'max' });
  fc.assert(
    fc.property(text, (whole) => {
      const { start, rest } = excerpt(whole);
      expect(start + whole.slice(whole.length - rest)).toBe(whole);
      expect(start.isWellFormed()).toBe(true);
      expect(start.split('\n').length).toBeLessThanOrEqual(3);
      expect(start.length).toBeLessThanOrEqual(240);
    }),
    { seed: 7, numRuns: 200 },
  );
});
