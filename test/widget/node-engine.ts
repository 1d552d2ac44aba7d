// A view of a table that stays in DuckDB, in Node, behind a wire with no kernel.
import {DuckDBInstance} from '@duckdb/node-api';
import * as arrow from 'apache-arrow';
import {afterEach, beforeAll} from 'vitest';
import {GpuUnavailable} from '../../src/gpu/columns.js';
import {placeOfDegrees} from '../../src/layers/mercator.js';
import {inScope} from '../../src/spec/options.js';
import {toSql} from '../../src/sql/print.js';
import {ViewStore} from '../../src/store/view-store.js';
import {EngineSource} from '../../widget/src/engine/engine-source.js';
import {compose} from '../../widget/src/kernel/queries.js';
import {decodeHere} from '../../widget/src/wire/chunks.js';

export const [ROWS, BUDGET] = [20_000, 2000];
const TYPES = {
  id: new arrow.Float64(),
  lon: new arrow.Float64(),
  lat: new arrow.Float64(),
  fare: new arrow.Float64(),
  kind: new arrow.Utf8()
};
const NAMES = Object.keys(TYPES);

let duckdb;
export let store;
/** The kind of each question since the last `take`. */
export const asked = [];
export const take = () => asked.splice(0);
/** `bytes` is of all answers. Those to questions by steps wait for `hold`, and `stopped` lists any that were given up. */
export const engine = {bytes: 0, hold: undefined, stopped: [], isTooLarge: false};
const nameOf = ({kind, steps}) => (steps ? `${kind} by ${steps.subject}` : kind);

beforeAll(async () => {
  duckdb = await (await DuckDBInstance.create()).connect();
  // From Japan across the antimeridian to Alaska. Fares rise to the east.
  await duckdb.run(`CREATE TABLE trips AS SELECT range::DOUBLE AS id, (140 + range / ${ROWS} * 80 + 180) % 360 - 180 AS lon,
    30 + range * 7919 % 3000 / 100 AS lat, range / ${ROWS} * 100 AS fare,
    CASE WHEN range % 20 = 0 THEN 'van' WHEN range % 2 = 0 THEN 'bus' ELSE 'cab' END AS kind FROM range(${ROWS})`);
});
afterEach(() => store.dispose());

export const judge = async where =>
  Number((await duckdb.runAndReadAll(`SELECT count(*) FROM trips WHERE ${where}`)).getRows()[0][0]);
const plain = value => (typeof value === 'bigint' ? Number(value) : value);
const vectorOf = (values, type = typeof values[0] === 'string' ? new arrow.Utf8() : new arrow.Float64()) =>
  arrow.vectorFromArray(values.map(plain), type);
const bytesOf = columns => arrow.tableToIPC(new arrow.Table(columns));
const manifestOf = (id, rows) => ({id, rows, cuts: [], whole: false, problems: []});

export function engineSource(info = {}) {
  const extracts = new Map();
  const held = new Map();
  const reply = (bytes, header = {}) => {
    engine.bytes += bytes.length;
    return {header: {parts: 1, exact: true, ...header}, bytes};
  };
  async function answer(id, question) {
    asked.push(nameOf(question));
    if (question.steps) {
      held.set(id, nameOf(question));
      await engine.hold;
      held.delete(id);
      if (engine.isTooLarge) return reply(new Uint8Array(), {isTooLarge: true});
    }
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
      if (type === 'forget' && held.has(id)) {
        engine.stopped.push(held.get(id));
        held.delete(id);
      }
      return reply(
        type === 'pull' ? bytesOf({values: extracts.get(table)[column].slice(start, end)}) : new Uint8Array()
      );
    }
  };
  const schema = bytesOf(Object.fromEntries(NAMES.map(name => [name, vectorOf([], TYPES[name])])));
  const source = new EngineSource(
    {...manifestOf('trips', ROWS), schema},
    {name: 'DuckDB', budget: BUDGET, unordered: null, ...info},
    wire,
    decodeHere
  );
  return source;
}

export const layer = () => store.layers[0];
export const update = changes => store.update(0, changes);
export const count = () => layer().status.value.count;

export async function open(options = {}, info = {}) {
  take();
  Object.assign(engine, {bytes: 0, hold: undefined, stopped: [], isTooLarge: false});
  const display = {gpu: () => Promise.reject(new GpuUnavailable('no GPU'))};
  store = new ViewStore(
    [{source: engineSource(info), options: inScope('layer', options)}],
    inScope('view', options),
    display
  );
  store.camera.resize([800, 400]);
  await update({});
}

export async function lookAt(lon, lat, zoom) {
  store.camera.move({center: placeOfDegrees([lon, lat]), zoom: [zoom, zoom]});
  await update({});
}
