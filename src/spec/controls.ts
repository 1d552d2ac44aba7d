/** Which control fits each parameter, judged by what it meets in the clause. */
import {bind, bindValue} from '../binder/bind.js';
import {Column} from '../columns/column.js';
import {Table} from '../columns/table.js';
import type {Visit} from '../data/provider.js';
import {type Category, categoriesOf, spreadOf} from '../data/summary.js';
import {format} from '../dialect/format.js';
import {computedColumn} from '../frame/columns.js';
import type {Expr, Params, ParamValue} from '../predicate/expr.js';
import {scalarAt} from '../scales/literals.js';
import {sliderStops} from '../scales/stops.js';
import {partsOf} from '../store/conditions.js';
import {librariesLoading} from '../types/on-demand.js';
import type {Field, Type} from '../types/type.js';
import type {Workspace} from '../ui/panel.js';
import {isContinuous} from './positions.js';

export interface Subject {
  expr: Expr;
  type: Type;
  columns: string[];
}

export interface ControlSpec {
  /** `value` is for a parameter that meets no column. */
  kind: 'slider' | 'range' | 'choices' | 'choice' | 'pattern' | 'value';
  /** Two for a range. */
  names: string[];
  subject?: Subject;
}

/** What a control offers. */
export interface Domain {
  stops?: number[];
  /** The stop nearest to the median. */
  middle?: number;
  categories?: Category[];
}

const COMPARISON = /^([<>]=?|==?|<>|!=|is distinct from)$/;
const nameOf = (expr?: Expr): string | undefined => (expr?.node.kind === 'param' ? expr.node.name : undefined);

export const paramsIn = (expr: Expr): string[] => [...new Set([...partsOf(expr)].flatMap(part => nameOf(part) ?? []))];

function subjectOf(expr: Expr, fields: readonly Field[]): Subject | undefined {
  try {
    const {root, columns} = bindValue(expr, fields);
    return columns.length > 0 ? {expr, type: root.type, columns} : undefined;
  } catch {
    return undefined;
  }
}

function specsAt({node}: Expr, fields: readonly Field[]): ControlSpec[] {
  if (node.kind !== 'call') return [];
  const {op} = node;
  const [first, ...rest] = COMPARISON.test(op) && nameOf(node.args[0]) ? node.args.toReversed() : node.args;
  const names = rest.flatMap(arg => nameOf(arg) ?? []);
  const subject = names.length > 0 ? subjectOf(first, fields) : undefined;
  if (!subject) return [];
  const each = (kind: ControlSpec['kind']): ControlSpec[] => names.map(name => ({kind, names: [name], subject}));
  const continuous = isContinuous(subject.type);
  const discrete = ['text', 'boolean'].includes(subject.type.kind);
  if (/^i?like$/.test(op)) return nameOf(rest[0]) ? each('pattern').slice(0, 1) : [];
  if (/^in( list)?$/.test(op) && rest.length === 1)
    return discrete || subject.type.kind === 'int' ? each('choices') : [];
  if (op === 'between' && continuous && new Set(names).size === 2) return [{kind: 'range', names, subject}];
  if (!COMPARISON.test(op) && op !== 'between' && op !== 'in') return [];
  return continuous ? each('slider') : discrete ? each('choice') : [];
}

/** One for each parameter, or pair of them, in the order of the text. */
export function inferControls(clause: Expr, fields: readonly Field[]): ControlSpec[] {
  const fitting = [...partsOf(clause)].flatMap(part => specsAt(part, fields));
  const specs: ControlSpec[] = [];
  const isFree = (name: string): boolean => !specs.some(({names}) => names.includes(name));
  for (const name of paramsIn(clause)) {
    if (!isFree(name)) continue;
    specs.push(
      fitting.find(({names}) => names.includes(name) && names.every(isFree)) ?? {kind: 'value', names: [name]}
    );
  }
  return specs;
}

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

type Summaries = Pick<Visit, 'spreadOf' | 'categoriesOf'>;

/** `table` holds the columns of any subject that is asked about. */
export function summariesOf(table: Table): Summaries {
  const columnOf = (expr: Expr): Column =>
    expr.node.kind === 'column' && expr.node.path.length === 1
      ? table.column(bindValue(expr, table.fields).columns[0])
      : computedColumn(format(expr), expr, thinned(table));
  return {spreadOf: ({expr}) => spreadOf(columnOf(expr)), categoriesOf: ({expr}) => categoriesOf(columnOf(expr))};
}

export async function domainFor({kind, subject}: ControlSpec, summaries: Summaries): Promise<Domain> {
  if (!subject || kind === 'pattern') return {};
  await librariesLoading();
  if (kind === 'choice' || kind === 'choices') {
    const categories = await summaries.categoriesOf(subject);
    return {categories: categories.map(value => (typeof value === 'bigint' ? String(value) : value))};
  }
  const spread = await summaries.spreadOf(subject);
  const stops = sliderStops(spread);
  const median = spread.sample[spread.sample.length >> 1];
  return {stops, middle: stops.findLast(stop => stop <= median) ?? stops[0]};
}

/** From the engine if there is one, and otherwise once the subject's columns have loaded. */
export async function findDomain(spec: ControlSpec, {live, shelf}: Workspace): Promise<Domain> {
  return domainFor(spec, await (live.visiting ?? shelf.table(spec.subject?.columns ?? []).then(summariesOf)));
}

/** Values that show some rows, for a control whose parameters have none. */
export function firstValues({kind, names, subject}: ControlSpec, {stops, middle, categories}: Domain): Params {
  const at = (place = 0): ParamValue => scalarAt(place, (subject as Subject).type);
  const [name, second] = names;
  if (kind === 'range') return {[name]: at(stops?.[0]), [second]: at(stops?.at(-1))};
  if (kind === 'slider') return {[name]: at(middle)};
  if (kind === 'choices') return {[name]: categories?.slice(0, 1) ?? []};
  if (kind === 'choice') return {[name]: categories?.[0] ?? null};
  return kind === 'pattern' ? {[name]: '%'} : {};
}

const GUESSES: ParamValue[] = ['', 1, true, {type: 'INTERVAL', value: '1 day'}, [1]];
const MAX_GUESSED = 3;

/** For parameters that meet no column: the first plain values with which the clause makes sense, if any do. */
export function guessValues(clause: Expr, fields: readonly Field[], params: Params): Params | undefined {
  const open = paramsIn(clause).filter(name => !Object.hasOwn(params, name));
  if (open.length > MAX_GUESSED) return undefined;
  for (const guess of open.length > 0 ? GUESSES : []) {
    const found = guessValues(clause, fields, {...params, [open[0]]: guess});
    if (found) return found;
  }
  return binds(clause, fields, params) ? params : undefined;
}

export function binds(clause: Expr, fields: readonly Field[], params: Params): boolean {
  try {
    bind(clause, fields, params);
    return true;
  } catch {
    return false;
  }
}
