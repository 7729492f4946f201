import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyEdits, formatHunks, hunksOf, lineEdits, mergeText, splitLines } from './index.ts';

const text = fc.string({ unit: fc.constantFrom('a\n', 'b\n', 'c\n', '}\n', '\n', 'd'), maxLength: 40, size: 'max' });

test('edits and hunks lead from one text to the other', () => {
  const property = fc.property(text, text, (before, after) => {
    const old = splitLines(before);
    expect(applyEdits(old, lineEdits(old, splitLines(after))).join('')).toBe(after);
    expect(applyPatch(before, `--- a\n+++ b\n${formatHunks(hunksOf(before, after))}`)).toBe(after);
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

test('a long text whose lines are moved about still gets small edits', () => {
  const old = Array.from({ length: 20_000 }, (_, index) => `${index}\n`);
  const next = old.map((line, index) => (index % 10 === 0 ? old[index + 5] : index % 10 === 5 ? old[index - 5] : line));
  const edits = lineEdits(old, next);
  expect(applyEdits(old, edits)).toEqual(next);
  expect(edits.reduce((sum, edit) => sum + edit.lines.length, 0)).toBe(4000);
});

test('a merge with one side unchanged, or both alike, is the other side', () => {
  const property = fc.property(text, text, (base, changed) => {
    expect([mergeText(base, base, changed), mergeText(base, changed, base), mergeText(base, changed, changed)]).toEqual(
      [changed, changed, changed],
    );
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
});

test('neighbouring changes merge, and changes to one line clash', () => {
  expect(mergeText('a\nb\n', 'A\nb\n', 'a\nB\n')).toBe('A\nB\n');
  expect(mergeText('x\na\n', 'x\na\nb\n', 'x\n')).toBe('x\nb\n');
  expect(mergeText('x\r\na\r\n', 'x\r\na\r\nb\r\n', 'x\r\nA')).toBe('x\r\nA\r\nb\r\n');
  expect(mergeText('x\na\n', 'x\nb\n', 'x\nc\n')).toEqual([{ line: 2, ours: 'b\n', theirs: 'c\n' }]);
  expect(mergeText('a\nb\n', 'a\nnew\nb\n', '')).toHaveLength(1);
});

test('two insertions at one place clash, unless a guide has their order', () => {
  expect(mergeText('x\n', 'x\nb\n', 'x\na\n')).toHaveLength(1);
  expect(mergeText('x\n', 'x\nb\n', 'x\na\n', 'x\na\nuser\nb\n')).toBe('x\na\nb\n');
});

test('a change that one side has already is never made twice, whatever else that side has changed', () => {
  const lines = (...units) => fc.array(fc.constantFrom(...units), { maxLength: 6 }).map((some) => some.join(''));
  const filler = lines('a\n', '}\n', '\n');
  const property = fc.property(filler, filler, filler, filler, fc.boolean(), (above, lead, trail, below, guided) => {
    const [base, theirs] = ['', `${lead}new\n${trail}`].map((added) => `top\n${above}${added}${below}`);
    const ours = theirs.replace('top', 'TOP');
    const merged = mergeText(base, ours, theirs, guided ? ours : undefined);
    if (typeof merged === 'string') expect(merged).toBe(ours);
  });
  fc.assert(property, { seed: 6, numRuns: 3000 });
  expect(mergeText('t\nx\na\na\n', 'T\nx\na\n', 't\nx\na\n')).toBe('T\nx\na\n');
});

test('two neighbouring changes that have a line in common are both kept where a guide has both', () => {
  expect(mergeText('a\nz\n', 'b\nend\nz\n', 'a\nc\nend\nz\n', 'b\nend\nc\nend\nz\n')).toBe('b\nend\nc\nend\nz\n');
});
