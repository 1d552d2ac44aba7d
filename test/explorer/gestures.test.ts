import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import {View} from '../../src/camera/view.js';
import {Table} from '../../src/columns/table.js';
import {inSlices} from '../../src/cpu/work.js';
import {countCells, gridFor} from '../../src/data/cells.js';
import {PageProvider} from '../../src/data/page-provider.js';
import {tableSource} from '../../src/data/source.js';
import {searchValues} from '../../src/data/value-search.js';
import {shownValue} from '../../src/data/value-text.js';
import {parse} from '../../src/dialect/parse.js';
import {arrowFile} from '../../src/export/arrow.js';
import {csvParts} from '../../src/export/csv.js';
import {DataFrame} from '../../src/frame/data-frame.js';
import {NO_POSITION, STEPS} from '../../src/layers/fixed-point.js';
import {col} from '../../src/predicate/expr.js';
import {MISSING} from '../../src/scales/codes.js';
import {Selection} from '../../src/selection/selection.js';
import {subjectOf} from '../../src/spec/channels.js';
import {guessValues, inferControls} from '../../src/spec/controls.js';
import {resolveLayer} from '../../src/spec/resolve.js';
import {chartKeys} from '../../src/store/column-chart.js';
import {pickedEntries, toggleEntry} from '../../src/store/conditions.js';
import {domainFor, firstValues} from '../../src/store/param-domains.js';
import {isRangePicked, pickRange, rangeOf, withRange} from '../../src/store/ranges.js';

const ROWS = 1000;
const vector = (type, at) =>
  arrow.vectorFromArray(
    Array.from({length: ROWS}, (_, i) => (i % 97 ? at(i) : null)),
    type
  );
const frame = DataFrame.from(
  new arrow.Table({
    n: vector(new arrow.Int32(), i => (i * 7) % 500),
    small: vector(new arrow.Int8(), i => i % 5),
    constant: vector(new arrow.Float64(), () => 3),
    tenths: vector(new arrow.Float32(), i => (i % 30) / 10),
    skewed: vector(new arrow.Float64(), i => 1.02 ** i),
    day: vector(new arrow.DateDay(), i => new Date(i * 864e5)),
    // Across the start of summer time.
    at: vector(new arrow.TimestampMillisecond('America/New_York'), i => Date.UTC(2024, 2, 8) + i * 6e5),
    took: vector(new arrow.DurationMillisecond(), i => BigInt(i * 1000)),
    kind: vector(new arrow.Utf8(), i => (i % 3 ? "o'k" : `k${i % 30}`))
  })
);
const {table, fields} = frame;
const provider = new PageProvider(tableSource(table));
provider.rows(resolveLayer(fields, {}));

test.each(fields.filter(({name}) => name !== 'kind'))(
  'each bin of $name holds the rows of its condition',
  async ({name, type}) => {
    const {
      counts,
      keys: {edges}
    } = await provider.aggregate(await chartKeys(provider, name));
    expect(counts[MISSING]).toBe(11);
    if (name !== 'constant') expect(Math.max(...counts)).toBeLessThan(ROWS / 4);
    for (let bin = 0; edges.length > 0 && bin <= edges.length; bin++) {
      const range = [edges[bin - 1] ?? -Infinity, edges[bin] ?? Infinity];
      const clause = withRange('', col(name), type, range);
      expect([clause, frame.filter(clause).count()]).toEqual([clause, counts[bin]]);
      expect(rangeOf({clause, params: {}}, col(name), type)).toEqual(range);
    }
  }
);

const spreadOf = name => provider.summaries.spread(subjectOf(col(name), fields));

test.each([
  ['n > 3 and n < $b', 'n >= 10 and n < $b', {a: 0, b: 20}],
  ['$a < n', '$a < n AND n < 20', {a: 9, b: 400}],
  ['n between $a and $b', 'n between $a and $b', {a: 10, b: 19}],
  ['n BETWEEN 100 AND $b', 'n <= $b AND n >= 10', {a: 0, b: 19}],
  ['n >= $a or n is null', 'n >= $a AND n < 20 OR n IS NULL', {a: 10, b: 400}],
  ['n > $a * 2', 'n > $a * 2 AND n BETWEEN 10 AND 19', {a: 0, b: 400}]
])('a range picked under %s moves its parameters, and lets go again', async (before, clause, params) => {
  const spread = await spreadOf('n');
  const picked = pickRange({clause: before, params: {a: 0, b: 400}}, col('n'), spread, [10, 20]);
  expect(picked).toEqual({clause, params});
  expect(isRangePicked(picked, col('n'), spread.type, [10, 20])).toBe(true);
  const cleared = pickRange(picked, col('n'), spread);
  if (!before.includes('*')) expect(frame.filter(cleared.clause, cleared.params).count()).toBeGreaterThanOrEqual(989);
});

test.each(['n', 'day', 'at', 'took', 'skewed'])('parameters keep the rows of each bin of %s', async name => {
  const {counts, keys} = await provider.aggregate(await chartKeys(provider, name));
  const {edges, spread} = keys;
  for (const bin of [0, 1, edges.length]) {
    const range = [edges[bin - 1] ?? -Infinity, edges[bin] ?? Infinity];
    const before = {clause: `"${name}" >= $a AND "${name}" < $b`, params: {}};
    const picked = pickRange(before, col(name), spread, range);
    expect([picked.clause, frame.filter(picked.clause, picked.params).count()]).toEqual([before.clause, counts[bin]]);
    expect(isRangePicked(picked, col(name), spread.type, range)).toBe(true);
  }
});

test('missing joins a range by OR, whichever comes first', async () => {
  const spread = await spreadOf('tenths');
  const missing = filter => toggleEntry(filter, col('tenths'), null);
  const range = filter => pickRange(filter, col('tenths'), spread, [1, 2]);
  const start = {clause: 'n>1', params: {}};
  const both = 'n>1 AND (tenths >= 1 AND tenths < 2 OR tenths IS NULL)';
  expect([missing(range(start)).clause, range(missing(start)).clause]).toEqual([both, both]);
  expect(missing(missing(range(start)))).toEqual(range(start));
  expect(pickRange(missing(range(start)), col('tenths'), spread)).toEqual(missing(start));
});

test.each([
  ['kind IN $x', ['a'], 'b', 'kind IN $x', ['a', 'b']],
  ['kind in ($x)', ['a', 'b'], 'a', 'kind in ($x)', ['b']],
  ["kind IN $x AND kind = 'c'", ['a'], 'b', 'kind IN $x', ['a', 'b']],
  ['kind = $x', 'a', 'b', 'kind = $x', 'b'],
  ['kind NOT IN $x', ['a', 'b'], 'a', 'kind NOT IN $x', ['b']],
  ['kind IN $x', ['a'], null, 'kind IN $x OR kind IS NULL', ['a']],
  ['kind in $x or kind is null', ['a'], 'b', 'kind in $x or kind is null', ['a', 'b']],
  ['kind IN $x', ['a'], {except: ['a', 'b']}, "kind IN $x OR kind NOT IN ('a', 'b')", ['a']]
])('under %s with %j, a click on %j moves the parameter or joins it', (before, x, entry, clause, after) => {
  const filter = {clause: before, params: {x}};
  const picked = toggleEntry(filter, col('kind'), entry);
  expect(picked).toEqual({clause, params: {x: after}});
  expect(pickedEntries(picked, col('kind'))(entry)).toBe(!pickedEntries(filter, col('kind'))(entry));
});

test('a search finds values past the first ten thousand, the closest first', async () => {
  const names = [...Array.from({length: 30_000}, (_, i) => `Ur ${i}`), 'ur', '5%_!', 'Londonderry', 'London'];
  const ids = Int32Array.from(names.keys());
  const many = Table.from(
    new arrow.Table({name: arrow.vectorFromArray(names, new arrow.Utf8()), id: arrow.makeVector(ids)})
  );
  const page = new PageProvider(tableSource(many));
  page.rows(resolveLayer(many.fields, {}, true));
  const search = (subject, text) =>
    searchValues(page.summaries, subjectOf(parse(subject), many.fields), text, new AbortController().signal);
  expect(await search('name', 'LONDON')).toEqual(['London', 'Londonderry']);
  expect((await search('name', 'Ur'))[0]).toBe('ur');
  expect(await search('name', '%_!')).toEqual(['5%_!']);
  expect(await search('upper(name)', 'derry')).toEqual(['LONDONDERRY']);
  expect(await search('id', '29999')).toEqual([29999]);
});

test('categories toggle in and out of one condition', () => {
  let clause = 'n>1';
  const steps = ["o'k", 'k3', null, "o'k", {except: ['k3']}, {except: ['k3']}].map(entry => {
    ({clause} = toggleEntry({clause, params: {}}, col('kind'), entry));
    return clause;
  });
  expect(steps).toEqual([
    "n>1 AND kind = 'o''k'",
    "n>1 AND kind IN ('o''k', 'k3')",
    "n>1 AND (kind IN ('o''k', 'k3') OR kind IS NULL)",
    "n>1 AND (kind = 'k3' OR kind IS NULL)",
    "n>1 AND (kind NOT IN ('k3') OR kind IS NULL)",
    'n>1 AND kind IS NULL'
  ]);
});

test.each([
  ['n > $a', 'slider'],
  ['$a <= day', 'slider'],
  ['took < $a', 'slider'],
  ['hour(at) = $a', 'slider'],
  ['at BETWEEN $a AND $b', 'range'],
  ['kind IN $a', 'choices'],
  ['small IN ($a)', 'choices'],
  ['kind = $a', 'choice'],
  ['kind ILIKE $a', 'pattern'],
  ['contains(kind, $a)', 'value'],
  ['n > $a * small', 'value']
])('%s gets a %s, whose first value is JSON and keeps some rows', async (text, kind) => {
  const [spec, ...others] = inferControls(parse(text), fields);
  expect([spec.kind, others]).toEqual([kind, []]);
  const params = guessValues(parse(text), fields, firstValues(spec, await domainFor(spec, provider.summaries)));
  expect(frame.filter(text, JSON.parse(JSON.stringify(params))).count()).toBeGreaterThan(0);
});

test('a density cell counts only the selected rows that have a position', async () => {
  const middle = STEPS / 2 + 5;
  const fixed = Uint32Array.of(middle, middle, middle, middle, middle, middle, NO_POSITION, middle);
  const grid = gridFor(new View(true, {center: [256, 256], zoom: [0, 0]}, [600, 600]));
  const counts = await inSlices(countCells(fixed, new Selection(Int32Array.of(0b1101), 4), grid));
  expect([Math.max(...counts), counts.reduce((a, b) => a + b)]).toEqual([2, 2]);
});

test('CSV keeps every digit, and no cell is a formula', async () => {
  const rows = Table.from(
    new arrow.Table({
      '=name': arrow.vectorFromArray(['=1+1', 'a,"b"', '', null, '@x', 'dropped']),
      id: arrow.vectorFromArray([9007199254740993n, -1n, 0n, null, 2n, 3n], new arrow.Int64())
    })
  );
  const text = (await inSlices(csvParts(rows, Selection.all(6).within(0, 5)))).join('');
  expect(text.split('\r\n')).toEqual(["'=name,id", "'=1+1,9007199254740993", '"a,""b""",-1', '"",0', ',', "'@x,2", '']);
});

test('a nested value is shown with its names and every digit', () => {
  const type = new arrow.Struct([new arrow.Field('id', new arrow.Int64()), new arrow.Field('x', new arrow.Float64())]);
  const s = arrow.vectorFromArray([{id: 9007199254740993n, x: 1}, null], type);
  const {columns} = Table.from(new arrow.Table({s}));
  expect([0, 1].map(row => shownValue(columns[0], row))).toEqual(['{id: 9007199254740993, x: 1.0}', null]);
});

test('columns that share their memory are saved as Arrow, and so are no rows', async () => {
  const values = Float64Array.of(1, 2, 3, 4);
  const table = Table.from(arrow.makeTable({a: values, b: values}));
  const saved = async rows => arrow.tableFromIPC(await arrowFile(table, rows).arrayBuffer());
  expect((await saved(Selection.all(4))).toArray().map(({a, b}) => a + b)).toEqual([2, 4, 6, 8]);
  expect((await saved(Selection.all(4).within(0, 0))).schema.names).toEqual(['a', 'b']);
});

test('a run of string views is saved as Arrow, without the text of other rows', async () => {
  const texts = Array.from({length: 20}, (_, i) => (i === 9 ? null : `the text of row ${i}.`));
  const table = Table.from(new arrow.Table({text: arrow.vectorFromArray(texts, new arrow.Utf8View())}));
  const file = arrowFile(table, Selection.all(20).within(8, 11));
  expect(
    Table.from(await file.arrayBuffer())
      .column('text')
      .values(0, 3)
  ).toEqual(texts.slice(8, 11));
  expect(await file.text()).not.toContain('row 11.');
});
