import {readFileSync} from 'node:fs';
import {createServer} from 'node:http';
import {build} from 'esbuild';
import {afterAll, afterEach, beforeAll, expect, test} from 'vitest';
import {blobsIn, openPage} from '../support/page.js';

let browser: Awaited<ReturnType<typeof openPage>>;
let page: typeof browser.page;

/** Row i of every layer is drawn about x = 50 + 100 i, y = 50. */
function setUp() {
  const at = (row, dx = 0, dy = 0) => [((row.i - 3.5) * 100 + dx) * (360 / 512 / 1024), dy * (360 / 512 / 1024)];
  const square = (row, r) =>
    [-1, 1, 1, -1, -1].map((side, corner) => at(row, side * r, [-1, -1, 1, 1, -1][corner] * r));
  const red = [255, 0, 0];
  const icon = Object.assign(document.createElement('canvas'), {width: 8, height: 8});
  icon.getContext('2d').fillRect(0, 0, 8, 8);
  const ends = {getSourcePosition: row => at(row, -20), getTargetPosition: row => at(row, 20), getWidth: 9};
  const pixels = {widthUnits: 'pixels', radiusUnits: 'pixels', lineWidthUnits: 'pixels'};
  const getPosition = row => at(row);
  const text = {getPosition, getText: row => 'I'.repeat(1 + (row.i % 3) * 2), getColor: red};
  const KINDS = {
    scatterplot: ['ScatterplotLayer', {getPosition, getRadius: 12, getFillColor: red}],
    path: [
      'PathLayer',
      {getPath: row => [-20, 5, 10, 20].slice(0, 2 + (row.i % 3)).map(dx => at(row, dx)), getWidth: 9, getColor: red}
    ],
    polygon: [
      'PolygonLayer',
      {
        getPolygon: row =>
          row.i % 2 ? [square(row, 30)] : [square(row, 30), square(row, 20).map(([x, y]) => [x, y / 8 + 0.01])],
        getFillColor: red,
        getLineColor: red,
        getLineWidth: 3
      }
    ],
    walls: [
      'SolidPolygonLayer',
      {
        getPolygon: row => square(row, 20),
        getFillColor: red,
        getLineColor: red,
        extruded: true,
        wireframe: true,
        getElevation: 100
      }
    ],
    line: ['LineLayer', {...ends, getColor: red}],
    arc: ['ArcLayer', {...ends, getHeight: 0, getSourceColor: red, getTargetColor: red}],
    column: ['ColumnLayer', {getPosition, radius: 15, getElevation: 100, getFillColor: red}],
    icon: [
      'IconLayer',
      {
        getPosition,
        iconAtlas: icon,
        iconMapping: {box: {x: 0, y: 0, width: 8, height: 8, mask: true}},
        getIcon: () => 'box',
        getSize: 20,
        getColor: red
      }
    ],
    text: ['TextLayer', text],
    label: ['TextLayer', {...text, background: true, getBackgroundColor: red}],
    geojson: ['GeoJsonLayer', {}]
  };
  globalThis.objects = Array.from({length: 8}, (_, i) => ({i, n: i === 3 ? null : i * 10, name: `row ${i}`}));
  globalThis.errors = [];
  globalThis.newDeck = () =>
    new wd.Deck({
      width: 800,
      height: 100,
      deviceProps: {type: 'webgl'},
      viewState: {longitude: 0, latitude: 0, zoom: 10},
      onError: error => errors.push(error.message)
    });
  globalThis.deck = newDeck();
  globalThis.draw = async (kind, props) => {
    const [Class, own] = KINDS[kind];
    const base = {id: kind, data: objects, pickable: true, extensions: [new wd.WhereExtension()]};
    deck.setProps({layers: [new wd.layers[Class]({...pixels, ...base, ...own, ...props})]});
    const isLinked = layer =>
      layer.getModels().every(model => model.pipeline.sharedRenderPipeline.linkStatus !== 'pending');
    for (let calm = 0; calm < 2; calm += Number(deck.layerManager?.getLayers().every(isLinked) ?? false)) {
      await new Promise(requestAnimationFrame);
    }
  };
}

beforeAll(async () => {
  browser = await openPage();
  page = browser.page;
  await page.evaluate(setUp);
});
afterEach(async () => {
  await page.evaluate(() => deck.setProps({layers: []}) ?? new Promise(requestAnimationFrame));
  expect([...browser.complaints.splice(0), ...(await takeErrors())]).toEqual([]);
});
afterAll(() => browser.close());

const takeErrors = () => page.evaluate(() => errors.splice(0));
const draw = (kind, props) => page.evaluate(([kind, props]) => draw(kind, props), [kind, props]);

async function expectRows(rows) {
  const blobs = blobsIn(await page.locator('canvas').screenshot());
  const picked = await page.evaluate(() =>
    deck.pickObjects({x: 0, y: 0, width: 800, height: 100}).map(({index}) => index)
  );
  const drawn = blobs.map(({x}) => Math.floor(x / 100));
  expect({drawn: [...new Set(drawn)], picked: [...new Set(picked)].sort()}).toEqual({drawn: rows, picked: rows});
}

test.each(['scatterplot', 'path', 'polygon', 'walls', 'line', 'arc', 'column', 'icon', 'text', 'label'])(
  'draws and picks just the matching rows of a %s layer, and redoes nothing for a parameter',
  async kind => {
    const where = "NOT n < $min AND name <> 'row 6'";
    await draw(kind, {where, params: {min: 15}});
    await expectRows([2, 4, 5, 7]);
    await page.evaluate(() => takeGlCalls());
    await draw(kind, {where, params: {min: 45}});
    expect(await page.evaluate(() => takeGlCalls())).toMatchObject({compiles: 0, columnUploads: 0, bufferBytes: 0});
    await expectRows([5, 7]);
  }
);

test('takes the where tag, and reports data that becomes empty', async () => {
  await page.evaluate(() => {
    globalThis.counts = [];
    globalThis.props = {
      where: wd.where`n > ${45} AND i <> $1`,
      params: {1: 6},
      onFiltered: rows => counts.push(rows.count())
    };
    return draw('scatterplot', props);
  });
  await expectRows([5, 7]);
  await page.evaluate(() => draw('scatterplot', {...props, data: []}));
  expect(await page.evaluate(() => counts)).toEqual([2, 0]);
});

test('filters a coloured, pickable line layer on 20 columns of an Arrow table', async () => {
  const count = await page.evaluate(
    () =>
      new Promise(resolve => {
        const failing = {0: 1, 13: 2, 14: 4, 19: 6};
        const columns = Array.from({length: 20}, (_, c) => [
          `c${c}`,
          Float64Array.from(objects, ({i}) => Number(failing[c] !== i))
        ]);
        draw('line', {
          data: wd.arrow.makeTable({i: Int32Array.from(objects, ({i}) => i), ...Object.fromEntries(columns)}),
          getColor: row => [255, row.i * 10, 0],
          where: columns.map(([name]) => `${name} > 0.5`).join(' AND '),
          onFiltered: rows => resolve(rows.count())
        });
      })
  );
  expect(count).toBe(4);
  await expectRows([0, 3, 5, 7]);
});

test('reads whereData for binary attributes, and refuses one of another length', async () => {
  const drawWith = (rows: number) =>
    page.evaluate(rows => {
      const value = new Float64Array(
        objects.flatMap(({i}) => [-20, 20].flatMap(dx => [((i - 3.5) * 100 + dx) * (360 / 512 / 1024), 0]))
      );
      return draw('path', {
        data: {length: 8, startIndices: objects.map(({i}) => i * 2), attributes: {getPath: {value, size: 2}}},
        _pathType: 'open',
        whereData: wd.arrow.makeTable({id: BigInt64Array.from({length: rows}, (_, i) => 2n ** 53n + BigInt(i))}),
        where: 'id = 9007199254740993'
      });
    }, rows);
  await drawWith(8);
  await expectRows([1]);
  await drawWith(9);
  await expectRows([]);
  expect(await takeErrors()).toEqual(['whereData has 9 rows, but data has 8.']);
});

test('has the new rows in the first frame after a change', async () => {
  await draw('scatterplot', {where: 'i < 6'});
  const picked = await page.evaluate(() => {
    draw('scatterplot', {data: objects.slice(1), where: 'i = 2'});
    deck.layerManager.updateLayers();
    return deck.pickObjects({x: 0, y: 0, width: 800, height: 100}).map(({object}) => object.i);
  });
  expect(picked).toEqual([2]);
});

test('reports a bad clause, keeps the last good rows, and recovers', async () => {
  await draw('polygon', {where: 'nam = 1'});
  await expectRows([]);
  await draw('polygon', {where: 'i < 2'});
  await draw('polygon', {where: 'i <'});
  await expectRows([0, 1]);
  expect(await takeErrors()).toEqual([expect.stringContaining('name'), expect.stringContaining('clause ends')]);
  await draw('polygon', {});
  await expectRows([0, 1, 2, 3, 4, 5, 6, 7]);
});

test('refuses what it cannot filter rightly, and draws none of it', async () => {
  const geometry = {type: 'Point', coordinates: [0, 0]};
  await draw('geojson', {
    data: [{type: 'Feature', geometry}],
    where: 'true',
    getFillColor: [255, 0, 0],
    pointRadiusMinPixels: 9
  });
  await expectRows([]);
  expect(await takeErrors()).toEqual([expect.stringContaining('cannot tell the rows of a GeoJsonLayer')]);
  await page.evaluate(() => draw('scatterplot', {data: new Set(objects), where: 'i = 1'}));
  await expectRows([]);
  expect(await takeErrors()).toEqual([expect.stringContaining('give one as whereData')]);
  const onWebGpu = () => new wd.WhereExtension().getShaders.call({context: {device: {type: 'webgpu'}}});
  await expect(page.evaluate(onWebGpu)).rejects.toThrow('needs a WebGL device');
});

test('draws the right rows when a column finds no GPU memory', async () => {
  await draw('scatterplot', {where: 'i < 6'});
  await page.evaluate(
    () =>
      new Promise(resolve => {
        starveGl('texStorage2D');
        draw('scatterplot', {where: 'n < 25', onFiltered: resolve});
      })
  );
  expect(await page.evaluate(() => starveGl())).toBe(false);
  await expectRows([0, 1, 2]);
  await draw('scatterplot', {where: 'n < 15'});
  await expectRows([0, 1]);
  browser.excuse(/GL_INVALID|WebGL: /);
});

test('gives the rows of a run whose context is lost, and draws them on the next Deck', async () => {
  await draw('scatterplot', {where: 'i < 6'});
  const rows = await page.evaluate(
    () =>
      new Promise(resolve => {
        draw('scatterplot', {where: 'i < 3', onFiltered: rows => resolve([...rows.indices()])});
        deck.layerManager.updateLayers();
        deck.device.gl.getExtension('WEBGL_lose_context').loseContext();
      })
  );
  expect(rows).toEqual([0, 1, 2]);
  await page.evaluate(() => {
    deck.getCanvas().remove();
    deck.finalize();
    deck = newDeck();
  });
  await draw('scatterplot', {where: 'i < 3'});
  await expectRows([0, 1, 2]);
});

test('runs the example', async () => {
  const {outputFiles} = await build({
    entryPoints: ['examples/deck/main.js'],
    alias: {'wheredeck/deck': './src/deck.ts'},
    bundle: true,
    format: 'esm',
    write: false
  });
  const server = createServer(({url}, response) => {
    response.setHeader('content-type', url === '/' ? 'text/html' : 'text/javascript');
    response.end(url === '/' ? readFileSync('examples/deck/index.html') : outputFiles[0].contents);
  });
  await new Promise(resolve => server.listen(0, '127.0.0.1', resolve));
  const example = await page.context().browser().newPage();
  try {
    await example.goto(`http://127.0.0.1:${server.address().port}`);
    await example.getByText(/^\d+ of \d+ land masses$/).waitFor();
    await example.fill('#where', "name IN ('Brazil', 'Mongolia', 'Chad')");
    await example.getByText(/^3 of/).waitFor();
    const blobs = async () => blobsIn(await example.locator('canvas').screenshot()).filter(({area}) => area > 50);
    await expect.poll(blobs, {timeout: 20_000}).toHaveLength(3);
  } finally {
    await example.close();
    server.close();
  }
});
