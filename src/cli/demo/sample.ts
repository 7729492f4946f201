/** The demo's folder: a small shop whose tests need nothing but Node. */
export const sampleFiles: Record<string, string> = {
  'README.md': `# Shop

A throw-away sample for the Crewdeck demo. It is deleted when the demo stops.
`,
  'package.json': `{
  "name": "shop",
  "private": true,
  "type": "module",
  "scripts": { "test": "node --test" }
}
`,
  'server.js': `import { createServer } from 'node:http';
import { products } from './src/catalog.js';

const list = [...products.values()].map(({ name, cents }) => \`<li>\${name}, $\${(cents / 100).toFixed(2)}</li>\`);
const server = createServer((request, response) => {
  response.setHeader('content-type', 'text/html');
  response.end(\`<body style="font: 16px/2 system-ui; margin: 2em"><h1>Shop</h1><ul>\${list.join('')}</ul>\`);
});
server.listen(0, '127.0.0.1', () => console.log(\`The shop is at http://localhost:\${server.address().port}/\`));
`,
  'src/catalog.js': `export const products = new Map([
  ['tea', { name: 'Green tea', cents: 450 }],
  ['pot', { name: 'Iron teapot', cents: 3900 }],
]);
`,
  'src/routes.js': `import { products } from './catalog.js';

export const routes = {
  'GET /products': () => [...products.values()],
};
`,
  'src/money.js': `export function format(cents) {
  return '$' + cents / 100;
}
`,
  'web/cart.html': `<section class="cart">
  <h1>Your cart</h1>
  <ul id="lines"></ul>
</section>
`,
};
