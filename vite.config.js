import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';
import { licences } from './scripts/licences.js';

// These come in through style sheets.
const notices = licences('tailwindcss', '@fontsource-variable/inter', '@fontsource-variable/jetbrains-mono');

export default defineConfig({
  root: 'src/web',
  plugins: [react(), tailwindcss(), notices.write],
  // The highlighter's worker loads each grammar on demand.
  worker: { format: 'es', plugins: () => [notices.collect] },
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    // The content security policy admits no font from a data URL.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    // The app uses the contract's types and helpers, and must not pay for its schemas.
    rolldownOptions: {
      treeshake: { moduleSideEffects: (id) => !id.includes('/src/contract/') },
      // What the first page shares with other views would otherwise come as fifty small files.
      output: { codeSplitting: { groups: [{ name: 'shell', tags: ['$initial'] }] } },
    },
  },
});
