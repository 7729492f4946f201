import { expect, test } from 'vitest';
import { typedAddress, watchForAddresses } from './address.ts';

test.each([
  ['  ➜  Local:   \x1b[36mhttp://localhost:\x1b[1m5173\x1b[22m/\x1b[39m\r\n', ['http://localhost:5173/']],
  ['Serving HTTP on 0.0.0.0 port 8000 (http://0.0.0.0:8000/) ...\n', ['http://localhost:8000/']],
  [
    'at http://[::]:4000, and https://127.0.0.1:8443/lab?token=a.\n',
    ['http://localhost:4000/', 'https://127.0.0.1:8443/lab?token=a'],
  ],
  ['Listening on 0.0.0.0:3000\n', ['http://localhost:3000/']],
  ['\x1b]8;;http://localhost:81\x07http://shop.localhost:3000\x1b]8;;\x07\n', ['http://shop.localhost:3000/']],
  ['connect ECONNREFUSED 127.0.0.1:5432\nserver at postgres://localhost:5432/shop\n', []],
  [
    'http://localhost:80@example.test/ http://localhost.example.test:80 http://192.168.1.4:5173 http://localhost:99999\n',
    [],
  ],
  ['$ curl http://localhost:51 \r73/\r\n', ['http://localhost:5173/']],
  ['$ curl http://localhost:517\r73/\r\n', ['http://localhost:5173/']],
  ['http://localhost:51', []],
])('finds the addresses in %j, wherever it is split', (output, expected) => {
  for (let cut = 0; cut <= output.length; cut++) {
    const found = [];
    const watch = watchForAddresses((url) => found.push(url.href));
    watch(output.slice(0, cut));
    watch(output.slice(cut));
    expect(found).toEqual(expected);
  }
});

test('a typed address is a port, or a local one', () => {
  expect(
    ['5173', ':80/a?b', 'LOCALHOST:3000', '127.1:81', 'https://[::1]:8443'].map((text) => typedAddress(text).href),
  ).toEqual([
    'http://localhost:5173/',
    'http://localhost/a?b',
    'http://localhost:3000/',
    'http://127.0.0.1:81/',
    'https://localhost:8443/',
  ]);
  for (const text of ['0', '70000', 'example.test', 'javascript:alert(1)', 'file:///a', 'a:b@localhost:81'])
    expect(() => typedAddress(text)).toThrow('give a port or a local address');
});
