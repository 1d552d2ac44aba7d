import {readdirSync, readFileSync} from 'node:fs';
import * as arrow from 'apache-arrow';
import {describe, expect, test} from 'vitest';
import {densify} from '../../src/geometry/great-circles.js';
import {readShapes} from '../../src/geometry/read.js';
import {BinaryView, DataFrame} from '../../src/index.js';
import {corpusPath, hasCorpus} from '../support/corpus.js';
import {generator} from '../support/random.js';
import {spatialTable} from '../support/tables.js';

const hex = text => new Uint8Array(Buffer.from(text.replaceAll(' ', ''), 'hex'));
const wkbFrame = (values, type) => DataFrame.from(spatialTable('wkb', values, {type}));
const texts = frame => frame.toArray().map(row => row.geom);
const [ONE, TWO, THREE] = ['000000000000f03f', '0000000000000040', '0000000000000840'];

describe.skipIf(!hasCorpus)('GeoArrow files', () => {
  const streams = folder =>
    hasCorpus ? readdirSync(corpusPath('geoarrow', folder)).filter(file => file.endsWith('.arrows')) : [];
  const open = (folder, file) => DataFrame.from(readFileSync(corpusPath('geoarrow', folder, file)));
  const outline = wkt => wkt && [/^[A-Z]+/.exec(wkt)[0], ...(wkt.match(/-?[\d.]+/g) ?? []).map(Number)];

  test.each(streams('example'))('%s has the type and coordinates of its WKT', file => {
    const lines = readFileSync(
      corpusPath('geoarrow/example', file.replace(/(_wk.|_interleaved)?\.arrows/, '.tsv')),
      'utf8'
    );
    const expected = lines
      .split('\n')
      .slice(1, -1)
      .map(line => line || null);
    const found = open('example', file)
      .toArray()
      .map(row => row.geometry);
    expect(found.map(outline)).toEqual(expected.map(outline));
    const flat = wkt => (wkt?.startsWith('GEOMETRYCOLLECTION') || wkt?.endsWith('EMPTY') ? 'other' : wkt);
    expect(found.map(flat)).toEqual(expected.map(flat));
  });

  test.each(streams('natural-earth'))('%s equals its WKB twin', file => {
    const column = open('natural-earth', file).table.column('geometry');
    const twin = open('natural-earth', file.replace(/(_wkb|_interleaved|_box)?\.arrows/, '_wkb.arrows'));
    expect(column.type).toMatchObject({kind: file.includes('geography') ? 'geography' : 'geometry'});
    // The WKB twins of the boxes were written with 16 digits.
    const sorted = ({xy}) => [...new Set(file.includes('_box') ? xy.map(Math.fround) : xy)].sort((a, b) => a - b);
    expect(sorted(readShapes(column))).toEqual(sorted(readShapes(twin.table.column('geometry'))));
  });

  test.each(streams('example-crs'))('%s is in degrees, or says what it is in', file => {
    const filter = () => open('example-crs', file).filter('ST_Contains(geometry, ST_Point(-72.6, 44))').count();
    if (/utm|custom/.test(file)) expect(filter).toThrow(/but geometry is in .* Reproject/);
    else expect(filter()).toBe(1);
  });
});

test.each([new arrow.Binary(), new arrow.LargeBinary(), new arrow.BinaryView()])('WKB in %s', type => {
  const values = [
    hex(`01 01000000 ${ONE} ${TWO}`),
    null,
    hex('00 00000001 3ff0000000000000 4000000000000000'),
    hex(`01 010000a0 e6100000 ${ONE} ${TWO} ${THREE}`),
    hex(`01 d1070000 ${ONE} ${TWO} ${THREE}`),
    hex('01 03000000 00000000')
  ];
  const expected = ['POINT (1 2)', null, 'POINT (1 2)', 'POINT Z (1 2 3)', 'POINT M (1 2 3)', 'POLYGON EMPTY'];
  expect(texts(wkbFrame(values, type))).toEqual(expected);
  expect(texts(DataFrame.from(wkbFrame(values, type).slice(2).toArrow()))).toEqual(expected.slice(2));
});

test.each([
  [`01 01000000 ${ONE}`, /ends too soon/],
  ['01 02000000 ffffffff', /claims 4294967295 items/],
  ['01 08000000 00000000', /type 8 is not supported/],
  ['07 01000000', /not a byte order/],
  [`01 01000000 ${ONE} ${TWO} 00`, /1 bytes follow/],
  [`${'01 07000000 01000000 '.repeat(5000)}01 07000000 00000000`, /64 levels/]
])('malformed WKB names its row (%#)', (bytes, why) => {
  const frame = wkbFrame([hex(`01 01000000 ${ONE} ${TWO}`), hex(bytes)]);
  expect(() => frame.filter('ST_IsEmpty(geom)').count()).toThrow(/^Row 1 of geom is malformed WKB/);
  expect(() => texts(frame)).toThrow(why);
});

test('damaged WKB is read or refused, and never sizes an array beyond its bytes', () => {
  const {below} = generator(5);
  const good = hex(
    `01 06000000 01000000 01 03000000 01000000 04000000 ${ONE + ONE + TWO + ONE + TWO + TWO + ONE + ONE}`
  );
  for (let i = 0; i < 1000; i++) {
    const bytes = good.slice(0, below(4) ? good.length : below(good.length));
    bytes[below(22)] = below(2) ? below(8) : below(256);
    let shapes;
    try {
      shapes = readShapes(wkbFrame([bytes]).table.columns[0]);
    } catch (error) {
      expect(error.message).toMatch(/^Row 0 of geom/);
    }
    expect(shapes?.xy.length ?? 0).toBeLessThanOrEqual(10);
  }
});

test('a BinaryView shares its bytes until it is copied', () => {
  const bytes = hex(`ff 01000000 ${TWO}`);
  const view = new BinaryView(bytes).slice(1);
  const copy = view.copy();
  expect([view.length, view.uint32(0), view.uint32(0, false), view.slice(-8).float64(0)]).toEqual([12, 1, 2 ** 24, 2]);
  expect(view.equals(copy)).toBe(true);
  bytes[1] = 200;
  expect([view.uint8(0), copy.uint8(0), Math.sign(view.compare(copy))]).toEqual([200, 1, 1]);
  expect(copy.slice(0, 4).compare(copy)).toBeLessThan(0);
  expect(() => view.slice(0, 4).float64(0)).toThrow(RangeError);
});

test('geography edges bend towards the pole and run on across the antimeridian', () => {
  const {table} = DataFrame.from(spatialTable('wkt', ['LINESTRING (135 45, -135 45)']));
  const {xy} = densify(readShapes(table.columns[0]));
  expect(Math.max(...xy.filter((_, i) => i % 2))).toBeCloseTo(54.7356, 1);
  expect([...xy.slice(-2)]).toEqual([225, 45]);
});
