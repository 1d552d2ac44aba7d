// What Python runs in its embedded engine. It has schemas and no rows.
import {layoutOf} from '../../src/columns/layout.js';
import {type ArrowType, typeOf} from '../../src/columns/schema.js';
import {type Options, settle, withChanges} from '../../src/explorer/options.js';
import type {Bound} from '../../src/functions/bound.js';
import {explainPlan} from '../../src/plan/explain.js';
import {makePlan} from '../../src/plan/planner.js';
import {WhereError} from '../../src/predicate/diagnostics.js';
import {toSql} from '../../src/sql/print.js';

interface Request {
  fields: {name: string; type: ArrowType; problem: string | null}[];
  options: Options;
  changes: Options;
  /** Asks for the plan. These are the types in which the clause's columns reach the browser. */
  stored?: Record<string, ArrowType>;
}

/** DuckDB cannot tell `a` from `A`, so the SQL that it runs calls columns `c0`, `c1` and so on. */
function numbered(node: Bound, columns: readonly string[]): Bound {
  if (node.kind === 'column') return {...node, path: [`c${columns.indexOf(node.path[0])}`, ...node.path.slice(1)]};
  return node.kind === 'call' ? {...node, args: node.args.map(arg => numbered(arg, columns))} : node;
}

function within(type: ArrowType, path: readonly string[]): ArrowType {
  return path.reduce((outer, name) => outer.children?.find(child => child.name === name)?.type ?? outer, type);
}

function respond({fields, options, changes, stored}: Request): object {
  const settled = settle(
    fields.map(({name, type, problem}) => ({
      name,
      type: problem ? {kind: 'unsupported', reason: problem} : typeOf(type)
    })),
    withChanges(options, changes)
  );
  const {root, columns} = settled.clause;
  if (stored) {
    const declared = new Map(fields.map(({name, type}) => [name, type]));
    const layoutAt = ([name, ...path]: readonly string[]) =>
      layoutOf(within(stored[name], path), within(declared.get(name) as ArrowType, path));
    return {plan: explainPlan(makePlan(root, layoutAt, 'gpu'))};
  }
  const {where: _where, params: _params, ...others} = settled.options;
  return {
    options: others,
    columns,
    sql: toSql(root),
    runnable: toSql(numbered(root, columns), {nanosAsIntegers: true})
  };
}

function answer(request: string): string {
  try {
    return JSON.stringify(respond(JSON.parse(request)));
  } catch (error) {
    if (!(error instanceof WhereError)) throw error;
    const {code, message, span, suggestion} = error;
    return JSON.stringify({error: {code, message, span, suggestion}});
  }
}

Object.assign(globalThis, {answer});
