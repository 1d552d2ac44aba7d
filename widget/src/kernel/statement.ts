// One query's use of its table: the columns that it reads, and the spatial calls that shapely finishes.
import {bindValue} from '../../../src/binder/bind.js';
import {type Bound, type BoundCall, constant, isCall} from '../../../src/functions/bound.js';
import {relationOf} from '../../../src/functions/spatial.js';
import {asBox, type Box, boundsOf} from '../../../src/geometry/measures.js';
import type {Shape} from '../../../src/geometry/shapes.js';
import {latitudesNear} from '../../../src/geometry/spheroid.js';
import {call, col} from '../../../src/predicate/expr.js';
import {BIGINT, DOUBLE, type Field, isSpatial, type Type, type Value} from '../../../src/types/type.js';
import {type Print, type Step, splitter} from './runnable.js';

/** As `Function` in widget/wheredeck/engines/base.py. */
interface Callback {
  name: string;
  step: Step;
  arguments: {sql: string; type?: string; column?: string}[];
  type: string;
}

/** A test of a geometry that is false for a point outside `box`. */
interface Reach {
  subject: Bound;
  box: Box;
  /** It is true for every point in the box. */
  isExact: boolean;
}

/** Only latitudes, since longitudes may be written in any turn of the world. */
function bandOf({args: [subject, fixed, limit]}: BoundCall): Reach | undefined {
  if (fixed.kind !== 'constant' || limit.kind !== 'constant' || fixed.value === null || limit.value === null)
    return undefined;
  const band = latitudesNear(fixed.value as Shape, limit.value as number);
  return band?.every(Number.isFinite)
    ? {subject, box: [-Number.MAX_VALUE, band[0], Number.MAX_VALUE, band[1]], isExact: false}
    : undefined;
}

function reachOf(node: Bound): Reach | undefined {
  if (node.kind !== 'call') return undefined;
  if (node.op === 'st_dwithin_spheroid') return bandOf(node);
  const relation = relationOf(node.op);
  const [, , limit] = node.args;
  const margin = relation ? 0 : node.op === 'st_dwithin' && limit.kind === 'constant' ? Number(limit.value) : -1;
  const at = node.args.slice(0, 2).findIndex(arg => arg.kind === 'constant');
  const fixed = node.args[at];
  if (relation === 'disjoint' || !(margin >= 0) || fixed?.kind !== 'constant' || fixed.value === null) return undefined;
  if (limit?.kind === 'constant' && limit.value === null) return undefined;
  // The extra is for the rounding of a distance.
  const pad = (side: number): number => (margin > 0 ? margin + (margin + Math.abs(side)) * 1e-12 : 0);
  const box = boundsOf(fixed.value as Shape).map((side, i) => (i < 2 ? side - pad(side) : side + pad(side))) as Box;
  const isExact = relation === 'intersects' && asBox(fixed.value as Shape) !== undefined;
  return box.every(Number.isFinite) ? {subject: node.args[1 - at], box, isExact} : undefined;
}

const leavesOf = (step: Step): Step[] => ('args' in step ? step.args.flatMap(leavesOf) : [step]);

export class Statement {
  readonly #columns = new Set<number>();
  readonly #callbacks: Callback[] = [];
  /** Each is a projection over the one before. */
  readonly #layers: string[][] = [];
  #steps = 0;
  /** The SQL of a bound tree, to be used where `from` is the table. */
  readonly sqlOf: Print;

  constructor(
    readonly fields: readonly Field[],
    private readonly print: Print,
    private readonly prefix: string
  ) {
    this.sqlOf = splitter(
      print,
      name => this.numberOf(name),
      (step, node) => this.#addStep(step, node)
    );
  }

  numberOf(name: string): number {
    const index = this.fields.findIndex(field => field.name === name);
    this.#columns.add(index);
    return index;
  }

  constant(type: Type, value: Value): string {
    return `(${this.print(constant(type, value))})`;
  }

  double(value: number): string {
    return this.constant(DOUBLE, value);
  }

  /** One of some numbers or times. `nth` is SQL, and the first is 1. */
  itemOf(type: Type, items: Value[], nth: string): string {
    const list = constant({kind: 'list', item: type}, items);
    // The binder takes no list of durations, though the printers do.
    const standIns: Field[] = [
      {name: 'list', type: {kind: 'list', item: DOUBLE}},
      {name: 's0', type: BIGINT}
    ];
    const item = bindValue(call('list_extract', col('list'), col('s0')), standIns).root as BoundCall;
    const [, position] = item.args;
    return this.print({...item, args: [list, position]}).replaceAll(this.print(position), `(${nth})`);
  }

  inBox([x, y]: readonly string[], box: Box): string {
    const [west, south, east, north] = box.map(side => this.double(side));
    return `${x} BETWEEN ${west} AND ${east} AND ${y} BETWEEN ${south} AND ${north}`;
  }

  /** Terms joined by AND. One that tests points against a shape brings its box, which can reach the scan. */
  all(terms: readonly Bound[]): string[] {
    return terms.flatMap(term => {
      const reach = reachOf(term);
      const point = reach && isCall(reach.subject, 'st_point') && this.#coordinatesOf(reach.subject);
      if (!reach || !point) return `(${this.sqlOf(term)})`;
      return [this.inBox(point, reach.box), ...(reach.isExact ? [] : [`(${this.sqlOf(term)})`])];
    });
  }

  /** SQL that has shapely compute a step. */
  call(step: Step, type: string): string {
    const args = leavesOf(step).flatMap((leaf): Callback['arguments'] =>
      'column' in leaf ? [{...leaf, sql: `c${this.numberOf(leaf.column)}`}] : 'sql' in leaf ? [leaf] : []
    );
    // A function with no arguments would not know how many rows there are.
    if (args.length === 0) args.push({sql: 'TRUE', type: 'boolean'});
    const name = `${this.prefix}${this.#callbacks.length}`;
    this.#callbacks.push({name, step, arguments: args, type});
    return `${name}(${args.map(({sql}) => sql).join(', ')})`;
  }

  /** Gives the name of each row's number within a window of the whole table, before any condition. */
  numbered(window: string): string {
    this.#layers.push([`row_number() OVER (${window}) AS row_step`]);
    return 'row_step';
  }

  /** To be read after all else has been printed. */
  get from(): string {
    return this.#layers.reduce((inner, layer, i) => `(SELECT *, ${layer.join(', ')} FROM ${inner}) step${i}`, 'source');
  }

  finish(sql: string): {sql: string; columns: number[]; functions: Callback[]} {
    return {sql, columns: [...this.#columns], functions: this.#callbacks};
  }

  /** Those of a column are NULL where it is not a point. */
  #coordinatesOf(node: Bound): string[] | undefined {
    if (isCall(node, 'st_point')) return node.args.map(arg => `(${this.sqlOf(arg)})`);
    if (isCall(node, 'cast') && isSpatial(node.args[0].type)) return this.#coordinatesOf(node.args[0]);
    return node.kind === 'column' ? ['x', 'y'].map(axis => `${axis}${this.numberOf(node.path[0])}`) : undefined;
  }

  #addStep(step: Step, node: BoundCall): number {
    let sql = this.call(step, isSpatial(node.type) ? 'boolean' : node.type.kind);
    const reach = reachOf(node);
    const point = reach && this.#coordinatesOf(reach.subject);
    if (reach && point) {
      const [known, inside] = [point.map(axis => `${axis} IS NOT NULL`).join(' AND '), this.inBox(point, reach.box)];
      const settled = reach.isExact ? `${known} THEN ${inside}` : `${known} AND NOT (${inside}) THEN FALSE`;
      sql = `CASE WHEN ${settled} ELSE ${sql} END`;
    }
    const readsSteps = /\bs\d+\b/.test(sql);
    if (readsSteps || this.#layers.length === 0) this.#layers.push([]);
    this.#layers.at(-1)?.push(`${sql} AS s${this.#steps}`);
    return this.#steps++;
  }
}
