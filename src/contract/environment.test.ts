import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parseEnvironment } from './environment.ts';

test.each([
  'A=b',
  'export A=https://host.test/v1?x=1#y',
  'export A="two words" B=c # why',
  `A='$HOME "x" \\n'; export B=`,
  'A="a\\"b\\$c\\d"',
  `A=it\\'s' 'one==`,
  '# a comment\n\n  export A=1\nA=2',
])('reads %j as the shell does', (text) => {
  const [A, B] = execFileSync('sh', ['-c', `${text}\nprintf '%s\\n' "$A" "$B"`], { env: {}, encoding: 'utf8' }).split(
    '\n',
  );
  expect({ B: '', ...parseEnvironment(text) }).toEqual({ A, B });
});

test('takes Windows line ends', () => {
  expect(parseEnvironment('A=1\r\nB=2\r\n')).toEqual({ A: '1', B: '2' });
});

test.each([
  ['A=1\nsk-secret', /line 2/],
  ['A=sk-secret and more', /line 1/],
  ['A="sk-secret', /line 1/],
  ['A=$sk-secret', /^A: .*not expanded/],
  ['A="$(cat sk-secret)"', /^A: .*not expanded/],
])('refuses %j without repeating the value', (text, message) => {
  expect(() => parseEnvironment(text)).toThrow(message);
  expect(() => parseEnvironment(text)).not.toThrow('sk-secret');
});
