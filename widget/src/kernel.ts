// What Python runs in its embedded engine. It has schemas and no rows.
import {layoutOf} from '../../src/columns/layout.js';
import type {ArrowType} from '../../src/columns/schema.js';
import {typeOfField} from '../../src/columns/spatial-fields.js';
import {checkOnMap} from '../../src/explorer/on-map.js';
import {type Options, settle, withChanges} from '../../src/explorer/options.js';
import '../../src/functions/preload.js';
import {explainPlan} from '../../src/plan/explain.js';
import {makePlan} from '../../src/plan/planner.js';
import {WhereError} from '../../src/predicate/diagnostics.js';
import {toSql} from '../../src/sql/print.js';
import {runnable} from './runnable.js';

interface Request {
  fields: {name: string; type: ArrowType; metadata: [string, string][]; problem: string | null}[];
  options: Options;
  changes: Options;
  /** Its number, if it is one of several layers. */
  layer?: number;
  /** Asks for the plan. These are the types in which the clause's columns reach the browser. */
  stored?: Record<string, ArrowType>;
}

function within(type: ArrowType, path: readonly string[]): ArrowType {
  return path.reduce((outer, name) => outer.children?.find(child => child.name === name)?.type ?? outer, type);
}

function respond({fields, options, changes, layer, stored}: Request): object {
  const settled = settle(
    fields.map(({name, type, metadata, problem}) => ({
      name,
      type: problem ? {kind: 'unsupported', reason: problem} : typeOfField({name, type, metadata: new Map(metadata)})
    })),
    withChanges(options, changes)
  );
  if (layer) checkOnMap(settled, layer);
  const {root, columns} = settled.clause;
  if (stored) {
    const declared = new Map(fields.map(({name, type}) => [name, type]));
    const layoutAt = ([name, ...path]: readonly string[]) =>
      layoutOf(within(stored[name], path), within(declared.get(name) as ArrowType, path));
    return {plan: explainPlan(makePlan(root, layoutAt, 'gpu'))};
  }
  const {where: _where, params: _params, ...others} = settled.options;
  const {clause, color, size, need, tooltip} = settled;
  const chosen = others.tooltip == null || others.tooltip === true ? [] : tooltip;
  return {
    uses: {
      columns: [...need.exact, ...need.drawn, ...chosen],
      params: [clause, color, size].flatMap(user => user?.params ?? [])
    },
    options: others,
    columns,
    sql: toSql(root),
    runnable: runnable(root)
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
