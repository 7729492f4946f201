import { expect, test } from 'vitest';
import { linesOf } from './diff-rows.ts';

const shown = (...lines) =>
  linesOf([{ oldStart: 1, oldLines: 1, newStart: 1, newLines: 1, lines }])
    .slice(1)
    .map(({ text }) => text.trim());

test('line endings are shown only where they are part of the change', () => {
  expect(shown('-a', '+a\r')).toEqual(['a', 'a [CRLF]']);
  expect(shown('-a\r', '+b\r')).toEqual(['a', 'b']);
});
