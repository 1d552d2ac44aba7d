// What controls and charts need to know of a whole column. Only the choice of stops and bins rests on a sample.
import type {Column} from '../../../src/columns/column.js';
import {inSlices} from '../../../src/cpu/work.js';
import {edgesOf, histogram, limitsOf, topCategories, topOf} from '../../../src/data/bins.js';
import type {Category, Spread} from '../../../src/data/summary.js';
import {format} from '../../../src/dialect/format.js';
import {col} from '../../../src/predicate/expr.js';
import {wallClock} from '../../../src/scales/clock.js';
import type {Subject} from '../../../src/spec/controls.js';
import {isContinuous} from '../../../src/spec/positions.js';
import type {Field} from '../../../src/types/type.js';
import type {Counts, Outline} from '../../../src/ui/panels/charts.js';
import {type Asking, aggregate, type EngineTable} from './client.js';
import type {Clause} from './questions.js';

const SAMPLE_ROWS = 8192;

function remembered<Result>(known: Map<string, Promise<Result>>, key: string, find: () => Promise<Result>) {
  const found = known.get(key) ?? find();
  known.set(key, found);
  found.catch(() => known.delete(key));
  return found;
}

export class Summaries {
  readonly #spreads = new Map<string, Promise<Spread>>();
  readonly #categories = new Map<string, Promise<Category[]>>();
  readonly #outlines = new Map<string, Promise<[Outline, Counts]>>();
  readonly #codes = new WeakMap<Column, Promise<Uint8Array>>();

  constructor(
    private readonly table: EngineTable,
    private readonly how: Asking
  ) {}

  get #share(): number {
    return SAMPLE_ROWS / this.table.manifest.rows;
  }

  spreadOf({expr, type}: Pick<Subject, 'expr' | 'type'>): Promise<Spread> {
    const subject = format(expr);
    return remembered(this.#spreads, subject, async () => {
      const ends = (await aggregate<number | null>(this.table, {kind: 'range', subject}, this.how)).flat();
      if (ends[0] === null) return {type, extent: [0, 1], sample: new Float64Array()};
      const [some] = await aggregate(this.table, {kind: 'sample', subject, share: this.#share}, this.how);
      const [least, greatest] = ends.map(end => wallClock(end as number, type));
      const sample = some.length > 0 ? some.map(value => wallClock(value, type)) : [least, greatest];
      return {type, extent: [least, greatest], sample: Float64Array.from(sample).sort()};
    });
  }

  /** The commonest first. Where a sample shows few repeats, its own values serve, and the engine groups no more. */
  categoriesOf({expr}: Pick<Subject, 'expr'>): Promise<Category[]> {
    const subject = format(expr);
    const among = async (share: number): Promise<Category[]> =>
      (await aggregate<Category>(this.table, {kind: 'categories', subject, share}, this.how))[0];
    return remembered(this.#categories, subject, async () => {
      const some = await among(this.#share);
      return this.#share < 1 && some.length < SAMPLE_ROWS * 0.9 ? among(1) : some;
    });
  }

  outlineOf({name, type}: Field): Promise<[Outline, Counts]> {
    const subject = {expr: col(name), type};
    return remembered(this.#outlines, name, async () => {
      const spread = isContinuous(type) && (await this.spreadOf(subject));
      const outline = spread ? {spread, edges: edgesOf(spread)} : {values: topOf(await this.categoriesOf(subject))};
      return [outline, await this.count(name, outline, {}, this.how)];
    });
  }

  async count(name: string, outline: Outline, clause: Clause, how: Asking): Promise<Counts> {
    const bins =
      'edges' in outline
        ? ({kind: 'histogram', limits: limitsOf(outline.edges, outline.spread.type)} as const)
        : ({kind: 'tally', values: outline.values} as const);
    const [codes, totals] = await aggregate(this.table, {...clause, ...bins, subject: format(col(name))}, how);
    const counts = new Float64Array(256);
    for (const [i, code] of codes.entries()) counts[code] = totals[i];
    return counts;
  }

  /** The bin of each row of a column that is here. */
  codesOf(column: Column, outline: Outline): Promise<Uint8Array> {
    const work = 'edges' in outline ? histogram(column, outline.spread) : topCategories(column, outline.values);
    const codes = this.#codes.get(column) ?? inSlices<{codes: Uint8Array}>(work).then(bins => bins.codes);
    this.#codes.set(column, codes);
    return codes;
  }
}
