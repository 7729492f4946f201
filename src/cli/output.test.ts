import { expect, test } from 'vitest';
import { table } from './output.ts';

const rows = [
  { id: 's_0123456789abcdef01', title: '修复登录页面的布局问题和测试', state: 'idle' },
  { id: 's_2', title: 'Cafe\u0301 👩‍💻', state: 'tool' },
];

test('columns line up by the room that characters take', () => {
  expect(table(rows, '', 80).split('\n')).toEqual([
    `ID                    TITLE${' '.repeat(25)}STATE`,
    's_0123456789abcdef01  修复登录页面的布局问题和测试  idle',
    `s_2                   Cafe\u0301 👩‍💻${' '.repeat(23)}tool`,
  ]);
});

test('a narrow terminal cuts text but no id, and a narrower one gets blocks', () => {
  expect(table(rows, '', 45).split('\n')[1]).toBe('s_0123456789abcdef01  修复登录页面的…   idle');
  expect(table(rows, '', 40).split('\n\n')[0]).toBe(
    'id     s_0123456789abcdef01\ntitle  修复登录页面的布局问题和测试\nstate  idle',
  );
});
