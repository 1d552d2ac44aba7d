// Splits a bound clause between an engine, which has no spatial functions that we trust, and shapely.
import proj4 from 'proj4';
import {type Bound, type BoundCall, isSpatialCall} from '../../../src/functions/bound.js';
import {PROJ4} from '../../../src/functions/spatial-projection.js';
import {valueText} from '../../../src/geometry/text.js';
import {BINARY, BOOLEAN, isSpatial} from '../../../src/types/type.js';
import {settled} from './aggregates.js';
import {type Lookup, withLookups} from './lookups.js';

// A step holds a fixed shape as text, so any move between systems is made while the clause is bound.
PROJ4.provide(proj4);

export type Print = (root: Bound) => string;

/** What widget/wheredeck/geometry/spatial_steps.py computes. */
export type Step =
  {op: string; args: Step[]} | {column: string; inDegrees?: true} | {wkt: string | null} | {sql: string; type: string};

/** DuckDB cannot tell `a` from `A`, so its SQL calls the columns `c0`, `c1` and so on, and the steps `s0`, `s1`. */
export interface Runnable {
  /** Those that DuckDB reads. */
  columns: string[];
  /** The SQL within a step reads only the steps before it. */
  steps: (Step | Lookup)[];
  sql: string;
}

/** Gives the way to print a tree. `numberOf` numbers each column, and `addStep` each spatial call. */
export function splitter(
  print: Print,
  numberOf: (column: string) => number,
  addStep: (step: Step, node: BoundCall) => number
): Print {
  function forEngine(node: Bound): Bound {
    // Of a geometry, SQL can ask only whether it is NULL.
    const isShape = isSpatial(node.type);
    if (isSpatialCall(node)) {
      const path = [`s${addStep(forShapely(node), node)}`];
      return {kind: 'column', type: isShape ? BOOLEAN : node.type, path};
    }
    if (node.kind !== 'column') return 'args' in node ? {...node, args: node.args.map(forEngine)} : node;
    const [name, ...fields] = node.path;
    return {...node, type: isShape ? BINARY : node.type, path: [`c${numberOf(name)}`, ...fields]};
  }

  function forShapely(node: Bound): Step {
    if (isSpatialCall(node)) {
      if (node.op === 'st_transform') return {...forShapely(node.args[0]), inDegrees: true};
      const fromGeography = node.op === 'cast' && isSpatial(node.args[0].type);
      return fromGeography ? forShapely(node.args[0]) : {op: node.op, args: node.args.map(forShapely)};
    }
    if (!isSpatial(node.type)) return {sql: sqlOf(node), type: node.type.kind};
    if (node.kind === 'column') return {column: node.path[0]};
    return {wkt: node.kind === 'constant' && node.value !== null ? valueText(node.value, node.type) : null};
  }

  const sqlOf: Print = node => print(forEngine(settled(node)));
  return sqlOf;
}

export function runnable(root: Bound, print: Print): Runnable {
  const columns: string[] = [];
  const steps: Runnable['steps'] = [];
  const numberOf = (name: string): number => (columns.includes(name) ? columns.indexOf(name) : columns.push(name) - 1);
  const lookingUp: Print = node =>
    print(withLookups(node, (subject, lookup) => `s${steps.push({...lookup, sql: print(subject)}) - 1}`));
  return {sql: splitter(lookingUp, numberOf, step => steps.push(step) - 1)(root), columns, steps};
}
