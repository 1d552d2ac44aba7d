/** WKB to flat buffers beside loaders.gl, and points against a polygon beside shapely. */
import {execFileSync} from 'node:child_process';
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import * as loaders from '@loaders.gl/core/geoarrow';
import * as arrow from 'apache-arrow';
import {readShapes} from '../dist/geometry/read.js';
import {DataFrame} from '../dist/index.js';
import {PYTHON} from '../scripts/commands.js';
import {median, timed} from './support/timing.js';

const ROUNDS = [0, 1, 2, 3, 4];

function star(vertices, x, y, size) {
  const ring = Array.from({length: vertices}, (_, i) => {
    const [angle, reach] = [(2 * Math.PI * i) / vertices, size * (0.6 + 0.4 * Math.random())];
    return [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
  });
  return {type: 'Polygon', coordinates: [[...ring, ring[0]]]};
}

function readingWkb(length) {
  const polygons = Array.from({length}, (_, i) => star(8 + (i % 50), Math.random() * 100, Math.random() * 50, 0.1));
  const values = polygons.map(polygon => new Uint8Array(loaders.convertGeometryToWKB(polygon)));
  const table = new arrow.Table({geom: arrow.vectorFromArray(values, new arrow.Binary())});
  table.schema.fields[0].metadata.set('ARROW:extension:name', 'geoarrow.wkb');
  const column = table.getChild('geom');
  const buffers = values.map(bytes => bytes.buffer);
  // Each gives the number of coordinates that it read. None triangulates.
  const readers = {
    ours: () => readShapes(DataFrame.from(table).table.columns[0]).xy.length,
    convertWKBToBinaryGeometry: () =>
      buffers.reduce((sum, wkb) => sum + loaders.convertWKBToBinaryGeometry(wkb).positions.value.length, 0),
    convertGeometryValuesToBinaryFeatureCollection: () =>
      loaders.convertGeometryValuesToBinaryFeatureCollection(column, {triangulate: false}).polygons.positions.value
        .length,
    convertGeoArrowVector: () => {
      let [chunk] = loaders.convertGeoArrowVector(column, 'geoarrow.wkb', 'geoarrow.polygon').data;
      while (chunk.children.length > 0) [chunk] = chunk.children;
      return chunk.length;
    }
  };
  const [ours, ...peers] = Object.entries(readers).map(([name, read]) => {
    const runs = ROUNDS.map(() => timed(read));
    return {name, ms: median(runs.map(run => run.ms)), result: runs[0].result};
  });
  if (peers.some(peer => peer.result !== ours.result))
    throw new Error(`Coordinates differ: ${JSON.stringify([ours, ...peers])}`);
  const [fastest] = peers.sort((a, b) => a.ms - b.ms);
  const work = `WKB to flat buffers, ${length.toLocaleString('en-US')} polygons`;
  return {
    work,
    ours: ours.ms,
    peerName: 'loaders.gl',
    peer: fastest.ms,
    unit: 'ms',
    target: 2,
    note: `its fastest of three: ${fastest.name}`
  };
}

const SHAPELY = `
import json, sys, time, numpy, shapely
x, y = numpy.fromfile(sys.argv[1]).reshape(2, -1)
runs = []
for geojson in json.load(sys.stdin):
    began = time.perf_counter()
    polygon = shapely.geometry.shape(geojson)
    shapely.prepare(polygon)
    count = int(shapely.contains_xy(polygon, x, y).sum())
    runs.append({"ms": (time.perf_counter() - began) * 1000, "result": count})
print(json.dumps(runs))`;

function pointsInPolygon(length) {
  const xy = new Float64Array(2 * length).map(() => Math.random() * 20 - 10);
  const frame = DataFrame.from(arrow.makeTable({x: xy.subarray(0, length), y: xy.subarray(length)}));
  const polygons = ROUNDS.map(() => star(200, 0, 0, 10));
  const ours = polygons.map(shape => timed(() => frame.filter('ST_Contains($shape, ST_Point(x, y))', {shape}).count()));
  const folder = mkdtempSync(join(tmpdir(), 'wheredeck-'));
  writeFileSync(join(folder, 'xy'), xy);
  const peer = JSON.parse(execFileSync(PYTHON, ['-c', SHAPELY, join(folder, 'xy')], {input: JSON.stringify(polygons)}));
  rmSync(folder, {recursive: true});
  if (ours.some((run, i) => run.result !== peer[i].result)) throw new Error('Counts differ from shapely.');
  const [oursMs, peerMs] = [ours, peer].map(runs => median(runs.map(run => run.ms)));
  const work = `${length.toLocaleString('en-US')} points against a 200-vertex polygon`;
  return {
    work,
    ours: oursMs,
    peerName: 'shapely contains_xy, prepared',
    peer: peerMs,
    unit: 'ms',
    target: length === 1e7 ? 2 : undefined
  };
}

export default async function run() {
  return [readingWkb(100_000), pointsInPolygon(100_000), pointsInPolygon(10_000_000)];
}
