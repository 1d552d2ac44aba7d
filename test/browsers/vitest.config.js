// Firefox and WebKit. These files are named so that `npm test` does not find them; see docs/browsers.md.
import {defineConfig} from 'vitest/config';

export default defineConfig({
  test: {
    setupFiles: ['src/functions/preload.ts'],
    include: ['test/browsers/*.webdriver.ts'],
    testTimeout: 300_000,
    hookTimeout: 120_000,
    expect: {poll: {timeout: 60_000, interval: 100}}
  }
});
