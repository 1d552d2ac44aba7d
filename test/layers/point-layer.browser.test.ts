import {expect, test} from 'vitest';
import {blobsIn, openPage} from '../support/page.js';

test("puts a selection's rows where deck.gl projects them, on a tilted and turned map", async () => {
  const {page, complaints, close} = await openPage();
  const expected = await page.evaluate(async () => {
    const lon = Float64Array.from({length: 9}, (_, i) => -73.98 + (i - 4) * 1e-4);
    const lat = Float64Array.from({length: 9}, (_, i) => 40.75 + (i % 3) * 5e-5);
    const positions = new Uint32Array(18);
    wd.encodeDegrees(lon, lat, 9, positions);
    const selection = wd.DataFrame.from(wd.arrow.makeTable({lon, lat})).filter('lon > -73.98035').selection();
    await new Promise(onDraw => {
      globalThis.deck = new wd.Deck({
        width: 600,
        height: 400,
        deviceProps: {type: 'webgl'},
        viewState: {longitude: -73.98, latitude: 40.75, zoom: 18.5, pitch: 40, bearing: 15},
        layers: [new wd.PointLayer({positions, selection, size: 8, onDraw})]
      });
    });
    return [...lon.keys()].slice(1).map(i => deck.getViewports()[0].project([lon[i], lat[i]]));
  });
  const found = blobsIn(await page.locator('canvas').screenshot());
  await close();
  expect(found.map(({x, y}) => [x, y])).toEqual(expected.map(pixel => pixel.map(at => expect.closeTo(at, 0))));
  expect(complaints).toEqual([]);
});
