import * as arrow from 'apache-arrow';
import {afterAll, beforeAll, describe, expect, test} from 'vitest';
import {explorerPage} from '../support/explorer.js';
import {spatialTable} from '../support/tables.js';

/** Four corners, and row 4 in the middle. */
const TABLE = arrow.tableFromArrays({
  lon: Float64Array.of(-20, 20, 20, -20, 0),
  lat: Float64Array.of(-10, -10, 10, 10, 0),
  kind: ['a', 'b', 'a', 'b', 'c'],
  a_column_with_a_name_that_goes_on_and_on_and_on_and_on: Float64Array.of(1, 2, 3, 4, 5)
});
const TRIANGLE = [
  [0.3, 0.7],
  [0.7, 0.7],
  [0.5, 0.2]
];
const {show, state, part, button, poll, drag, ready, browser} = explorerPage();

async function showLayers(...layers: object[]) {
  const {page, serve} = browser();
  await page.evaluate(
    async ([path, layers]) => {
      const bytes = await bytesAt(path);
      globalThis.view = document.body.appendChild(wd.explore(layers.map(options => wd.layer(bytes, options))));
      await view.update({});
    },
    [serve(TABLE), layers]
  );
  return page;
}

async function middle() {
  const {x, y, width, height} = await part('frame').boundingBox();
  return {x: x + width / 2, y: y + height / 2};
}

test('a double loop keeps its middle, and Enter ends the lasso', async () => {
  const page = await show(TABLE);
  const lasso = button('Select with a lasso');
  await lasso.click();
  await drag(part('frame'), ...TRIANGLE, [0.35, 0.65], [0.6, 0.65], [0.5, 0.3]);
  expect((await state()).rows).toEqual([4]);

  await lasso.press('Enter');
  await page.keyboard.press('Enter');
  expect((await state()).rows).toEqual([0, 1, 2, 3, 4]);
  expect([await lasso.getAttribute('aria-pressed'), await lasso.evaluate(it => it.matches(':focus'))]).toEqual([
    'false',
    true
  ]);
});

test('a lasso on a projected column filters it, and is outlined where it was drawn', async () => {
  const metres = spatialTable('wkt', ['POINT (-2e6 2e6)', 'POINT (0 1.8e6)', 'POINT (2e6 2e6)']);
  const system = {unit: 'metre', isProjected: true, area: null, definition: null};
  metres.schema.fields[0].metadata.set('wheredeck:geometry', JSON.stringify({crs: 'EPSG:5070', system}));
  const wkb = (...xy) => Uint8Array.of(1, 1, 0, 0, 0, ...new Uint8Array(Float64Array.from(xy).buffer));
  const degrees = spatialTable('wkb', [wkb(-119.4, 38.7), wkb(-96, 39.2), wkb(-72.6, 38.7)]);
  const {page, serve} = browser();
  await page.evaluate(
    async paths => {
      globalThis.view = document.body.appendChild(
        wd.explore(wd.storedSource(...(await Promise.all(paths.map(bytesAt)))))
      );
      await view.update({});
    },
    [serve(metres), serve(degrees)]
  );
  await button('Select with a lasso').click();
  await drag(part('frame'), ...TRIANGLE);
  expect(await state()).toMatchObject({where: 'ST_Intersects(geom, $shape)', rows: [1]});
  const outline = () =>
    part('sketch').evaluate(sketch => {
      const {x, y, width} = sketch.querySelector('path').getBBox();
      return [x / sketch.clientWidth, y / sketch.clientHeight, width / sketch.clientWidth].map(share =>
        share.toFixed(2)
      );
    });
  expect(await outline()).toEqual(['0.30', '0.20', '0.40']);

  const crs = {type: 'name', properties: {name: 'EPSG:4326'}};
  await page.evaluate(crs => view.update({params: {shape: {...view.params.shape, crs}}}), crs);
  expect(await outline()).toEqual(['0.30', '0.20', '0.40']);
});

test('layers share one chip for a lasso, and one with no tooltip does not hide that beneath it', async () => {
  const page = await showLayers({tooltip: ['kind']}, {where: 'lon > -99', tooltip: false, size: 12});
  const {x, y} = await middle();
  await page.mouse.move(x, y);
  await poll(() => page.locator('.wheredeck-tooltip:visible > *').allTextContents()).toEqual(['kind', 'c']);

  const layers = () => page.evaluate(() => [view.layers.map(({count}) => count), Object.keys(view.params)]);
  await button('Select with a lasso').click();
  await drag(part('frame'), ...TRIANGLE);
  await poll(layers).toEqual([[1, 1], ['shape']]);
  await button('Remove $shape').click();
  await poll(layers).toEqual([[5, 5], []]);
  expect(await part('clause').last().innerText()).toBe('lon > -99');
});

test('a circle writes a distance in metres, is outlined, and replaces the last', async () => {
  await show(TABLE, {where: "kind <> 'a'"});
  await button('Select with a circle').click();
  await drag(part('frame'), [0.5, 0.5], [0.6, 0.5]);
  const circle = /^kind <> 'a' AND ST_DWithin_Spheroid\(ST_Point\(lon, lat\), ST_Point\([-\d., ]+\), \d+\)$/;
  expect(await state()).toMatchObject({where: expect.stringMatching(circle), rows: [4]});
  const width = await part('sketch').evaluate(it => it.querySelector('path').getBBox().width / it.clientWidth);
  expect(width).toBeCloseTo(0.2, 2);
  await button('Select with a circle').click();
  await drag(part('frame'), [0.5, 0.5], [0.99, 0.01]);
  expect(await state()).toMatchObject({where: expect.stringMatching(circle), rows: [1, 3, 4]});
});

test("a layer's name can be typed as a parameter, and a selected polygon keeps the rows inside", async () => {
  const halves = ['-30 -20, -5 -20, -5 20, -30 20, -30 -20', '-5 -20, 30 -20, 30 20, -5 20, -5 -20'];
  const {page, serve} = browser();
  await page.evaluate(
    async paths => {
      const [points, polygons] = await Promise.all(paths.map(bytesAt));
      const regions = wd.layer(polygons, {name: 'regions', where: 'ST_XMin(geom) < -10'});
      globalThis.view = document.body.appendChild(wd.explore([wd.layer(points), regions]));
      await view.update({});
    },
    [
      serve(TABLE),
      serve(
        spatialTable(
          'wkt',
          halves.map(ring => `POLYGON ((${ring}))`)
        )
      )
    ]
  );
  const shown = () => page.evaluate(() => [view.count, view.where, Object.keys(view.params ?? {})]);
  await part('clause').first().fill('ST_Within(ST_Point(lon, lat), $regions)');
  await poll(shown).toEqual([2, 'ST_Within(ST_Point(lon, lat), $regions)', []]);
  expect(await page.locator('.wheredeck-params > *').count()).toBe(0);
  await page.evaluate(() => view.layers[1].update({where: '', selected: 1}));
  expect((await shown())[0]).toBe(5);
  await button('Keep the rows inside').click();
  await poll(shown).toEqual([
    3,
    expect.stringMatching(/AND ST_Intersects\(ST_Point\(lon, lat\), \$shape\)$/),
    ['shape']
  ]);
});

test('a panel follows its button in tab order, and lies beside the picture', async () => {
  const page = await show(TABLE);
  await button('Style').press('Enter');
  await part('side').locator('select').first().waitFor();
  await button('Export').press('Tab');
  expect(await page.locator('.wheredeck-side :focus').count()).toBe(1);
  const [picture, side] = [await part('picture').boundingBox(), await part('side').boundingBox()];
  expect(side).toMatchObject({x: picture.x + picture.width, y: picture.y, height: picture.height});
});

test('pop-ups stay inside a narrow view', async () => {
  const page = await show(TABLE, {where: 'lon > $least AND kind IN $k', params: {least: -99, k: ['a']}, height: 100});
  const isInside = (selector: string) =>
    page.locator(selector).evaluate(popUp => {
      const [inner, outer] = [popUp, view].map(each => each.getBoundingClientRect());
      return inner.left >= outer.left && inner.right <= outer.right && inner.bottom <= outer.bottom;
    });
  for (const width of [400, 450, 510]) {
    await page.evaluate(`view.style.width = '${width}px'`);
    await page.locator('summary').click();
    await poll(() => isInside('.wheredeck-popover')).toBe(true);
    await page.keyboard.press('Escape');
  }
  await page.evaluate("view.style.width = '400px'");
  await part('clause').press('End');
  await page.keyboard.type(' AND a_c');
  await page.getByRole('option').first().waitFor();
  await poll(() => isInside('.cm-tooltip-autocomplete')).toBe(true);
});

/** How far below the middle of the picture row 4 is drawn. */
const drop = () =>
  part('frame').evaluate(({clientWidth, clientHeight}) => {
    const ys = Array.from({length: clientHeight}, (_, y) => y).filter(y => view.pick(clientWidth / 2, y)?.row === 4);
    return (ys[0] + ys.at(-1) - clientHeight) / 2;
  });

test('a drag that outruns the frames ends where the pointer did', async () => {
  const page = await show(TABLE);
  const {x, y} = await middle();
  await page.locator('canvas').evaluate(
    (canvas, [x, y]) => {
      const steps = [
        ['down', 0],
        ['move', 10],
        ['move', 20],
        ['move', 100],
        ['up', 100]
      ];
      for (const [step, drop] of steps) {
        // A pan is recognised only over some time, in which no frame may be drawn.
        for (const start = performance.now(); performance.now() < start + 30; );
        const pointer = {pointerId: 1, pointerType: 'mouse', button: 0, buttons: step === 'up' ? 0 : 1};
        canvas.dispatchEvent(
          new PointerEvent(`pointer${step}`, {...pointer, bubbles: true, clientX: x, clientY: y + drop})
        );
      }
    },
    [x, y]
  );
  await poll(drop).toBeGreaterThan(80);
});

describe('on a touch screen', () => {
  let session;
  beforeAll(async () => {
    const {page} = browser();
    session = await page.context().newCDPSession(page);
    await session.send('Emulation.setTouchEmulationEnabled', {enabled: true, maxTouchPoints: 2});
  });
  afterAll(() => session.detach());

  /** Fingers that start at `starts`, and move down by each of `drops` in turn. */
  async function touch(starts: {x: number; y: number}[], ...drops: number[]) {
    for (const drop of [0, ...drops]) {
      const touchPoints = starts.map(({x, y}, id) => ({x, y: y + drop, id}));
      await session.send('Input.dispatchTouchEvent', {type: drop ? 'touchMove' : 'touchStart', touchPoints});
    }
    await session.send('Input.dispatchTouchEvent', {type: 'touchEnd', touchPoints: []});
    await ready();
  }

  // Before any swipe, since Chromium makes no click of a tap that stops a fling.
  test('a near miss selects a point, its tooltip is above the finger, and targets are 44 pixels', async () => {
    const where = 'lon > $least AND kind IN $k';
    const page = await show(TABLE, {where, params: {least: -99, k: ['c']}, color: 'kind', height: 360});
    await page.evaluate("view.style.width = '400px'");
    await page.locator('summary').waitFor();
    await page.evaluate(() => view.update({}));
    const tapped = await middle();
    // Both at once, or a busy page would make it a long press.
    await Promise.all([
      session.send('Input.dispatchTouchEvent', {type: 'touchStart', touchPoints: [{...tapped, x: tapped.x + 18}]}),
      session.send('Input.dispatchTouchEvent', {type: 'touchEnd', touchPoints: []})
    ]);
    await part('tooltip').waitFor();
    const {y, height} = await part('tooltip').boundingBox();
    expect(y + height).toBeLessThan(tapped.y - 20);
    expect((await part('card').boundingBox()).y).toBeGreaterThanOrEqual(tapped.y + 180);

    const small = await page
      .locator('.wheredeck :is(button, input, summary):visible')
      .evaluateAll(targets =>
        targets.filter(it => Math.min(it.offsetWidth, it.offsetHeight) < 44).map(it => it.outerHTML)
      );
    expect([small, await page.evaluate(() => view.scrollWidth > view.clientWidth)]).toEqual([[], false]);
  });

  test('two fingers pan north, as a hint says, and in full screen one does', async () => {
    const page = await show(TABLE);
    const {x, y} = await middle();
    await touch([{x, y}], 30, 60, 90);
    expect(await part('tip').textContent()).toBe('Use two fingers to move the picture');
    expect(Math.abs(await drop())).toBeLessThan(3);
    await touch(
      [
        {x: x - 60, y},
        {x: x + 60, y}
      ],
      20,
      40,
      110
    );
    await poll(drop).toBeGreaterThan(50);

    await button('Fit to the data').click();
    await button('Full screen').click();
    await page.waitForSelector('.wheredeck:fullscreen');
    await ready();
    await touch([await middle()], 20, 40, 110);
    await poll(drop).toBeGreaterThan(50);
    await page.evaluate(() => document.exitFullscreen());
  });
});
