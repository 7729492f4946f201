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
