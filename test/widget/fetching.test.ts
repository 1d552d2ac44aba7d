// What a view fetches from an engine, and when. The engine here is DuckDB in Node, behind a wire with no kernel.
import {DuckDBInstance} from '@duckdb/node-api';
import * as arrow from 'apache-arrow';
import {afterEach, beforeAll, expect, test, vi} from 'vitest';
import {searchValues} from '../../src/data/value-search.js';
import {parse} from '../../src/dialect/parse.js';
import {GpuUnavailable} from '../../src/gpu/columns.js';
import {degreesAt, placeOfDegrees} from '../../src/layers/mercator.js';
import {subjectOf} from '../../src/spec/channels.js';
import {inScope} from '../../src/spec/options.js';
import {toSql} from '../../src/sql/print.js';
import {ViewStore} from '../../src/store/view-store.js';
import {EngineSource} from '../../widget/src/engine/engine-source.js';
import {compose} from '../../widget/src/kernel/queries.js';
import {decodeHere} from '../../widget/src/wire/chunks.js';

const [ROWS, BUDGET] = [20_000, 2000];
const TYPES = {
  id: new arrow.Float64(),
  lon: new arrow.Float64(),
  lat: new arrow.Float64(),
  fare: new arrow.Float64(),
  kind: new arrow.Utf8()
};
const NAMES = Object.keys(TYPES);

let duckdb;
let store;
/** The kind of each question since the last `take`. */
const asked = [];
const take = () => asked.splice(0);

beforeAll(async () => {
  duckdb = await (await DuckDBInstance.create()).connect();
  // From Japan across the antimeridian to Alaska. Fares rise to the east.
  await duckdb.run(`CREATE TABLE trips AS SELECT range::DOUBLE AS id, (140 + range / ${ROWS} * 80 + 180) % 360 - 180 AS lon,
    30 + range * 7919 % 3000 / 100 AS lat, range / ${ROWS} * 100 AS fare,
    CASE WHEN range % 20 = 0 THEN 'van' WHEN range % 2 = 0 THEN 'bus' ELSE 'cab' END AS kind FROM range(${ROWS})`);
});
afterEach(() => store.dispose());

const judge = async where =>
  Number((await duckdb.runAndReadAll(`SELECT count(*) FROM trips WHERE ${where}`)).getRows()[0][0]);
const plain = value => (typeof value === 'bigint' ? Number(value) : value);
const vectorOf = (values, type = typeof values[0] === 'string' ? new arrow.Utf8() : new arrow.Float64()) =>
  arrow.vectorFromArray(values.map(plain), type);
const bytesOf = columns => arrow.tableToIPC(new arrow.Table(columns));
const manifestOf = (id, rows) => ({id, rows, cuts: [], whole: false, problems: []});

function engineSource() {
  const extracts = new Map();
  const reply = (bytes, header = {}) => ({header: {parts: 1, exact: true, ...header}, bytes});
  async function answer(id, question) {
    asked.push(question.kind);
    const {sql} = compose(question, {fields: source.fields, print: toSql, budget: BUDGET, prefix: 'f'});
    const columns = NAMES.flatMap((name, i) => [`${name} AS c${i}`, `${name} AS v${i}`]);
    const values = (await duckdb.runAndReadAll(`WITH source AS (SELECT ${columns} FROM trips) ${sql}`)).getColumns();
    if (question.kind !== 'rows')
      return reply(bytesOf(Object.fromEntries(values.map((each, i) => [i, vectorOf(each)]))));
    const vectors = Object.fromEntries(question.columns.map((name, i) => [name, vectorOf(values[i], TYPES[name])]));
    extracts.set(id, vectors);
    return reply(bytesOf(vectors), {manifest: manifestOf(id, values[0].length)});
  }
  const wire = {
    onReady: new Map(),
    async pull({type, id, text, table, column, start, end}) {
      if (type === 'ask') return answer(id, JSON.parse(text));
      return reply(
        type === 'pull' ? bytesOf({values: extracts.get(table)[column].slice(start, end)}) : new Uint8Array()
      );
    }
  };
  const schema = bytesOf(Object.fromEntries(NAMES.map(name => [name, vectorOf([], TYPES[name])])));
  const source = new EngineSource(
    {...manifestOf('trips', ROWS), schema},
    {name: 'DuckDB', budget: BUDGET, unordered: null},
    wire,
    decodeHere
  );
  return source;
}

const layer = () => store.layers[0];
const update = changes => store.update(0, changes);
const count = () => layer().status.value.count;

async function open(options = {}) {
  take();
  const display = {gpu: () => Promise.reject(new GpuUnavailable('no GPU'))};
  store = new ViewStore(
    [{source: engineSource(), options: inScope('layer', options)}],
    inScope('view', options),
    display
  );
  store.camera.resize([800, 400]);
  await update({});
}

async function lookAt(lon, lat, zoom) {
  store.camera.move({center: placeOfDegrees([lon, lat]), zoom: [zoom, zoom]});
  await update({});
}

test('a search for a value asks the engine about the whole column', async () => {
  await open();
  const {summaries, source} = layer().provider;
  const subject = subjectOf(parse("kind || '%' || id::INTEGER"), source.fields);
  expect(await searchValues(summaries, subject, 'VAN%1998', new AbortController().signal)).toEqual(['van%19980']);
});

test('past the budget, one scan gives the count and a density of every row, across the antimeridian', async () => {
  await open({color: 'fare'});
  expect(take()).toEqual(['extent', 'density']);
  expect([count(), layer().scene.value.aggregate.counts.reduce((a, b) => a + b)]).toEqual([ROWS, ROWS]);
  expect(Math.abs(degreesAt(store.camera.view.value.camera.center)[0])).toBeGreaterThan(179);
  await update({where: 'fare >= 50'});
  expect([take(), count()]).toEqual([['density'], ROWS / 2]);
  await update({height: 300, tooltip: false});
  expect(take()).toEqual([]);
});

test('rows that fit are fetched once, and a clause that narrows them asks nothing', async () => {
  await open({where: "kind = 'van'"});
  expect(take()).toEqual(['extent', 'density', 'rows']);
  await update({where: "kind = 'van' AND fare < 30"});
  expect([take(), count()]).toEqual([[], await judge("kind = 'van' AND fare < 30")]);
  await update({where: 'fare < 30'});
  expect([take(), count()]).toEqual([['density'], await judge('fare < 30')]);
});

test('a slider whose whole range fits asks nothing', async () => {
  await open({where: "kind = 'van' AND fare > $least", params: {least: 90}});
  expect(take()).toEqual(['extent', 'density', 'counts', 'rows']);
  for (const least of [10, 50, 0]) {
    await update({params: {least}});
    expect(count()).toBe(await judge(`kind = 'van' AND fare > ${least}`));
  }
  expect(take()).toEqual([]);
});

test('rows around the view come from both sides of the antimeridian, and a small pan asks nothing', async () => {
  await open();
  await lookAt(180, 45, 7);
  expect(take()).toEqual(['extent', 'density', 'density', 'counts', 'rows']);
  const lons = layer().result.value.rows.drawn.column('lon');
  expect(new Set(lons.values(0, lons.length).map(Math.sign))).toEqual(new Set([1, -1]));
  await lookAt(-179.5, 45, 7);
  expect([take(), count()]).toEqual([[], ROWS]);
  await update({where: "kind <> 'van'"});
  expect([take(), count()]).toEqual([['counts'], await judge("kind <> 'van'")]);
});

test('of a burst of clauses, only the first and the last reach the engine', async () => {
  await open();
  take();
  const first = update({where: 'fare > 1'});
  await vi.waitFor(() => expect(asked).toEqual(['density']), {interval: 0});
  await Promise.all([first, ...[2, 3, 4].map(least => update({where: `fare > ${least}`}))]);
  expect([take(), count()]).toEqual([['density', 'density'], await judge('fare > 4')]);
});

test.each(['fare', 'kind'])('the colours of %s are those of the whole table, wherever the view is', async color => {
  await open({color});
  const legends = [];
  for (const lon of [145, -145]) {
    await lookAt(lon, 45, 7);
    legends.push(layer().result.value.colors.legend);
  }
  await update({where: "kind = 'van' AND fare > 90"});
  expect([legends[1], layer().result.value.colors.legend]).toEqual([legends[0], legends[0]]);
  if (color === 'kind') expect(legends[0].swatches.map(({label}) => label)).toEqual(['bus', 'cab', 'van']);
  else expect(legends[0].ramp.ticks.map(({label}) => label)).toEqual(['0', '20', '40', '60', '80', '100']);
  expect(take().filter(kind => kind === 'sample' || kind === 'categories').length).toBeLessThanOrEqual(2);
});
