import {defineConfig} from 'vitest/config';

// Tests import the core's parts one by one, without the entry point that brings its libraries.
const setupFiles = ['src/functions/preload.ts'];

const tags = [{name: 'long', description: 'Too slow for npm test. npm run test:long runs it.'}];
const inBrowser = {setupFiles, tags, testTimeout: 300_000, hookTimeout: 300_000, fileParallelism: false};
const SPARK = 'test/widget/spark.browser.test.ts';

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      {
        test: {
          name: 'unit',
          setupFiles,
          include: ['test/**/*.test.ts'],
          exclude: ['**/*.browser.test.ts'],
          testTimeout: 60_000
        }
      },
      {test: {...inBrowser, name: 'browser', include: ['test/**/*.browser.test.ts'], exclude: [SPARK]}},
      {test: {...inBrowser, name: 'spark', include: [SPARK]}}
    ]
  }
});
