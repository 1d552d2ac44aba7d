/** The WebAssembly kernels against the operators' own forms, on columns that are sliced, chunked and full of edges. */
import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import {bind} from '../../src/binder/bind.js';
import {blockBounds} from '../../src/cpu/block-bounds.js';
import {scalarLoop} from '../../src/cpu/scalar-loop.js';
import {inOneGo} from '../../src/cpu/work.js';
import {countCodes} from '../../src/data/bins.js';
import {countCells} from '../../src/data/cells.js';
import {col, custom, DataFrame, parse} from '../../src/index.js';
import {NO_POSITION, STEPS, WORLD} from '../../src/layers/fixed-point.js';
import {foldAll} from '../../src/plan/planner.js';
import {MISSING, rangeCodes} from '../../src/scales/codes.js';
import {Selection} from '../../src/selection/selection.js';
import {heap} from '../../src/wasm/memory.js';
import {generator} from '../support/random.js';

const SEED = Number(process.env.WHEREDECK_SEED ?? 0);
const ROUNDS = Number(process.env.WHEREDECK_TABLES ?? 1);
const BLOCK = 8192;
const {below, pick} = generator(SEED);
const [ROWS, CUT] = [BLOCK + 613, BLOCK + 1 + below(300)];

/** The rows that the operators' own forms keep, with no plan and no kernel. */
function meant(table, where) {
  const loop = scalarLoop(foldAll(bind(parse(where), table.fields).root), table);
  const rows = [];
  for (let start = 0; start < table.numRows; start += BLOCK) {
    const values = [];
    loop(start, values);
    for (const [i, value] of values.entries()) if (value) rows.push(start + i);
  }
  return rows;
}

function check(frame, clauses) {
  const wrong = clauses.filter(where => {
    const [kept, expected] = [frame.filter(where), meant(frame.table, where)];
    return kept.count() !== expected.length || kept.indices().some((row, i) => row !== expected[i]);
  });
  expect(wrong).toEqual([]);
}

const many = (count, make) => Array.from({length: count * ROUNDS}, make);
const holes = length => new Uint8Array(Math.ceil(length / 64) * 8).map(() => below(256) | below(256) | below(256));

/** A whole block that starts at an odd place in its buffer, then pieces, and a tail that ends within a word. */
function chunked(data) {
  const first = 1 + below(9);
  return new arrow.Vector([
    data.slice(first, CUT),
    data.slice(first + CUT, 3),
    data.slice(first + CUT + 3, ROWS - CUT - 3)
  ]);
}

function fixedWidth(type, values) {
  const length = ROWS + 10;
  const rows = Array.from({length}, () => pick(values));
  const data = arrow.DataType.isDecimal(type)
    ? new Uint32Array(
        BigInt64Array.from(rows.flatMap(x => [x, x >> 63n, x >> 63n, x >> 63n].slice(0, type.bitWidth / 64))).buffer
      )
    : type.ArrayType.from(
        rows,
        type.ArrayType.BYTES_PER_ELEMENT === 8 && typeof values[0] === 'bigint' ? BigInt : Number
      );
  return chunked(arrow.makeData({type, length, data, nullCount: -1, nullBitmap: below(3) ? holes(length) : undefined}));
}

function edges(bits, signed) {
  const [low, high] = signed ? [-(2n ** BigInt(bits - 1)), 2n ** BigInt(bits - 1) - 1n] : [0n, 2n ** BigInt(bits) - 1n];
  const around = [low, high, 0n, 127n, 255n, 2n ** 15n, 2n ** 31n, 2n ** 32n, 2n ** 53n, -(2n ** 53n), 2n ** 63n];
  return around.flatMap(x => [x - 1n, x, x + 1n, x + 9n]).filter(x => x >= low && x <= high);
}

const FLOATS = [0, -0, 1, -1, 0.1, 2.5, -2.5, 2 ** 24, 1e30, -1e300, 5e-324, Infinity, -Infinity, Number.NaN];
const CENTS = [0n, 1n, -1n, 250n, -250n, 9_999_999n, -9_999_999n];
const decimal = x => `${Number(x) / 100}`;
const NUMBERS = {
  ...Object.fromEntries(
    [8, 16, 32, 64].flatMap(bits =>
      [true, false].map(signed => [
        `${signed ? 'i' : 'u'}${bits}`,
        [new arrow.Int(signed, bits), edges(bits, signed), String]
      ])
    )
  ),
  small: [new arrow.Int64(), [0n, 1n, -1n, 7n, -12n, 2n ** 32n + 7n, -(2n ** 33n)], String],
  f32: [new arrow.Float32(), FLOATS, x => `'${x}'::FLOAT`.replace(/'-1e\+300'/, "'-1'")],
  f64: [new arrow.Float64(), FLOATS, x => `'${x}'::DOUBLE`],
  d7: [new arrow.Decimal(2, 7, 128), CENTS, decimal],
  d15: [new arrow.Decimal(2, 15, 128), [...CENTS, 10n ** 14n], decimal],
  wide: [new arrow.Decimal(2, 15, 256), CENTS, decimal]
};
const NAMES = Object.keys(NUMBERS);
const frameOf = vectors => DataFrame.from(new arrow.Table(vectors));
const numbers = frameOf(Object.fromEntries(NAMES.map(name => [name, fixedWidth(...NUMBERS[name])])));
const literalOf = name => NUMBERS[name][2](pick(NUMBERS[name][1]));
const order = () => pick(['=', '<>', '<', '<=', '>', '>=']);
const not = () => pick(['', 'NOT']);

test.each(NAMES)('ranges, sets and comparisons of %s keep the right rows', name => {
  const list = () => Array.from({length: 1 + below(4)}, () => literalOf(name));
  check(numbers, [
    ...many(4, () => `${name} ${order()} ${literalOf(name)}`),
    ...many(2, () => `${name} ${not()} BETWEEN ${literalOf(name)} AND ${literalOf(name)}`),
    ...many(3, () => `${name} ${not()} IN (${list()})`),
    `${name} IN (0, 1, 9)`,
    ...many(4, (_, i) => `${name} ${order()} ${i ? pick(NAMES) : name}`)
  ]);
});

test('arithmetic keeps the right rows, whether or not its values fit a double', () => {
  const leaf = () => (below(5) ? pick([...NAMES.filter(name => !/[iu]64/.test(name)), pick(NAMES)]) : `${below(9)}`);
  const value = depth => {
    if (depth === 0) return leaf();
    const [a, b] = [value(depth - 1), value(below(depth))];
    return pick([
      ...['+', '-', '*', '/', '//', '%'].map(op => `(${a} ${op} ${b})`),
      `${pick(['abs', '-', 'sqrt', 'floor', 'ceil', 'trunc', 'sign'])}(${a})`,
      `${pick(['least', 'greatest', 'coalesce', 'nullif'])}(${a}, ${b})`,
      `CASE WHEN ${leaf()} ${order()} ${leaf()} OR ${leaf()} IS NULL THEN ${a} ELSE ${b} END`,
      // Dividing by it tells -0 from 0.
      `(1 / ${a}::${pick(['DOUBLE', 'FLOAT'])})`
    ]);
  };
  check(
    numbers,
    many(50, () => `${value(1 + below(2))} ${order()} ${value(below(2))}`)
  );
});

test('parts of times are right over centuries, before 1970, and as the clocks change', () => {
  const seconds = Array.from({length: 400}, (_, i) =>
    BigInt(
      i % 2 ? 1_616_893_200 + (below(9) - 4) * 1799 : (below(140_000) - 70_000) * 86_400 + pick([-1, 0, below(86_400)])
    )
  );
  const ticks = per => seconds.map(second => second * per + pick([0n, per - 1n]));
  const frame = frameOf({
    s: fixedWidth(new arrow.TimestampSecond(), ticks(1n)),
    us: fixedWidth(new arrow.TimestampMicrosecond(), ticks(10n ** 6n)),
    ns: fixedWidth(new arrow.TimestampNanosecond(), ticks(10n ** 9n)),
    paris: fixedWidth(new arrow.TimestampMicrosecond('Europe/Paris'), ticks(10n ** 6n)),
    london: fixedWidth(new arrow.TimestampNanosecond('Europe/London'), ticks(10n ** 9n))
  });
  const TESTS = [
    t => `${pick(['month', 'day', 'dayofweek', 'hour', 'minute', 'second'])}(${t}) ${order()} ${below(5)}`,
    t => `hour(${t} + INTERVAL ${below(99)} MINUTE) < 3`,
    t => `strftime(${t}, '${pick(['%m-%d', '%H:%M', '%d %H', '%S', '%-d%%'])}') ${order()} '03'`,
    t => `coalesce(dayname(${t}), 'Monday') IN ('Sunday', 'Monday')`,
    t => `date_trunc('${pick(['month', 'day', 'hour'])}', ${t}) + INTERVAL 1 HOUR ${order()} ${t}`,
    t => `${t} - INTERVAL 1 SECOND ${order()} ${pick(['s', 'us', 'ns'])}`
  ];
  check(frame, many(1, () => frame.columns.flatMap(name => TESTS.map(make => make(name)))).flat());
});

const WORDS = ['', 'a', 'ab', 'AB', 'b a', 'é', '語', 'abcdefghijklmno', 'abcdefghijklmnop', 'abcdefghijklmnopq', '\0'];
const strings = (length, make) =>
  arrow.vectorFromArray(
    Array.from({length}, (_, i) => (below(12) ? make(i) : null)),
    new arrow.Utf8()
  );

test('cuts, searches and distances on plain text keep the right rows', () => {
  const text = i =>
    i === 5000 ? 'ab '.repeat(400_000) : `${pick(WORDS)} ${pick(WORDS)}${below(9) ? i.toString(36) : ''}`;
  const frame = frameOf({s: chunked(strings(ROWS + 10, text).data[0])});
  expect(frame.table.column('s').layout.dictionary).toBeUndefined();
  const part = () => `'${pick([...WORDS.slice(0, -1), 'z', '1z'])}'`;
  const cut = () =>
    pick([
      `split_part(s, ' ', ${below(4) - 1})`,
      'left(s, 2)',
      'right(s, 2)',
      'substr(s, 4294967296)',
      "trim(s, 'a ')",
      "regexp_extract(s, '^(\\w?\\w) ', 1)"
    ]);
  check(frame, [
    ...many(10, () => `${not()} ${cut()} ${pick(['=', '<>'])} ${part()}`),
    ...many(3, () => `${pick(['contains', 'starts_with', 'ends_with'])}(${cut()}, ${part()})`),
    ...many(4, () => `s ${pick(['LIKE', 'ILIKE'])} '%' || ${part()} || '${pick(['%', '', '_'])}'`),
    ...["'ab ab'", `'${'abcdefgh'.repeat(4)}'`, "'é'"].map(other => `levenshtein(${other}, s) % 3 = 1`)
  ]);
});

test('repeating text is coded rightly in every block, and its labels are looked up at every width', () => {
  for (const distinct of [20, 150]) {
    const vector = strings(3 * BLOCK, () => pick(WORDS) + (below(distinct) || ''));
    const frame = frameOf({s: vector});
    const [{reader, labels}, texts] = [frame.table.column('s'), [...vector]];
    const all = labels.values(0, labels.length);
    expect(all.length).toBe(new Set(texts).size - 1);
    const {values} = reader.block(2 * BLOCK);
    expect(texts.slice(2 * BLOCK).every((text, i) => text === null || text === all[values[i]])).toBe(true);
    check(frame, ["s LIKE '%1%'", "s NOT LIKE 'a%'", "s IS NULL OR s < 'ab'", "coalesce(s, 'ab') <> 'ab'"]);
  }
});

test('lists are searched and measured by their offsets', () => {
  const listsOf = (type, items) => {
    const list = i => Array.from({length: i === 77 ? 20_000 : below(4)}, () => pick([...items, null]));
    const rows = Array.from({length: ROWS + 10}, (_, i) => (below(12) ? list(i) : null));
    return chunked(arrow.vectorFromArray(rows, new arrow.List(new arrow.Field('item', type, true))).data[0]);
  };
  const frame = frameOf({
    n: listsOf(new arrow.Int8(), [0, 1, -3]),
    x: listsOf(new arrow.Float64(), [-0, 2.5, Number.NaN]),
    s: listsOf(new arrow.Utf8(), ['', 'a', 'ab'])
  });
  const found = ['n, -3', 'n, 300', 'n, 1.0', 'x, 0', "x, 'NaN'::DOUBLE", "s, 'a'", "s, ''", 's, NULL'];
  check(frame, [...found.map(args => `${not()} list_contains(${args})`), 'len(n) + len(s) = 3']);
});

test('a sum of doubles is the true total, rounded once', () => {
  for (const [least, spread] of [
    [-1074, 60],
    [-40, 80],
    [-500, 1000],
    [850, 100]
  ]) {
    const exponents = Array.from({length: ROWS}, () => least + below(spread));
    const mantissas = exponents.map(() => (below(2 ** 26) - 2 ** 25) * 2 ** 26 + below(2 ** 26));
    const powerOfTwo = n =>
      n < 0 ? 1 / Number(1n << BigInt(-n >> 1)) / Number(1n << BigInt(-n - (-n >> 1))) : Number(1n << BigInt(n));
    const x = Float64Array.from(mantissas, (mantissa, i) => mantissa * powerOfTwo(exponents[i]));
    const total = mantissas.reduce((sum, mantissa, i) => sum + (BigInt(mantissa) << BigInt(exponents[i] - least)), 0n);
    // The last bit stands for all that are dropped, so that the one rounding goes the right way.
    const dropped = Math.max(0, total.toString(2).length - 100);
    const short = (total >> BigInt(dropped)) | BigInt(total % (1n << BigInt(dropped)) !== 0n);
    const [row] = DataFrame.from(arrow.tableFromArrays({x})).assign({sum: 'sum(x) OVER ()'}).slice(0, 1);
    expect(row.sum).toBe(Number(short) * powerOfTwo(least + dropped));
  }
});

test.each(['i32', 'u64', 'small', 'f32', 'd15'])('aggregates of %s pass over NULLs and rows left out', name => {
  const frame = numbers.filter(`u8 > 1 AND (isfinite(${name}) AND ${name} < 1e19 OR ${name} IS NULL)`);
  const all = numbers.table.column(name).values(0, ROWS);
  const values = Array.from(frame.indices(), row => all[row]).filter(value => value !== null);
  const result = aggregate =>
    frame
      .assign({result: `${aggregate}(${name}) OVER ()`})
      .table.column('result')
      .get(frame.indices()[0]);
  const ascending = values.toSorted((a, b) => Number(a > b) - Number(a < b));
  expect(result('count')).toBe(values.length);
  expect(result('min') === ascending[0]).toBe(true);
  expect(result('max') === ascending.at(-1)).toBe(true);
  if (name !== 'f32') expect(BigInt(result('sum'))).toBe(values.reduce((sum, value) => sum + BigInt(value), 0n));
});

test.each(NAMES.slice(0, 8).concat('f32', 'f64'))('the bounds of blocks of sorted %s lose no row', name => {
  const [type, values] = NUMBERS[name];
  const ascending = values.filter(x => !Number.isNaN(x)).sort((a, b) => Number(a > b) - Number(a < b));
  const length = 5 * BLOCK + 77;
  const Item = type.bitWidth === 64 ? BigInt : Number;
  const data = new type.ArrayType(length).map((_, i) => Item(ascending[Math.floor((i * ascending.length) / length)]));
  if (name[0] === 'f') data[BLOCK + 5] = Number.NaN;
  const nullBitmap = below(2) ? holes(length).fill(0, (3 * BLOCK) / 8, (4 * BLOCK) / 8) : undefined;
  const frame = frameOf({x: arrow.makeVector(arrow.makeData({type, length, data, nullBitmap, nullCount: -1}))});
  expect(blockBounds(frame.table.column('x').reader)).toBeDefined();
  const term = () => `x ${order()} ${literalOf(name)}`;
  check(
    frame,
    many(3, (_, i) => [term(), `${term()} AND ${term()}`, `x ${not()} IN (${literalOf(name)}) OR ${term()}`][i % 3])
  );
});

test('bins and cells count each selected row once', () => {
  const length = 2 ** 19 + 1001;
  const kept = new Selection(
    new Int32Array(Math.ceil(length / 32)).map(() => below(2 ** 32) & below(2 ** 32)),
    length
  );
  const tally = (size, codeOf) => {
    const counts = new Uint32Array(size);
    for (const row of kept.indices()) counts[codeOf(row)]++;
    return counts.join();
  };
  const x = new Float64Array(length).map((_, i) => (i % 99 ? below(600) / 2 - 9 : pick(FLOATS)));
  for (const count of [0, 1, 16, 253]) {
    const codes = inOneGo(
      rangeCodes(
        frameOf({x: arrow.makeVector(x)}).table.column('x'),
        Array.from({length: count}, (_, i) => i)
      )
    );
    const binOf = row => (Number.isNaN(x[row]) ? MISSING : Math.max(0, Math.min(count, Math.floor(x[row]) + 1)));
    expect(inOneGo(countCodes(codes, kept)).join()).toBe(tally(256, binOf));
  }
  const fixed = new Uint32Array(2 * length).map(() => (below(99) ? below(2 ** 32) : NO_POSITION));
  const grid = {kind: 'cells', side: [WORLD / 64, WORLD / 64], first: [50, 9], cells: [30, 40], repeats: true};
  const cellOf = row => {
    const [across, up] = [0, 1].map(axis => Math.floor(fixed[2 * row + axis] / (STEPS / 64)) - grid.first[axis]);
    return fixed[2 * row] === NO_POSITION || (across & 63) >= 30 || up < 0 ? -1 : up * 30 + (across & 63);
  };
  // From its second use, a grid is counted over stored codes.
  const counted = [0, 1].map(() => inOneGo(countCells(fixed, kept, grid)).join());
  expect(counted).toEqual(Array(2).fill(tally(1200, cellOf)));
});

test('a function may filter another table in the middle of a scan', () => {
  const other = DataFrame.from(arrow.tableFromArrays({y: Int32Array.of(1, 2, 3)}));
  const frame = DataFrame.from(arrow.tableFromArrays({x: Int32Array.from({length: 100}, (_, i) => i)}));
  const isListed = custom(['x'], x => other.filter(`y + 1 = ${x} OR y = 99`).count() > 0);
  expect([...frame.filter(col('x').gt(97).or(col('x').gt(2).and(isListed))).indices()]).toEqual([3, 4, 98, 99]);
});

test.each([250, 1000])('a CASE of %i branches is right, in one kernel or past what one takes', count => {
  const frame = frameOf({x: arrow.makeVector(Int32Array.from({length: 100}, (_, i) => i * 31))});
  const branches = Array.from({length: count}, (_, i) => `WHEN x = ${i} THEN x * ${i % 5}`);
  check(frame, [`CASE ${branches.join(' ')} END > 400`]);
});

test('lookup tables that outgrow the memory are dropped and copied in again', () => {
  const {byteLength} = heap().bytes;
  const frame = DataFrame.from(arrow.tableFromArrays({x: Int32Array.from({length: 2 * BLOCK}, (_, i) => i)}));
  const terms = Array.from({length: 200}, (_, i) => `x IN (${i}, ${BLOCK + i}, 1000000)`);
  expect(frame.filter(terms.map(term => `(${term} AND x >= 0)`).join(' OR ')).count()).toBe(400);
  expect(heap().bytes.byteLength).toBe(byteLength);
});
