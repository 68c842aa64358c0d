import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^@\/(.*)/, replacement: source('$1') },
      { find: /^perdure$/, replacement: source('lib/index.ts') },
      { find: /^perdure\/(client|testing)$/, replacement: source('lib/$1/index.ts') },
    ],
  },
  test: {
    globalSetup: 'tests/support/postgres-server.ts',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000, interval: 25 } },
    maxWorkers: 2,
    projects: [
      {
        extends: true,
        test: {
          name: 'node',
          include: ['{tests,examples}/**/*.test.ts'],
          exclude: ['tests/{browser,system}/**', 'examples/starter/**'],
        },
      },
      { extends: true, test: { name: 'browser', include: ['tests/browser/*.test.ts'] } },
      { extends: true, test: { name: 'system', include: ['tests/system/*.test.ts'], testTimeout: 300_000 } },
    ],
  },
});
