import {expect, test} from 'vitest';
import {explorerPage} from '../support/explorer.js';
import {blobsIn} from '../support/page.js';

const {browser, part, poll} = explorerPage();

test('20M points load, filter and pick rightly past row 2^24', {tags: 'long'}, async () => {
  const {page} = browser();
  const [ROWS, FIRST] = [20_000_000, 2 ** 24 + 1];
  // Only four rows have a position, so that a software renderer has little to fill.
  const placed = [FIRST, FIRST + 1, FIRST + 2, ROWS - 1];
  await page.evaluate(
    async ([rows, placed]) => {
      const [lon, lat] = [0, 0].map(() => new Float32Array(rows).fill(Number.NaN));
      for (const [i, row] of placed.entries()) [lon[row], lat[row]] = [i * 10, 0];
      const id = new Int32Array(rows).map((_, row) => row);
      const options = {where: `id >= ${placed[0]} AND id IN (${placed})`, mark: 'point', size: 12};
      globalThis.view = document.body.appendChild(wd.explore(wd.arrow.makeTable({lon, lat, id}), options));
      await view.update({});
    },
    [ROWS, placed]
  );
  const blobs = async () => blobsIn(await part('frame').screenshot());
  const all = await blobs();
  expect(all).toHaveLength(4);

  // The first is drawn from a list of rows, and the second by testing each row's bit.
  for (const [where, count, shown] of [
    [`id IN (${FIRST}, ${ROWS - 1})`, 2, [0, 3]],
    [`id <> ${FIRST + 1}`, ROWS - 1, [0, 2, 3]]
  ]) {
    expect(await page.evaluate(where => view.update({where}).then(() => view.count), where)).toBe(count);
    expect((await blobs()).map(({x}) => Math.round(x))).toEqual(shown.map(i => Math.round(all[i].x)));
  }
  for (const i of [0, 2, 3]) {
    await part('frame').hover({position: {x: all[i].x, y: all[i].y}});
    await poll(async () => (await part('tooltip').innerText()).replaceAll(',', '')).toContain(`${placed[i]}`);
  }
});
