// What Python runs in its embedded engine. It has schemas and no rows.
import {bindValue} from '../../../src/binder/bind.js';
import type {KnownAggregates} from '../../../src/columns/known-aggregates.js';
import {layoutOf} from '../../../src/columns/layout.js';
import type {ArrowType} from '../../../src/columns/schema.js';
import {typeOfField} from '../../../src/columns/spatial-fields.js';
import {hasAggregate} from '../../../src/predicate/expr.js';
import {isChannel} from '../../../src/spec/channels.js';
import {conversionsFor} from '../../../src/spec/conversions.js';
import {columnsIn} from '../../../src/spec/fields.js';
import type {GeometryKind} from '../../../src/spec/marks.js';
import {checkCamera} from '../../../src/spec/options/view.js';
import {
  OPTION_NAMES,
  type Options,
  optionsFromPython,
  pythonName,
  renamed,
  withChanges
} from '../../../src/spec/options.js';
import {checkInUse, dependsOnKinds} from '../../../src/spec/refusals.js';
import {checkOnMap, checkSelected, resolveLayer} from '../../../src/spec/resolve.js';
import {fitScales, type ScaleRequest} from './scales.js';
import '../../../src/functions/preload.js';
import {explainPlan} from '../../../src/plan/explain.js';
import {makePlan} from '../../../src/plan/planner.js';
import {WhereError} from '../../../src/predicate/diagnostics.js';
import type {Params, TypedValue} from '../../../src/predicate/expr.js';
import type {Category} from '../../../src/scales/sample.js';
import type {Scaled} from '../../../src/scales/scale.js';
import {aggregates as isAggregating} from '../../../src/spec/marks.js';
import {type NamedLayer, regionLayer} from '../../../src/spec/region-layer.js';
import {toSql} from '../../../src/sql/print.js';
import {type SparkOptions, toSparkSql} from '../../../src/sql/spark/print.js';
import type {Field} from '../../../src/types/type.js';
import {AggregatesWanted, aggregateSql, settled, useAggregates} from './aggregates.js';
import {type CellRequest, describeGroupScale, findCells} from './cells.js';
import {constantsOf} from './constants.js';
import {withJoins} from './lookups.js';
import {compose} from './queries.js';
import {type Print, runnable} from './runnable.js';
import {Statement} from './statement.js';

/** For each engine's dialect, the SQL that has a bound tree's meaning. */
const PRINTERS: Record<string, Print> = {
  duckdb: root => toSql(withJoins(root), {nanosAsIntegers: true}),
  spark: toSparkSql
};

const TWO_WORD_OPTION = new RegExp(`\\b(${OPTION_NAMES.filter(name => name !== pythonName(name)).join('|')})\\b`, 'g');

interface Schema {
  fields: {name: string; type: ArrowType; metadata: [string, string][]; problem: string | null}[];
}

/** Asks for the SQL of a question to an engine. Only `question` comes from a browser. */
interface EngineRequest extends Schema {
  question: unknown;
  dialect: string;
  budget: number;
  /** Starts the name of each function that the SQL calls back. */
  prefix: string;
}

interface Request extends Schema {
  /** These two are under their names in Python. */
  options: Options;
  changes: Options;
  /** What the geometry column holds. It is sent if an answer has `needsKinds`. */
  kinds?: GeometryKind[];
  /** How many the table has, or null if they stay in an engine. */
  rows: number | null;
  /** The matching shapes of the other layers, by their names. */
  layers?: Params;
  /** Its number, if it is one of several layers. */
  layer?: number;
  /** Asks first which of the table's own columns are to be read as geometry. If any are, that is the whole answer. */
  converting?: boolean;
  /** Asks for the plan. These are the types in which the clause's columns reach the browser. */
  stored?: Record<string, ArrowType>;
  /** Asks for the scales that a page fits to the whole table. */
  scales?: ScaleRequest;
  /** Asks for the groups of a mark that aggregates, and for the scale of an option's values on them. */
  cells?: CellRequest;
  groupScale?: [Scaled, (Category | null)[]];
  /** Asks which of the picture's layers has the regions of the one at `own`. */
  regions?: {layers: NamedLayer[]; own: number};
  /** Asks for the clause as SQL: with these options in Spark's dialect, or with null in DuckDB's. */
  printing?: SparkOptions | null;
}

function within(type: ArrowType, path: readonly string[]): ArrowType {
  return path.reduce((outer, name) => outer.children?.find(child => child.name === name)?.type ?? outer, type);
}

function fieldsOf({fields}: Schema): Field[] {
  return fields.map(({name, type, metadata, problem}) => ({
    name,
    type: problem ? {kind: 'unsupported', reason: problem} : typeOfField({name, type, metadata: new Map(metadata)})
  }));
}

function respond(request: Request | EngineRequest | {constants: TypedValue[]}): object {
  if ('constants' in request) return {constants: constantsOf(request.constants)};
  if ('question' in request) {
    const {question, dialect, budget, prefix} = request;
    return compose(question, {fields: fieldsOf(request), print: PRINTERS[dialect], budget, prefix});
  }
  const {fields, options, changes, rows, layer, stored, scales, printing} = request;
  for (const name of Object.keys(changes)) {
    if (name !== pythonName(name) && OPTION_NAMES.some(each => each === name))
      throw new WhereError('unsupported', 'In Python, options are in snake case.', undefined, pythonName(name));
  }
  const merged = withChanges(optionsFromPython(options), optionsFromPython(changes));
  const conversions = request.converting ? conversionsFor(fieldsOf(request), merged) : [];
  if (conversions.length > 0) return {conversions};
  const resolved = resolveLayer(fieldsOf(request), merged, false, request.layers);
  checkCamera(changes.camera, resolved.position);
  if (request.kinds) checkInUse({...resolved, kinds: request.kinds});
  if (layer) checkOnMap(resolved, layer);
  if (merged.selected != null) checkSelected(merged.selected, rows);
  if (request.regions) return {layer: regionLayer(request.regions.layers, request.regions.own, merged.regions)};
  if (request.cells) return findCells(resolved, merged, request.cells, PRINTERS.duckdb);
  if (request.groupScale) return {description: describeGroupScale(resolved, ...request.groupScale)};
  if (scales) return fitScales(fieldsOf(request), resolved, scales, PRINTERS.duckdb);
  const [root, {columns}] = [settled(resolved.clause.root), resolved.clause];
  if (printing !== undefined) return {sql: printing ? toSparkSql(root, printing) : toSql(root)};
  // An export needs the values of these aggregates too.
  for (const {expr, params} of Object.values(resolved.values).filter(isChannel))
    if (hasAggregate(expr)) settled(bindValue(expr, fieldsOf(request), params).root);
  if (stored) {
    const declared = new Map(fields.map(({name, type}) => [name, type]));
    const layoutAt = ([name, ...path]: readonly string[]) =>
      layoutOf(within(stored[name], path), within(declared.get(name) as ArrowType, path));
    return {plan: explainPlan(makePlan(root, layoutAt, 'gpu'))};
  }
  const {position} = resolved;
  const {where: _where, params: _params, ...others} = {...merged, now: resolved.options.now ?? null};
  return {
    uses: {
      position: resolved.position ?? null,
      isAggregating: isAggregating(resolved.values),
      columns: [...columnsIn(resolved.need), ...(resolved.values.tooltip ?? [])],
      params: Object.values(resolved.paramsUsed).flat(),
      categories: [
        resolved.clause,
        ...Object.values(resolved.values).filter(isChannel),
        ...(position?.kind === 'plot' ? position.axes : [])
      ].flatMap(user => user.categories)
    },
    options: renamed(others, pythonName),
    needsKinds: position?.kind === 'geometry' && dependsOnKinds(resolved.values) ? position.column : null,
    implicit: Object.keys(resolved.implicit),
    columns,
    runnable: runnable(root, PRINTERS.duckdb)
  };
}

/** How Python is to work out the aggregates that a request needs: by one query to an engine, or each on its rows. */
function howToCompute({wanted}: AggregatesWanted, request: Schema & Partial<EngineRequest>): object {
  const [keys, aggregates] = [[...wanted.keys()], [...wanted.values()]];
  if (request.dialect) {
    const statement = new Statement(fieldsOf(request), PRINTERS[request.dialect], request.prefix as string);
    const values = aggregates.map(
      (each, i) => `${aggregateSql(each, each.args[0] && statement.sqlOf(each.args[0]))} AS a${i}`
    );
    return {wanted: keys, ...statement.finish(`SELECT ${values.join(', ')} FROM ${statement.from}`)};
  }
  const each = aggregates.map(aggregate => {
    const [subject] = aggregate.args;
    const isSumOfFloats = aggregate.reduces === 'sum' && aggregate.type.kind === 'float';
    const values = subject ? runnable(subject, PRINTERS.duckdb) : {columns: [], steps: [], sql: undefined};
    return {isSumOfFloats, runnable: isSumOfFloats ? values : {...values, sql: aggregateSql(aggregate, values.sql)}};
  });
  return {wanted: keys, each};
}

function respondOrAsk(request: Request & {aggregates?: KnownAggregates}): object {
  try {
    return {aggregates: useAggregates(request.aggregates), ...respond(request)};
  } catch (error) {
    if (error instanceof AggregatesWanted) return howToCompute(error, request);
    throw error;
  }
}

function answer(request: string): string {
  try {
    return JSON.stringify(respondOrAsk(JSON.parse(request)));
  } catch (error) {
    if (!(error instanceof WhereError)) throw error;
    const {code, message, span, suggestion} = error;
    const inPython = (text?: string): string | undefined => (span ? text : text?.replace(TWO_WORD_OPTION, pythonName));
    return JSON.stringify({error: {code, message: inPython(message), span, suggestion: inPython(suggestion)}});
  }
}

Object.assign(globalThis, {answer});
