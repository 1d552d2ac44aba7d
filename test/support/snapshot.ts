import {existsSync, mkdirSync, readFileSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {dirname, join} from 'node:path';
import {PNG} from 'pngjs';
import {expect} from 'vitest';

/** Browsers and drivers smooth edges differently, so a pixel may be off by this much, and this share by more. */
const [LEVELS, SHARE] = [40, 0.004];

/** Compares a screenshot with the stored one. WHEREDECK_SNAPSHOTS=1 stores it instead, for a person to look at. */
export function expectPicture(screenshot: Buffer, path: string): void {
  if (process.env.WHEREDECK_SNAPSHOTS) {
    mkdirSync(dirname(path), {recursive: true});
    writeFileSync(path, screenshot);
  }
  expect(existsSync(path), `${path} is missing`).toBe(true);
  const [now, stored] = [screenshot, readFileSync(path)].map(bytes => PNG.sync.read(bytes));
  expect([now.width, now.height]).toEqual([stored.width, stored.height]);
  let differing = 0;
  for (let at = 0; at < now.data.length; at += 4) {
    if ([0, 1, 2].some(channel => Math.abs(now.data[at + channel] - stored.data[at + channel]) > LEVELS)) differing++;
  }
  const share = differing / (now.width * now.height);
  const kept = join(tmpdir(), `wheredeck-${path.split(/[\\/]/).at(-1)}`);
  if (share > SHARE) writeFileSync(kept, screenshot);
  expect(share, `the new picture is in ${kept}`).toBeLessThanOrEqual(SHARE);
}
