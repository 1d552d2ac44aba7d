import {spawnSync} from 'node:child_process';
import {fileURLToPath} from 'node:url';
import {buildSync} from 'esbuild';
import {expect, test} from 'vitest';
import {launchChromium} from '../../scripts/chromium.js';

const entryPoints = [fileURLToPath(new URL('cases.js', import.meta.url))];
const [{text: script}] = buildSync({entryPoints, bundle: true, globalName: 'cases', write: false}).outputFiles;

test('in Node, under a cap on memory and time, each case gives its count or names its limit', () => {
  const {status, stdout, stderr} = spawnSync(process.execPath, ['--max-old-space-size=512'], {
    input: `${script}; console.log(JSON.stringify([cases.failures, process.resourceUsage().maxRSS]))`,
    encoding: 'utf8',
    timeout: 240_000
  });
  expect(status, stderr).toBe(0);
  const [failures, peakKiB] = JSON.parse(stdout);
  expect(failures).toEqual([]);
  // Buffers lie outside the heap, and so outside its cap.
  expect(peakKiB).toBeLessThan(2 ** 20);
});

test('so it does in Chromium, whose stack is another size', {tags: 'long'}, async () => {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    expect(await page.evaluate(`${script}; cases.failures`)).toEqual([]);
  } finally {
    await browser.close();
  }
});
