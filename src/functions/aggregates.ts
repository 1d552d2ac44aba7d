/**
 * Aggregates over the whole table. Each is built from five that whoever holds the rows works out: `count`, `sum`,
 * `min`, `max` and `quantile_disc`. The rest is arithmetic on their values, which is the same wherever it runs.
 */
import {WhereError} from '../predicate/diagnostics.js';
import {type Exact, exactFromDouble, powerOfTen} from '../types/exact.js';
import * as T from '../types/type.js';
import {type Bound, type BoundCall, type Constant, constant, fold, paramsOf, type Run} from './bound.js';
import {cast} from './cast.js';
import {numberCast} from './number-casts.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {defined} from './scalar.js';
import {isTemporal, ticksOf} from './ticks.js';
import {coerce} from './unify.js';

export type Reduction = 'count' | 'sum' | 'min' | 'max' | 'quantile_disc';

/** What it reads is a number, text or a boolean. */
export type Aggregate = BoundCall & {reduces: Reduction};

export const isAggregate = (node: Bound): node is Aggregate => node.kind === 'call' && node.reduces !== undefined;

/**
 * The tree with each aggregate replaced by its value, innermost first. `compute` gives undefined for one that it does
 * not know yet, which then stays, as does any that reads it.
 */
export function withAggregates(root: Bound, compute: (aggregate: Aggregate) => T.Value | undefined): Bound {
  const done = new Map<Bound, Bound>();
  const waiting = new Set<Bound>();
  function visit(node: Bound): Bound {
    if (node.kind !== 'call') return node;
    let result = done.get(node);
    if (result) return result;
    const args = node.args.map(visit);
    const call = args.every((arg, i) => arg === node.args[i]) ? node : {...node, args};
    const waits = args.some(arg => waiting.has(arg));
    const value = isAggregate(call) && !waits ? compute(call) : undefined;
    if (value !== undefined) result = {...constant(call.type, value, call.span), params: paramsOf(call)};
    else result = call === node || call.zoned ? call : fold(call);
    if (waits || isAggregate(result)) waiting.add(result);
    done.set(node, result);
    return result;
  }
  return visit(root);
}

function reduced(reduces: Reduction, type: T.Type, args: Bound[], site: Site): Bound {
  const compile = (): never => {
    throw new WhereError('unsupported', 'An aggregate over the whole table cannot be used here.', site.span);
  };
  const sql = (...texts: string[]): string => `${reduces}(${texts.join(', ') || '*'}) OVER ()`;
  return site.make({type, args, reduces, compile, sql}, `${reduces} over all`);
}

/** A step on the values of aggregates. It is folded once they are known, so no engine meets it. */
const then = (name: string, type: T.Type, args: Bound[], run: Run, site: Site): Bound =>
  site.make({type, args, compile: () => run, sql: sqlCall(name)}, name);

/** Works on a date or time as the number that it is stored as. */
function onTicks(node: Bound, site: Site, work: (number: Bound) => Bound): Bound {
  if (!isTemporal(node.type)) return work(node);
  const round = numberCast(T.DOUBLE, T.BIGINT).run;
  const ticks = work(ticksOf(node, site));
  return then('from_ticks', node.type, [ticks], ticks.type.kind === 'float' ? round : x => x, site);
}

/** What lies between two dates is a timestamp. */
const between = (node: Bound): Bound =>
  node.type.kind === 'date' || (node.type.kind === 'timestamp' && !T.isZoned(node.type) && node.type.unit !== 'ns')
    ? cast(node, T.TIMESTAMP)
    : node;

function count(args: Bound[], site: Site): Bound {
  const present = args.map(arg =>
    site.call('case', site.call('not', site.call('is null', arg)), constant(T.INTEGER, 1))
  );
  return reduced('count', T.BIGINT, present, site);
}

function sum([given]: Bound[], site: Site): Bound {
  const {type} = given;
  if (type.kind === 'duration') return onTicks(given, site, ticks => sum([ticks], site));
  if (!T.isNumeric(type) && type.kind !== 'boolean' && type.kind !== 'null') site.mismatch();
  const wide =
    type.kind === 'float' ? T.DOUBLE : type.kind === 'decimal' ? T.decimal(T.MAX_PRECISION, type.scale) : T.HUGEINT;
  return reduced('sum', wide, [cast(given, wide)], site);
}

function mean([given]: Bound[], site: Site): Bound {
  return onTicks(between(given), site, number => {
    const total = sum([number], site);
    const unit = Number(powerOfTen(T.scaleOf(total.type)));
    return then('avg', T.DOUBLE, [total, count([number], site)], (all, n) => Number(all) / (n * unit), site);
  });
}

function extreme(name: 'min' | 'max'): Operator['bind'] {
  return ([given], site) => {
    const {type} = given;
    if (T.hasOwnOrder(type)) site.mismatch('An ordered category has no least or greatest here. Name the category.');
    if (!T.isNumeric(type) && !isTemporal(type) && !['text', 'boolean', 'null'].includes(type.kind)) site.mismatch();
    return onTicks(given, site, value => reduced(name, value.type, [value], site));
  };
}

/** By two passes, of which the second corrects the rounding of the mean. */
function spread(isSample: boolean, isRoot: boolean): Operator['bind'] {
  return ([given], site) => {
    const x = coerce(given, T.DOUBLE, site);
    const offset = site.call('-', x, mean([x], site));
    const args = [sum([site.call('*', offset, offset)], site), sum([offset], site), count([x], site)];
    const run: Run = (squares, total, n) => {
      const variance = Math.max(0, squares - (total * total) / n) / (n - Number(isSample));
      return Number.isFinite(variance) ? (isRoot ? Math.sqrt(variance) : variance) : null;
    };
    return then(isRoot ? 'stddev' : 'variance', T.DOUBLE, args, run, site);
  };
}

function shareOf(node: Bound, site: Site): Constant {
  const share = coerce(node, T.DOUBLE, site);
  const isFit =
    share.kind === 'constant' &&
    (share.value === null || ((share.value as number) >= 0 && (share.value as number) <= 1));
  if (isFit) return share;
  throw new WhereError('type', 'A quantile is a constant from 0 to 1, such as 0.99.', node.span);
}

/** The value at a place in order, from 0. It is asked for by the middle of its share, which no rounding can move. */
function valueAt(x: Bound, share: Bound, place: (n: number, share: number) => number, site: Site): Bound {
  if (!T.isNumeric(x.type) || T.hasOwnOrder(x.type)) site.mismatch();
  const middle = then('share', T.DOUBLE, [count([x], site), share], (n, q) => (n ? (place(n, q) + 0.5) / n : 0), site);
  const value = reduced('quantile_disc', x.type, [x, site.call('coalesce', middle, constant(T.DOUBLE, 0))], site);
  return then('quantile', x.type, [value, share], found => found, site);
}

function discrete([given, wanted]: Bound[], site: Site): Bound {
  const share = shareOf(wanted, site);
  // A share such as 0.07 is a little more as a double, which must not reach the next value.
  const place = (n: number, q: number): number => Math.max(1, Math.ceil(n * q * (1 - Number.EPSILON))) - 1;
  return onTicks(given, site, x => valueAt(x, share, place, site));
}

function continuous([given, wanted = constant(T.DOUBLE, 0.5)]: Bound[], site: Site): Bound {
  const share = shareOf(wanted, site);
  return onTicks(between(given), site, x => {
    const ends = [Math.floor, Math.ceil].map(round => valueAt(x, share, (n, q) => round((n - 1) * q), site));
    const type = x.type.kind === 'int' ? T.DOUBLE : x.type;
    const run: Run = (low: Exact, high: Exact, n, q) => {
      const part = ((n - 1) * q) % 1;
      const value = part === 0 ? Number(low) : Number(low) * (1 - part) + Number(high) * part;
      if (type.kind === 'decimal') return part === 0 ? low : exactFromDouble(Math.trunc(value));
      return T.sameType(type, T.FLOAT) ? Math.fround(value) : value;
    };
    return then('quantile_cont', type, [...ends, count([x], site), share], run, site);
  });
}

const overAll = (syntax: string, doc: string, bind: Operator['bind'], aliases?: string[]): Operator => ({
  ...defined(syntax, doc, bind, aliases),
  syntax: `${syntax} OVER ()`
});

export const AGGREGATES: Operator[] = [
  {
    ...overAll('count(x)', 'The number of values that are not NULL. `count(*)` is the number of rows.', count),
    arity: [0, 1]
  },
  overAll('sum(x)', 'The total.', sum),
  overAll('avg(x)', 'The mean.', mean, ['mean']),
  overAll('min(x)', 'The least.', extreme('min')),
  overAll('max(x)', 'The greatest. NaN is above every number.', extreme('max')),
  overAll('median(x)', '`quantile_cont(x, 0.5)`.', continuous),
  overAll('quantile_cont(x, share)', 'The value that this share lies below, between its two neighbours.', continuous),
  overAll('quantile_disc(x, share)', 'The first value that at least this share does not exceed.', discrete, [
    'quantile'
  ]),
  overAll('stddev(x)', 'The standard deviation of a sample.', spread(true, true), ['stddev_samp']),
  overAll('stddev_pop(x)', 'That of a population.', spread(false, true)),
  overAll('variance(x)', 'The variance of a sample.', spread(true, false), ['var_samp']),
  overAll('var_pop(x)', 'That of a population.', spread(false, false))
];
