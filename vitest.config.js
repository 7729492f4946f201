import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts', 'tests/**/*.test.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Tests spend much of their time waiting for programs, so there are more workers than two cores have.
    maxWorkers: 4,
    // Loading the hub anew for each file would take as long as its tests.
    isolate: false,
    restoreMocks: true,
    expect: { requireAssertions: true },
  },
});
