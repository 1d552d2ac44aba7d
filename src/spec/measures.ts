/** On a mark that aggregates, `color`, `size` and `elevation` are measures: arithmetic on aggregates of each group's rows. */
import {parse} from '../dialect/parse.js';
import {WhereError} from '../predicate/diagnostics.js';
import {call, callAt, castAt, col, type Expr, type Params} from '../predicate/expr.js';
import {DOUBLE, type Field, isNumeric, type Type, typeName} from '../types/type.js';
import {type Channel, channelOf, namesColumn, type Subject, subjectOf} from './channels.js';
import {isContinuous} from './positions.js';

/** NULL and NaN are left out. `mode` is the commonest category, and the first by the alphabet if several are. */
export interface Reducer {
  op: 'count' | 'sum' | 'avg' | 'min' | 'max' | 'mode';
  subject: Subject;
  /** What a measure's formula calls it. */
  name: string;
}

/** As a channel, its `columns` are those of the rows, but its `expr` is of the groups' count and `reducers`. */
export interface Measure extends Channel {
  reducers: readonly Reducer[];
}

/** The name of each group's number of rows. */
export const COUNT = 'count';
export const MEASURED = ['color', 'size', 'elevation'] as const;
export type Measured = (typeof MEASURED)[number];

export const isMeasure = (value: unknown): value is Measure => 'reducers' in Object(value);

const OPS: Record<string, Reducer['op']> = {
  count: 'count',
  sum: 'sum',
  avg: 'avg',
  mean: 'avg',
  min: 'min',
  max: 'max'
};

export function reducedType({op, subject: {type}}: Reducer): Type {
  if (op === 'mode') return {...type};
  return op !== 'count' && isContinuous(type) && !isNumeric(type) ? type : DOUBLE;
}

function reducerOf(op: Reducer['op'], subject: Subject): Reducer {
  const {type} = subject;
  const fits = op === 'mode' || isNumeric(type) || type.kind === 'boolean' || (isContinuous(type) && op !== 'sum');
  if (!fits) throw new WhereError('type', `${op} needs numbers, and cannot take ${typeName(type)}.`);
  return {op, subject, name: `${op} ${subject.key}`};
}

/** A bare number means its mean, and a bare category the commonest. */
export function measureOf(fields: readonly Field[], text: string, params: Params): Measure {
  const reducers: Reducer[] = [];
  let [hasAggregate, loose] = [false, ''];
  function formulaOf(expr: Expr): Expr {
    const {node} = expr;
    if (node.kind === 'column') loose ||= node.path.join('.');
    if (node.kind === 'cast') return castAt(formulaOf(node.arg), node.type, node.orNull);
    if (node.kind !== 'call') return expr;
    if (!Object.hasOwn(OPS, node.op) || node.args.length > 1) return callAt(node.op, node.args.map(formulaOf));
    hasAggregate = true;
    const [op, [given]] = [OPS[node.op], node.args];
    if (!given && op === 'count') return col(COUNT);
    if (!given) throw new WhereError('type', `${op} needs a column or an expression.`);
    const reducer = reducerOf(
      op,
      subjectOf(op === 'count' ? call('case', given.isNotNull(), 1) : given, fields, params)
    );
    return col(reducers[reducers.push(reducer) - 1].name);
  }
  let formula = namesColumn(fields, text) || !text.includes('(') ? undefined : formulaOf(parse(text));
  let name = text;
  if (!hasAggregate || !formula) {
    const bare = channelOf(fields, text, params);
    const op = isContinuous(bare.type) ? 'avg' : 'mode';
    if (op === 'mode' && !['text', 'boolean'].includes(bare.type.kind))
      throw new WhereError('type', `${bare.name} is ${typeName(bare.type)}, which has no mean and is no category.`);
    reducers.push(reducerOf(op, bare));
    [formula, name] = [col(reducers[0].name), op === 'avg' ? `avg(${bare.name})` : `commonest ${bare.name}`];
  } else if (loose) {
    throw new WhereError(
      'type',
      `Each group has many values of ${loose}, so it needs an aggregate, such as avg(${loose}).`
    );
  }
  const reduced = [
    {name: COUNT, type: DOUBLE},
    ...distinct(reducers).map(each => ({name: each.name, type: reducedType(each)}))
  ];
  if (formula.node.kind !== 'column' && reduced.some(({type}) => type !== DOUBLE))
    throw new WhereError('type', 'Arithmetic on aggregates needs numbers. For times, aggregate epoch(…) of them.');
  const whole = subjectOf(formula, reduced, params);
  const subjects = reducers.map(({subject}) => subject);
  return {
    ...whole,
    name,
    reducers,
    columns: [...new Set(subjects.flatMap(({columns}) => columns))],
    paths: subjects.flatMap(({paths}) => paths),
    categories: subjects.flatMap(({categories}) => categories),
    params: Object.assign({}, whole.params, ...subjects.map(each => each.params))
  } as Measure;
}

const distinct = (reducers: readonly Reducer[]): Reducer[] => [
  ...new Map(reducers.map(each => [each.name, each])).values()
];

/** All that a layer's measures need. */
export const reducersIn = (values: Partial<Record<Measured, unknown>>): Reducer[] =>
  distinct(MEASURED.map(option => values[option]).flatMap(value => (isMeasure(value) ? value.reducers : [])));
