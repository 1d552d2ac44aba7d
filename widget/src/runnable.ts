// Splits a bound clause between DuckDB, which has no spatial functions of its own, and shapely.
import type {Bound} from '../../src/functions/bound.js';
import {valueText} from '../../src/geometry/text.js';
import {toSql} from '../../src/sql/print.js';
import {isSpatial} from '../../src/types/type.js';

/** What widget/wheredeck/spatial_steps.py computes. */
type Step = {op: string; args: Step[]} | {column: string} | {wkt: string | null} | {sql: string};

/** DuckDB cannot tell `a` from `A`, so its SQL calls the columns `c0`, `c1` and so on, and the steps `s0`, `s1`. */
export interface Runnable {
  /** Those that DuckDB reads. */
  columns: string[];
  /** The SQL within a step reads only the steps before it. */
  steps: Step[];
  sql: string;
}

const isStep = (node: Bound): boolean => node.kind === 'call' && (node.op.startsWith('st_') || isSpatial(node.type));

export function runnable(root: Bound): Runnable {
  const columns: string[] = [];
  const steps: Step[] = [];

  function forDuckDb(node: Bound): Bound {
    if (isStep(node)) {
      const step = forShapely(node);
      return {kind: 'column', type: node.type, path: [`s${steps.push(step) - 1}`]};
    }
    if (node.kind !== 'column') return node.kind === 'call' ? {...node, args: node.args.map(forDuckDb)} : node;
    const [name, ...fields] = node.path;
    if (!columns.includes(name)) columns.push(name);
    return {...node, path: [`c${columns.indexOf(name)}`, ...fields]};
  }

  function forShapely(node: Bound): Step {
    if (node.kind === 'call' && isStep(node)) {
      const fromGeography = node.op === 'cast' && isSpatial(node.args[0].type);
      return fromGeography ? forShapely(node.args[0]) : {op: node.op, args: node.args.map(forShapely)};
    }
    if (!isSpatial(node.type)) return {sql: sqlOf(node)};
    if (node.kind === 'column') return {column: node.path[0]};
    return {wkt: node.kind === 'constant' && node.value !== null ? valueText(node.value, node.type) : null};
  }

  const sqlOf = (node: Bound): string => toSql(forDuckDb(node), {nanosAsIntegers: true});
  return {sql: sqlOf(root), columns, steps};
}
