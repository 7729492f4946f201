import { defineConfig } from '@playwright/test';
import { findProgram } from './scripts/prepare.js';

export default defineConfig({
  testDir: 'tests/browser',
  testMatch: '*.spec.ts',
  timeout: 120_000,
  expect: { timeout: 20_000 },
  workers: 2,
  forbidOnly: !!process.env.CI,
  reporter: 'list',
  use: {
    viewport: { width: 1360, height: 860 },
    actionTimeout: 20_000,
    launchOptions: { executablePath: process.env.CHROMIUM ?? findProgram('chromium'), args: ['--disable-quic'] },
  },
});
