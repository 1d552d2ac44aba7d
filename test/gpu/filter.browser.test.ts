import {readFileSync} from 'node:fs';
import {Dictionary, Int32, makeTable, Table, Utf8, vectorFromArray} from 'apache-arrow';
import {afterAll, afterEach, beforeAll, expect, test} from 'vitest';
import {corpusCases, hasCorpus} from '../support/corpus.js';
import {judge} from '../support/duckdb.js';
import {openPage} from '../support/page.js';
import {randomClause} from '../support/random-clause.js';
import {randomTable} from '../support/random-table.js';

const ALL = process.env.WHEREDECK_ALL === '1';
const SEED = Number(process.env.WHEREDECK_SEED ?? 0);
const range = (length: number) => Array.from({length}, (_, i) => i);

let browser: Awaited<ReturnType<typeof openPage>>;

beforeAll(async () => {
  browser = await openPage();
  await browser.page.evaluate(async () => {
    const filter = new wd.GpuFilter(
      await wd.webgl2Adapter.create({createCanvasContext: {canvas: new OffscreenCanvas(1, 1)}})
    );
    globalThis.select = async (table, where, params) => {
      const bound = wd.bind(typeof where === 'string' ? wd.parse(where) : where, table.fields, params);
      const root = wd.settled(bound.root, table);
      const plan = wd.makePlan(root, table.layoutOf, 'gpu');
      const analysis = new Map();
      const selection = await filter.run(plan, table, analysis);
      return {selection, plan, analysis, onCpu: () => wd.runPlan(wd.makePlan(root, table.layoutOf, 'cpu'), table)};
    };
  });
});
afterEach(() => expect(browser.complaints.splice(0)).toEqual([]));
afterAll(() => browser.close());

function run(data, clauses: string[]) {
  return browser.page.evaluate(
    async ([path, clauses]) => {
      const table = wd.Table.from(await bytesAt(path));
      const results = [];
      for (const where of clauses) {
        try {
          const {selection, plan, analysis, onCpu} = await select(table, where);
          const plans = [wd.explainPlan(plan), wd.explainPlan(plan, analysis)];
          results.push({gpu: selection.indices().join(), cpu: onCpu().indices().join(), plans});
        } catch (error) {
          results.push({error: `${error.name}: ${error.message}`});
        }
      }
      return results;
    },
    [browser.serve(data), clauses]
  );
}

function expectSameStructure([plain, analyzed]: string[]) {
  const lines = plain.split('\n').map(line => line.trimEnd());
  expect(analyzed.split('\n').map((line, i) => line.slice(0, lines[i]?.length))).toEqual(lines);
  expect(analyzed).not.toBe(plain);
}

test.skipIf(!hasCorpus)('gives the rows of the corpus', {timeout: 3_600_000}, async () => {
  const SHARE = 12;
  const cases = corpusCases().filter((_, i) => ALL || i % SHARE === SEED % SHARE);
  const wrong = [];
  for (const file of new Set(cases.map(({file}) => file))) {
    const own = cases.filter(each => each.file === file);
    const results = await run(
      readFileSync(file),
      own.map(({where}) => where)
    );
    own.forEach(({where, rows}, i) => {
      if (results[i].gpu !== rows.join()) wrong.push({file, where, error: results[i].error});
      else expectSameStructure(results[i].plans);
    });
  }
  expect(cases.length).toBeGreaterThan(100);
  expect(wrong).toEqual([]);
});

test.each(range(ALL ? 20 : 4).map(i => SEED * 100 + i))(
  'agrees with the CPU and DuckDB on random table %i',
  async seed => {
    const table = randomTable(seed);
    const clauses = range(40).map(i => randomClause(seed * 1000 + i));
    const results = await run(table, clauses);
    const duckdb = await judge(table);
    let judged = 0;
    for (const [i, where] of clauses.entries()) {
      const {gpu, cpu, error} = results[i];
      expect(gpu, where).toBe(cpu);
      const rows = await duckdb.rows(where).catch(() => undefined);
      if (!rows) continue;
      expect(error ?? gpu, where).toBe(rows.join());
      judged++;
    }
    duckdb.close();
    expect(judged).toBeGreaterThan(20);
  }
);

test('is exact at the ends of every storage, alone and against each other', async () => {
  const ends = (bits: bigint, signed: boolean) => {
    const least = signed ? -(1n << (bits - 1n)) : 0n;
    const greatest = least + (1n << bits) - 1n;
    return [least, least + 1n, signed ? -1n : greatest / 2n + 1n, 0n, 1n, greatest - 1n, greatest];
  };
  const floats = [-Infinity, -1.5, -5e-324, -0, 0, 5e-324, 1e-40, 1.5, 1 + 2 ** -52, Infinity, Number.NaN];
  const kinds = {
    i8: Int8Array,
    u8: Uint8Array,
    i16: Int16Array,
    u16: Uint16Array,
    i32: Int32Array,
    u32: Uint32Array,
    i64: BigInt64Array,
    u64: BigUint64Array
  };
  const columns = {};
  const clauses = [];
  const cycle = (values, every) => range(363).map(i => values[Math.floor(i / every) % values.length]);
  for (const [i, [name, Kind]] of Object.entries(kinds).entries()) {
    const values = ends(BigInt(name.slice(1)), name[0] === 'i');
    columns[name] = Kind.from(cycle(name.endsWith('64') ? values : values.map(Number), i + 1));
    clauses.push(...values.flatMap(value => [`${name} < ${value}`, `${name} <> ${value}`, `${name} > ${value}`]));
    clauses.push(...range(6).map(i => `${name} NOT IN (${values.slice(i)})`));
    clauses.push(
      ...Object.keys(kinds)
        .slice(0, i)
        .flatMap(other => ['<', '>=', '=', '<>'].map(op => `${name} ${op} ${other}`))
    );
  }
  for (const [name, Kind] of Object.entries({f: Float32Array, d: Float64Array})) {
    columns[name] = Kind.from(cycle(floats, 1));
    columns[`${name}2`] = Kind.from(cycle(floats, floats.length));
    const literals = floats.map(value => `'${value}'::DOUBLE`);
    clauses.push(
      ...literals.flatMap(value => [`${name} <= ${value}`, `${name} = ${value}`, `${name} IN (${value}, 1.5, 7)`])
    );
    clauses.push(...['<', '<=', '=', '<>'].map(op => `${name} ${op} ${name}2`));
  }
  const table = makeTable(columns);
  const results = await run(table, clauses);
  const duckdb = await judge(table);
  for (const [i, where] of clauses.entries()) {
    expect(results[i].error ?? results[i].gpu, where).toBe((await duckdb.rows(where)).join());
  }
  duckdb.close();
});

test('has no cap on columns, terms or nesting', async () => {
  const table = makeTable(
    Object.fromEntries(range(500).map(c => [`c${c}`, Int16Array.from(range(1100), row => (row + c) % 1100)]))
  );
  const nested = range(60).reduce(
    (inner, c) => `(c${c} > ${c % 2 ? 1000 : 100} ${c % 2 ? 'OR' : 'AND'} ${inner})`,
    'c0 < 500'
  );
  const [columns, terms, deep] = await run(table, [
    range(500)
      .map(c => `c${c} <> 600`)
      .join(' AND '),
    range(2000)
      .map(i => `c0 BETWEEN ${i * 3} AND ${i * 3 + 1}`)
      .join(' OR '),
    nested
  ]);
  expect(columns.gpu).toBe(
    range(1100)
      .filter(row => row <= 100 || row > 600)
      .join()
  );
  expect(terms.gpu).toBe(
    range(1100)
      .filter(row => row % 3 < 2)
      .join()
  );
  expect(deep.gpu).toBe(deep.cpu);
  expect(deep.gpu.length).toBeGreaterThan(100);
});

test('takes a list of 50,000 values, and 10,000 chunks', async () => {
  const chunks = range(10_000).map(chunk =>
    makeTable({id: BigInt64Array.from(range(13), i => BigInt(chunk * 13 + i))})
  );
  const wanted = range(50_000).map(i => i * 3);
  const [{gpu}] = await run(new Table(chunks.flatMap(chunk => chunk.batches)), [`id IN (${wanted})`]);
  expect(gpu).toBe(wanted.filter(id => id < 130_000).join());
});

test('compiles a few small programs for 2,000 terms that never repeat a shape', async () => {
  const kinds = [Int8Array, Int16Array, Int32Array, Float32Array, Float64Array];
  const table = makeTable(
    Object.fromEntries(range(500).map(c => [`c${c}`, kinds[c % 5].from(range(300), row => (row * (c + 1)) % 127)]))
  );
  let state = 1;
  const next = (below: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
  const term = () => `c${next(500)} ${next(2) ? `= ${next(126) + 1}` : `IN (${next(126) + 1}, 500, ${next(126) + 1})`}`;
  const where = range(1000).map(() => `${term()} AND ${term()}`);
  await browser.page.evaluate(() => takeGlCalls());
  const [{gpu, cpu, error}] = await run(table, [where.join(' OR ')]);
  expect(error ?? gpu).toBe(cpu);
  expect(gpu.length).toBeGreaterThan(20);
  expect((await browser.page.evaluate(() => takeGlCalls())).compiles).toBeLessThanOrEqual(2 * 32);
});

test('refuses a clause whose columns are past the memory limit, before it uploads any', async () => {
  const outcome = await browser.page.evaluate(async () => {
    const values = wd.arrow.makeVector(new Float64Array(1 << 20));
    const names = Array.from({length: 129}, (_, c) => `c${c}`);
    const table = wd.Table.from(new wd.arrow.Table(Object.fromEntries(names.map(name => [name, values]))));
    takeGlCalls();
    const error = await select(table, names.map(name => `${name} > 1`).join(' OR ')).catch(error => error);
    return [error.message, takeGlCalls().columnUploads];
  });
  expect(outcome).toEqual([expect.stringContaining('limit of 1 GiB of GPU memory'), 0]);
});

test.each(['texStorage2D', 'texSubImage2D', 'bufferData'])(
  'gives no rows if any one %s finds no memory, and the right ones next time',
  async name => {
    const outcomes = await browser.page.evaluate(async name => {
      const where = Array.from({length: 30}, (_, i) => `${'ab'[i % 2]} * 1 BETWEEN ${i * 9} AND ${i * 9 + 1}`).join(
        ' OR '
      );
      const outcomes = [];
      for (let passes = 0; ; passes++) {
        const counting = Int32Array.from({length: 500}, (_, i) => i);
        const table = wd.Table.from(wd.arrow.makeTable({a: counting, b: counting}));
        const count = () => select(table, where).then(({selection}) => selection.count, String);
        starveGl(name, passes);
        const first = await count();
        if (starveGl()) return outcomes;
        outcomes.push(`${first}, then ${await count()}`);
      }
    }, name);
    expect([...new Set(outcomes)]).toEqual(['Error: the GPU is out of memory, then 60']);
    browser.excuse(/GL_INVALID|WebGL: /);
  }
);

test('has no cap on categories', async () => {
  const labels = range(100_000).map(row => (row === 5 ? null : `c${row}`));
  const table = new Table({label: vectorFromArray(labels, new Dictionary(new Utf8(), new Int32()))});
  const [some, nulls] = await run(table, [`label IN ('c32', 'c128', 'c99999')`, `coalesce(label, 'c6') = 'c6'`]);
  expect([some.gpu, nulls.gpu]).toEqual(['32,128,99999', '5,6']);
});

test('is right past 2^24 rows', async () => {
  const rows = await browser.page.evaluate(async () => {
    const length = 2 ** 24 + 70_001;
    const [data, nullBitmap] = [new Uint8Array(length), new Uint8Array(Math.ceil(length / 8)).fill(255)];
    for (const row of [3, 2 ** 24 - 1, 2 ** 24 + 1, length - 1]) data[row] = 9;
    nullBitmap[2 ** 21 + 1] = 254;
    const column = wd.arrow.makeVector(wd.arrow.makeData({type: new wd.arrow.Uint8(), data, nullBitmap, nullCount: 1}));
    const {selection} = await select(wd.Table.from(new wd.arrow.Table({a: column})), 'a = 9 OR a IS NULL');
    return [...selection.indices()];
  });
  expect(rows).toEqual([3, 2 ** 24 - 1, 2 ** 24 + 1, 2 ** 24 + 8, 2 ** 24 + 70_000]);
});

test('gives each of several overlapping runs its own rows', async () => {
  const counts = await browser.page.evaluate(async () => {
    const table = wd.Table.from(wd.arrow.makeTable({a: Int32Array.from({length: 5000}, (_, i) => i)}));
    const runs = await Promise.all([10, 4000, 0, 77].map(n => select(table, 'a < $n', {n})));
    return runs.map(({selection}) => selection.count);
  });
  expect(counts).toEqual([10, 4000, 0, 77]);
});

test('reads its result back on a driver that can only read RGBA', async () => {
  const rows = await browser.page.evaluate(async () => {
    const device = await wd.webgl2Adapter.create({createCanvasContext: {canvas: new OffscreenCanvas(1, 1)}});
    const {gl} = device;
    const {getParameter} = gl;
    gl.getParameter = name => (name === gl.IMPLEMENTATION_COLOR_READ_FORMAT ? gl.RGBA_INTEGER : getParameter(name));
    const table = wd.Table.from(wd.arrow.makeTable({a: Int32Array.from({length: 70_000}, (_, i) => i)}));
    const plan = wd.makePlan(wd.bind(wd.parse('a IN (1, 33, 69999)'), table.fields).root, table.layoutOf, 'gpu');
    return [...(await new wd.GpuFilter(device).run(plan, table)).indices()];
  });
  expect(rows).toEqual([1, 33, 69_999]);
});
