/** Input at and past each limit. It is bundled, and run where a hang or a crash can be caught. */
import * as arrow from 'apache-arrow';
import {bind} from '../../src/binder/bind.js';
import {setCondition} from '../../src/dialect/edit.js';
import {toExpr} from '../../src/dialect/parse.js';
import {col, complete, DataFrame, format, fromJSON, lit, or, parse, toJSON} from '../../src/index.js';
import {toSql} from '../../src/sql/print.js';
import {buffersOf} from '../support/ipc.js';
import {chunkOf, spatialTable, tableOf, tableOfChunks} from '../support/tables.js';

const range = (length, item = i => i) => Array.from({length}, (_, i) => item(i));
const nest = (levels, wrap, inner) => range(levels).reduce(wrap, inner);
const small = DataFrame.from(
  tableOf({
    x: [new arrow.Int32(), [0, 1, -5]],
    s: [new arrow.Utf8(), ['0', '1', 'a'.repeat(5000)]],
    t: [new arrow.TimestampMicrosecond('Europe/Paris'), [0n, 1n, 2n]]
  })
);

/** Takes a clause through everything that walks its tree. */
function count(where, params, frame = small) {
  const kept = frame.filter(where, params);
  const tree = toExpr(where);
  toSql(bind(fromJSON(toJSON(parse(format(tree)))), frame.fields, params).root);
  kept.explain();
  return kept.count();
}

const SHAPES = {
  brackets: inner => `(${inner})`,
  NOT: inner => `NOT NOT ${inner}`,
  signs: inner => `- - ${inner}`,
  sums: inner => `${inner} + 0`,
  'bracketed differences': inner => `0 - (0 - (${inner}))`,
  joins: inner => `${inner} || ''`,
  CASE: inner => `CASE WHEN x = 7 THEN 0 ELSE ${inner} END`,
  casts: inner => `${inner}::DOUBLE::INTEGER`,
  calls: inner => `abs(${inner})`,
  items: inner => `[${inner}][1]`,
  'AND and OR': inner => `x > 0 AND (x = 7 OR (${inner}))`
};
const deep = (shape, levels) => `(${nest(levels, SHAPES[shape], 'x')})::INTEGER = 1`;
const TWO_LEVELS = ['NOT', 'signs', 'bracketed differences', 'casts', 'items', 'AND and OR'];

const ring = vertices => range(vertices, i => [Math.cos, Math.sin].map(f => f((2 * Math.PI * i) / vertices)));
const word = value => [...new Uint8Array(Uint32Array.of(value).buffer)];
const polygonWkb = vertices => {
  const bytes = new Uint8Array(13 + 16 * vertices);
  bytes.set([1, ...word(3), ...word(1), ...word(vertices)]);
  bytes.set(new Uint8Array(Float64Array.from(ring(vertices).flat()).buffer), 13);
  return bytes;
};
const onShape = (encoding, value, where = 'ST_IsEmpty(geom)') =>
  count(where, {}, DataFrame.from(spatialTable(encoding, [value])));
const nestedWkt = levels => nest(levels, inner => `GEOMETRYCOLLECTION (${inner})`, 'POINT EMPTY');
const nestedWkb = levels =>
  Uint8Array.from([...range(levels, () => [1, ...word(7), ...word(1)]).flat(), 1, ...word(7), ...word(0)]);
const nestedGeoJson = levels =>
  nest(levels, inner => ({type: 'GeometryCollection', geometries: [inner]}), {type: 'Point', coordinates: []});

/** A Zstandard frame of 32 GiB of zeros, in blocks of four bytes, whose size is declared as `size`. */
function bomb(size) {
  const frame = new Uint8Array(6 + 2 ** 20).map(
    (_, i) => [0x28, 0xb5, 0x2f, 0xfd, 0, 0x38][i] ?? [0x10, 0, 2, 0][i % 4]
  );
  frame[frame.length - 4] |= 1;
  arrow.compressionRegistry.set(arrow.CompressionType.ZSTD, {encode: () => frame});
  const column = arrow.makeTable({x: new Int32Array(2 ** 19)});
  const bytes = arrow.tableToIPC(column, 'stream', arrow.CompressionType.ZSTD);
  buffersOf(bytes)[1].setBigInt64(0, BigInt(size), true);
  return DataFrame.from(bytes).count();
}

const DEPTH = 'WhereError: The limit is 200 levels of nesting';
const NODES = 'WhereError: The limit is 10000 operations';
const VALUES = 'The limit is 2000000 values';
const ITEMS = 'The limit is 100000 items';
const GEOMETRY = 'limit is 64 levels of nesting';

/** Each is its name, the count or a part of the error that it must give, and the work. */
const CASES = [
  ...Object.keys(SHAPES).flatMap(shape => [
    [
      `${shape}, within the limit`,
      shape === 'NOT' ? 2 : 1,
      () => count(deep(shape, TWO_LEVELS.includes(shape) ? 97 : 195))
    ],
    [`${shape}, past it`, DEPTH, () => count(deep(shape, 5000))]
  ]),
  ['the deepest tree as text', 1, () => count(nest(99, tree => lit(0).sub(lit(0).sub(tree)), col('x')).eq(1))],
  ['a deep tree', DEPTH, () => count(nest(1e5, tree => tree.not(), col('x')))],
  ['deep JSON', DEPTH, () => fromJSON({version: 1, predicate: nest(1e5, arg => ({op: 'not', args: [arg]}), {})})],
  ['deep JSON that is no tree', 'Not a predicate', () => fromJSON({version: 1, predicate: nest(1e5, a => ({a}), {})})],
  ['a deep list', '200 levels', () => count('x IN $p', {p: nest(1e5, list => [list], [])})],
  ['a long clause', 'WhereError: The limit is 2000000 characters', () => count('x'.repeat(5e7))],
  ['a long name', 'There is no column', () => count('x'.repeat(1e6))],
  ['a long numeral', 3, () => count(`x < ${'9'.repeat(1e6)}`)],
  ['a long interval', 'not a valid', () => count(`t + INTERVAL '${'9'.repeat(1e5)} days' > t`)],
  ['a long coordinate', 'not a valid', () => count(`ST_IsEmpty('POINT (${'9'.repeat(1e6)}x 1)')`)],
  ['a long path', 0, () => complete('a.'.repeat(5e4), 1e5, {fields: []}).options.length],
  ['a long list', ITEMS, () => count(`x IN (${range(100_001, () => 1)})`)],
  ['an endless list', ITEMS, () => count('x IN $p', {p: {[Symbol.iterator]: () => ({next: () => ({value: 1})})}})],
  ['a long list with a column', '10000 terms', () => count(`s IN (s, ${range(10_001, i => `'${i}'`)})`)],
  ['many terms', '10000 terms', () => count(range(10_001, () => 'x').join(' OR '))],
  [
    'many operations',
    '250000 operations',
    () => count(range(80, () => `${nest(7, x => `nullif(${x}, 1)`, `x${'+x'.repeat(30)}`)} > 0`).join(' OR '))
  ],
  ['a tree that doubles', VALUES, () => count(nest(60, tree => tree.add(tree), col('x')))],
  ['a list that doubles', VALUES, () => count('x IN $p', {p: nest(60, list => [list, list], ['a'.repeat(1e5)])})],
  ['a long parameter, often', VALUES, () => count(range(999, () => 's = $p').join(' OR '), {p: 'a'.repeat(1e6)})],
  ['long text that doubles', VALUES, () => count(nest(10, x => `nullif(${x}, s)`, `s || '${'a'.repeat(1e6)}'`))],
  ...Object.entries({
    BETWEEN: x => `(${x} BETWEEN 0 AND 1)::INTEGER`,
    NULLIF: x => `nullif(${x}, 1)`,
    'simple CASE': x => `CASE ${x} WHEN 1 THEN 2 WHEN 2 THEN 3 END`,
    IN: x => `(${x} IN (x, x + 1))::INTEGER`,
    'IN with no item': x => `(${x} IN [NULL])`,
    list_contains: x => `list_contains([x], ${x})::INTEGER`,
    'zoned text': x => `${x}::VARCHAR::TIMESTAMPTZ`
  }).map(([name, wrap]) => [`nested ${name}`, NODES, () => count(nest(50, wrap, 'x'))]),
  ['nested days in a zone', NODES, () => count(`t${' + INTERVAL 1 DAY'.repeat(50)} > t`)],
  ...["'a'", 's'].map(text => [
    `nested replace of ${text}`,
    'characters that replace adds',
    () => count(`${nest(50, x => `replace(${x}, 'a', 'aaaaaaaa')`, text)} = s`)
  ]),

  ...[
    `s LIKE '${'%a'.repeat(500)}%b'`,
    `s ILIKE '${'%_a'.repeat(500)}%b%'`,
    `s LIKE '${'%'.repeat(1e5)}b'`,
    ...['(a+)+b', '(a|aa)*b', '(a*)*(a*)*b', '(.*a){30}b'].map(
      regex => `s SIMILAR TO '${regex}' OR regexp_matches(s, '${regex}')`
    )
  ].map(where => [where.slice(0, 30), 0, () => count(where)]),
  ['a pattern that multiplies', 'malformed', () => count("regexp_matches(s, '((a{999}){999}){999}')")],
  ['a deep pattern', 'malformed', () => count(`regexp_matches(s, '${nest(5000, x => `(${x})`, 'a')}')`)],

  ['WKT within the limit', 1, () => onShape('wkt', nestedWkt(64))],
  ['WKB within the limit', 1, () => onShape('wkb', nestedWkb(64))],
  ['GeoJSON within the limit', 3, () => count('ST_IsEmpty($p)', {p: nestedGeoJson(64)})],
  ['deep WKT', GEOMETRY, () => onShape('wkt', nestedWkt(5e4))],
  ['deep WKB', GEOMETRY, () => onShape('wkb', nestedWkb(5e4))],
  ['deep GeoJSON', GEOMETRY, () => count('ST_IsEmpty($p)', {p: nestedGeoJson(5e4)})],
  [
    'deep GeoJSON as data',
    GEOMETRY,
    () =>
      count(
        'ST_IsEmpty(geometry)',
        {},
        DataFrame.from({type: 'FeatureCollection', features: [{type: 'Feature', geometry: nestedGeoJson(5e4)}]})
      )
  ],
  ['deep WKT in a clause', GEOMETRY, () => count(`ST_IsEmpty('${nestedWkt(5e4)}')`)],
  ['WKB with a false count', 'claims 4294967295', () => onShape('wkb', Uint8Array.of(1, ...word(2), ...word(-1)))],
  ['a bomb', 'the limit is 4 GiB decompressed', () => bomb(2 ** 35)],
  ['a bomb that lies', 'longer than it says', () => bomb(2 ** 21)],

  ['50,000 numbers', 2, () => count(`x IN (${range(50_000)})`)],
  ['50,000 texts', 2, () => count(`s IN (${range(50_000, i => `'${i}'`)})`)],
  ['50,000 in a parameter', 2, () => count('x IN $p AND s IN $q', {p: range(50_000), q: range(50_000, String)})],
  ['2,000 terms', 2, () => count(range(2000, i => `x = ${i} AND s = '${i}'`).join(' OR '))],
  ['2,000 terms, one by one', 2, () => count(nest(2000, (tree, i) => or(tree, col('x').eq(i)), lit(false)))],
  ['2,000 terms, removed', 0, () => setCondition(range(2000, i => `x > ${i}`).join(' AND '), () => true).length],
  ['2,000 terms in one value', 2, () => count(`if(${range(2000, i => `x + 1 = ${i}`).join(' OR ')}, 1, 0)`)],
  [
    'the most operations in one value',
    3,
    () =>
      count(
        `coalesce(${range(900, () => nest(10, x => `least(${x}, y)`, 'y'))}) >= -5`,
        {},
        small.assign({y: 'x::DOUBLE'})
      )
  ],
  [
    '500 columns',
    1,
    () => {
      const frame = DataFrame.from(
        arrow.makeTable(Object.fromEntries(range(500, i => [`c${i}`, Int32Array.of(i, -1)])))
      );
      return count(range(500, i => `c${i} = ${i}`).join(' AND '), {}, frame);
    }
  ],
  [
    '10,000 chunks',
    5000,
    () => {
      const [numbers, texts] = [
        chunkOf(new arrow.Int32(), range(20_000)),
        chunkOf(new arrow.Utf8(), range(20_000, String))
      ];
      const table = tableOfChunks(
        ['x', 's'],
        range(10_000, i => [numbers.slice(2 * i, 2), texts.slice(2 * i, 2)])
      );
      const frame = DataFrame.from(arrow.tableToIPC(table));
      return frame.filter('x % 2 = 0 AND x < 10000 AND s = x::VARCHAR').toArrow().numRows;
    }
  ],
  [
    'a million vertices',
    1,
    () => onShape('wkb', polygonWkb(1e6), 'ST_Contains(geom, ST_Point(0, 0)) AND ST_Area(geom) > 3.14')
  ],
  [
    'a million in a parameter',
    1,
    () => count('ST_Within(ST_Point(x, x), $p)', {p: {type: 'Polygon', coordinates: [ring(1e6)]}})
  ]
];

export const failures = CASES.flatMap(([name, expected, work]) => {
  let outcome;
  try {
    outcome = work();
  } catch (error) {
    outcome = String(error);
  }
  const met = typeof expected === 'number' ? outcome === expected : String(outcome).includes(expected);
  return met ? [] : [`${name}: ${outcome}`.slice(0, 300)];
});
