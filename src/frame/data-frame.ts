import type * as arrow from 'apache-arrow';
import {bindClause} from '../binder/clause.js';
import {findField} from '../binder/names.js';
import type {Column} from '../columns/column.js';
import {Table, type TableInput} from '../columns/table.js';
import {settled} from '../cpu/aggregates.js';
import {runPlan} from '../cpu/run.js';
import {format} from '../dialect/format.js';
import {toExpr, type Where} from '../dialect/parse.js';
import {isTemplate, type Template} from '../dialect/template.js';
import {explainPlan} from '../plan/explain.js';
import type {Analysis, Plan} from '../plan/nodes.js';
import {makePlan} from '../plan/planner.js';
import type {Diagnostic} from '../predicate/diagnostics.js';
import {col, type Params} from '../predicate/expr.js';
import type {GeoJson} from '../predicate/geojson.js';
import {Selection} from '../selection/selection.js';
import type {Field} from '../types/type.js';
import {computedColumn, countValues, vectorColumn} from './columns.js';
import {featureTable} from './features.js';
import {RowCursor} from './row-cursor.js';

/** Narrows the rows that the steps before it kept. */
interface Step {
  /** `rows` is absent for the first step. */
  apply(rows?: Selection): Selection;
  /** Given the rows to start from, it also runs and reports what it measured. */
  explain(rows?: Selection): string;
  hints?: readonly Diagnostic[];
  result?: Selection;
}

/** A vector from any copy of apache-arrow. */
type VectorInput = {data: readonly unknown[]; length: number};

/** An immutable, lazy view of an Arrow table. No column data is copied until rows are asked for. */
export class DataFrame {
  private constructor(
    /** The columns, with every source row. */
    readonly table: Table,
    private readonly steps: readonly Step[]
  ) {}

  static from(data: TableInput | GeoJson | DataFrame): DataFrame {
    return data instanceof DataFrame ? data : new DataFrame(featureTable(data) ?? Table.from(data as TableInput), []);
  }

  /** For rows that were chosen elsewhere, such as on a GPU. */
  static selected(table: Table, selection: Selection, explain = (_analyze: boolean) => 'selected rows'): DataFrame {
    return new DataFrame(table, [{apply: () => selection, explain: rows => explain(rows !== undefined)}]);
  }

  get columns(): string[] {
    return this.table.fields.map(field => field.name);
  }

  get fields(): readonly Field[] {
    return this.table.fields;
  }

  /** What in the filters is valid, but seldom what was meant, such as `= NULL`. */
  get hints(): Diagnostic[] {
    return this.steps.flatMap(step => step.hints ?? []);
  }

  /** Keeps the rows where the condition is true. A bad one throws `WhereError` here, not later. */
  filter(where: Where | Template, params?: Params): DataFrame {
    if (isTemplate(where)) return this.filter(where.text, {...params, ...where.params});
    const {table} = this;
    const {root, hints} = bindClause(where, table.fields, params);
    // An aggregate is over this frame's rows, which are worked out only if there is one.
    const plan = (): Plan =>
      makePlan(
        settled(root, table, () => this.selection()),
        table.layoutOf,
        'cpu'
      );
    return this.#then({
      hints,
      apply: rows => runPlan(plan(), table, undefined, rows),
      explain(rows) {
        const [planned, analysis] = [plan(), new Map() as Analysis];
        if (rows) runPlan(planned, table, analysis, rows);
        return explainPlan(planned, analysis);
      }
    });
  }

  /** Keeps `[start, end)` of the rows kept so far. Negative numbers count from the end, as for arrays. */
  slice(start = 0, end = Infinity): DataFrame {
    if (![start, end].every(edge => Number.isInteger(edge) || Math.abs(edge) === Infinity)) {
      throw new RangeError(`slice takes whole numbers, not ${start} and ${end}.`);
    }
    const apply = (rows = Selection.all(this.table.numRows)): Selection => {
      const position = (edge: number): number => rows.positionOf(edge < 0 ? Math.max(0, rows.count + edge) : edge);
      return rows.within(position(start), position(end));
    };
    return this.#then({
      apply,
      explain: rows => `slice: [${start}, ${end}) [cpu]${rows ? `  {rows=${apply(rows).count}}` : ''}`
    });
  }

  select(...names: (string | readonly string[])[]): DataFrame {
    return this.#with([...new Set(this.#find(names))]);
  }

  drop(...names: (string | readonly string[])[]): DataFrame {
    const dropped = new Set(this.#find(names));
    return this.#with(this.table.columns.filter(column => !dropped.has(column)));
  }

  /** Adds or replaces columns. Each is an Arrow vector or an expression, which may use the ones before it. */
  assign(columns: Readonly<Record<string, Where | VectorInput>>, params?: Params): DataFrame {
    return Object.entries(columns).reduce<DataFrame>((frame, [name, source]) => {
      const {table} = frame;
      const column =
        typeof source === 'object' && source !== null && 'data' in source
          ? vectorColumn(name, source as arrow.Vector, table, () => frame.selection())
          : computedColumn(name, toExpr(source), table, params, () => frame.selection());
      const replaced = table.columns.map(old => (old.name === name ? column : old));
      return frame.#with(replaced.includes(column) ? replaced : [...replaced, column]);
    }, this);
  }

  count(): number {
    return this.steps.length === 0 ? this.table.numRows : this.selection().count;
  }

  /** A frame of each value of a column or expression and its `count`, the most common first. */
  countBy(by: Where, params?: Params): DataFrame {
    const isName = typeof by === 'string' && this.columns.includes(by);
    const expr = isName ? col(by) : toExpr(by);
    const column = isName
      ? this.table.column(by)
      : computedColumn(format(expr), expr, this.table, params, () => this.selection());
    return new DataFrame(countValues(column, this.selection()), []);
  }

  /** Visits each kept row in order, with its position in the source table and a way to read its values. */
  scan(visit: (index: number, get: (column: string) => unknown) => void): void {
    const cursor = this.#cursor();
    while (cursor.next()) visit(cursor.row, cursor.get);
  }

  /** The kept rows' positions in the source table, ascending. */
  indices(): Uint32Array {
    return this.selection().indices();
  }

  toArrow(): arrow.Table {
    return this.table.toArrow(this.indices());
  }

  /** The kept rows as plain objects. `toArrow` is far cheaper, and keeps every digit. */
  toArray(): Record<string, unknown>[] {
    return [...this];
  }

  /** The rows of `toArray`, made as they are asked for. With `columns`, it is what Plot and Inputs.table need. */
  *[Symbol.iterator](): Iterator<Record<string, unknown>> {
    const [{columns}, cursor] = [this, this.#cursor()];
    // Copying a row that has every key is quick, and keeps a column called __proto__ a plain one.
    const blank = Object.fromEntries(columns.map(name => [name, null as unknown]));
    while (cursor.next()) {
      const row = {...blank};
      for (const name of columns) row[name] = cursor.get(name);
      yield row;
    }
  }

  /** The plan of each step in turn. With `analyze` it runs, and each line gains rows, bytes and times. */
  explain({analyze = false} = {}): string {
    const plans = this.steps.map((step, i) => step.explain(analyze ? this.#after(i) : undefined));
    return [...(plans.length > 0 ? plans : ['every row']), ...this.hints.map(hint => `hint: ${hint.message}`)].join(
      '\n'
    );
  }

  /** A bit for each source row. */
  selection(): Selection {
    return this.#after(this.steps.length);
  }

  #cursor(): RowCursor {
    return new RowCursor(this.indices(), name => this.#find([name])[0]);
  }

  #after(count: number): Selection {
    let rows: Selection | undefined;
    for (const step of this.steps.slice(0, count)) {
      step.result ??= step.apply(rows);
      rows = step.result;
    }
    return rows ?? Selection.all(this.table.numRows);
  }

  #find(names: readonly (string | readonly string[])[]): Column[] {
    return names.flat().map(name => this.table.column(findField(this.table.fields, name).name));
  }

  #then(step: Step): DataFrame {
    return new DataFrame(this.table, [...this.steps, step]);
  }

  #with(columns: readonly Column[]): DataFrame {
    return new DataFrame(new Table(columns, this.table.numRows, this.table.metadata), this.steps);
  }
}
