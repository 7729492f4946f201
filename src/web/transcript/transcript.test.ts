import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeEdit } from '../../providers/edits.ts';
import { formatDuration, terminalText } from './format.ts';
import { parsePatch } from './patch.ts';
import { toRows } from './rows.ts';
import { splitSections } from './sections.ts';

test.each([
  ['\x1b[1;31mfail\x1b[0m', 'fail'],
  ['\x1b]0;title\x07a \x1b]8;;https://a.test\x1b\\link\x1b]8;;\x1b\\', 'a link'],
  ['10%\r50%\r\x1b[2Kdone\r\nnext\r\n', 'done\nnext'],
  ['\x1b(Ba\x00\x07\tb\x1b[3', 'a\tb'],
])('terminal output %j reads as %j', (output, text) => expect(terminalText(output)).toBe(text));

test('durations carry into the next unit', () => {
  expect([20, 59_600, 3_599_700].map(formatDuration)).toEqual(['<1s', '1m 0s', '1h 0m']);
});

test('every line of a patch has the number that it has in its file', () => {
  const file = fc.array(fc.constantFrom('a', 'b', '', '-- c', '++ d', '@@ e'), { minLength: 1, maxLength: 40 });
  fc.assert(
    fc.property(file, file, (before, after) => {
      const { patch } = describeEdit('/f', `${before.join('\n')}\n`, `${after.join('\n')}\n`);
      for (const line of parsePatch(patch)) {
        if (line.before) expect(line.text).toBe(before[line.before - 1]);
        if (line.after) expect(line.text).toBe(after[line.after - 1]);
      }
    }),
    { seed: 1 },
  );
});

test('code at the margin is a section, closed or not, and code in a list stays in its list', () => {
  const list = '- step\n\n  ```sh\n  ls\n  ```';
  expect(splitSections(`${list}\n\`\`\`\`md x\n\`\`\`\n\`\`\`\`\n\`\`\`a\`\`\` b\n~~~\nopen`)).toMatchObject([
    { type: 'prose', text: list },
    { type: 'code', label: 'md', text: '```' },
    { type: 'prose', text: '```a``` b' },
    { type: 'code', label: '', text: 'open' },
  ]);
});

test('a long text is cut between paragraphs, and its earlier sections stay as it grows', () => {
  const text = 'Some words in a paragraph.\n\n'.repeat(1000);
  const sections = splitSections(text);
  expect(sections.length).toBeGreaterThan(5);
  expect(sections.map((section) => section.text).join('\n')).toBe(text);
  expect(splitSections(`${text}More`).slice(0, sections.length - 1)).toEqual(sections.slice(0, -1));
});

test('the items of parallel subagents follow their own calls, and show without a call that is not loaded', () => {
  const items = [4, null, null, 6, 7, 6].map((parent, index) => ({ n: index + 5, parent, type: 'tool', edits: [] }));
  const places = (open) =>
    toRows(items, new Map(open.map((n) => [n, true]))).map((row) => `${row.item.n}:${row.depth}`);
  expect(places([])).toEqual(['5:1', '6:0', '7:0']);
  expect(places([6, 7])).toEqual(['5:1', '6:0', '8:1', '10:1', '7:0', '9:1']);
});
