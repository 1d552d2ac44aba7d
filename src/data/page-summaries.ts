import {Column} from '../columns/column.js';
import {Table} from '../columns/table.js';
import {inSlices} from '../cpu/work.js';
import {format} from '../dialect/format.js';
import {computedColumn} from '../frame/columns.js';
import type {Expr} from '../predicate/expr.js';
import {type Classing, orderStatistics} from '../scales/classes.js';
import type {Basis} from '../scales/fit.js';
import {type Category, isFlat} from '../scales/sample.js';
import type {Spread} from '../scales/stops.js';
import {isPlainColumn, type Subject} from '../spec/channels.js';
import {librariesLoading} from '../types/on-demand.js';
import type {ColumnLoader} from './column-loader.js';
import type {Summaries} from './provider.js';
import {categoriesOf, finiteValues, sampleOf, spreadOf} from './summary.js';
import {valuesWhere} from './value-search.js';

const [SPANS, SPAN_ROWS] = [64, 512];

/** Runs of rows from all along a large table, which are enough to find an expression's range. */
function thinned(table: Table): Table {
  if (table.numRows <= SPANS * SPAN_ROWS) return table;
  const columns = table.columns.map(column => {
    const chunks: Column['chunks'][number][] = [];
    for (let span = 0; span < SPANS; span++) {
      const start = Math.floor((span * (table.numRows - SPAN_ROWS)) / (SPANS - 1));
      column.rows.each(start, start + SPAN_ROWS, (chunk, from, to) => chunks.push(chunk.slice(from, to - from)));
    }
    return new Column(column.field, chunks);
  });
  return new Table(columns, SPANS * SPAN_ROWS);
}

/** Summaries of a table whose rows are in the page. They wait for its columns to load. */
export class PageSummaries implements Summaries {
  readonly #bases = new WeakMap<Column, {key?: string; basis: Basis}>();
  #firstRows = 0;

  constructor(private readonly loader: ColumnLoader) {}

  async spread(subject: Subject): Promise<Spread> {
    return spreadOf(await this.#column(subject));
  }

  async categories(subject: Subject): Promise<Category[]> {
    return categoriesOf(await this.#column(subject));
  }

  async search(subject: Subject, where: Expr, abort: AbortSignal): Promise<Category[]> {
    const table = await this.loader.table(subject.columns, subject.paths);
    // Every label of a dictionary is already among the categories.
    if (isPlainColumn(subject) && table.columns[0].labels) return this.categories(subject);
    return inSlices(valuesWhere(table, subject, where, abort));
  }

  /** It is of the rows before any were appended, so that appending recolours nothing, unless those are all alike. */
  async basis(_: Subject, column: Column, classing?: Classing): Promise<Basis> {
    const {firstRows, numRows, only} = this.loader.source;
    this.#firstRows ||= firstRows || numRows;
    const key = JSON.stringify(classing);
    const known = this.#bases.get(column);
    if (known && known.key === key) return known.basis;
    let rows = Math.min(this.#firstRows, column.length);
    if (column.length > rows && isFlat(sampleOf(column, rows, only))) rows = column.length;
    const basis = classing ? orderStatistics(finiteValues(column, rows, only), classing) : sampleOf(column, rows, only);
    this.#bases.set(column, {key, basis});
    return basis;
  }

  async #column(subject: Subject): Promise<Column> {
    const {expr, columns, params} = subject;
    const table = await this.loader.table(columns, subject.paths);
    if (isPlainColumn(subject)) return table.columns[0];
    await librariesLoading();
    return computedColumn(format(expr), expr, thinned(table), params);
  }
}
