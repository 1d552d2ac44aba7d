/** The range of a column that a filter keeps, and how a histogram, a colour ramp or a box changes it. */
import {setCondition} from '../dialect/edit.js';
import {format} from '../dialect/format.js';
import type {Extent} from '../layers/fixed-point.js';
import {and, type Expr, type ParamValue, type Scalar} from '../predicate/expr.js';
import type {Range} from '../scales/legend.js';
import {placeOf, scalarAt} from '../scales/literals.js';
import {evenStops} from '../scales/stops.js';
import type {Type} from '../types/type.js';
import {
  comparisonOn,
  type Filter,
  hasParams,
  paramName,
  splitAlternatives,
  termsOf,
  withMainTest
} from './column-tests.js';

/** The extent is that of the whole column. Without it, a parameter at a range's open end stays as it is. */
export interface Axis {
  type: Type;
  extent?: Extent;
}

/** One end of a range, as a comparison states it. */
interface End {
  /** 0 for the lower end, and 1 for the upper. */
  side: number;
  isStrict: boolean;
}

interface Limit extends End {
  operand: Expr;
}

const SIDES: Record<string, number[]> = {'>': [0], '>=': [0], '<': [1], '<=': [1], '=': [0, 1], between: [0, 1]};
const OPEN: Range = [-Infinity, Infinity];

/** The distance between neighbouring values, for types that have one. */
export const stepOf = ({kind}: Type): number => (kind === 'int' ? 1 : kind === 'date' ? 86_400_000 : 0);

/** A range takes in its lower end and not its upper one, so `> 3` starts at 4, and `<= 3` ends at 4. */
export const shiftOf = ({side, isStrict}: End, type: Type): number => (isStrict === (side === 0) ? stepOf(type) : 0);

/** None unless each operand is a constant or a bare parameter. */
function limitsIn(term: Expr, subject: Expr): Limit[] {
  const {op = '', operands = []} = comparisonOn(subject, term) ?? {};
  if (!Object.hasOwn(SIDES, op) || operands.some(each => hasParams(each) && !paramName(each))) return [];
  return SIDES[op].map((side, i) => ({side, isStrict: op === '<' || op === '>', operand: operands[i] ?? operands[0]}));
}

const limitsOf = (clause: string, subject: Expr): Limit[] =>
  termsOf(splitAlternatives(clause, subject).main).flatMap(term => limitsIn(term, subject));

/** What the filter's comparisons leave of `subject`, if it has any. */
export function rangeOf({clause, params}: Filter, subject: Expr, type: Type): Extent | undefined {
  const limits = limitsOf(clause, subject);
  if (limits.length === 0) return undefined;
  const placesOn = (side: number): number[] =>
    limits
      .filter(limit => limit.side === side)
      .map(limit => {
        const name = paramName(limit.operand);
        return placeOf(name ? (params[name] as Scalar) : limit.operand, type) + shiftOf(limit, type);
      });
  return [Math.max(...placesOn(0)), Math.min(...placesOn(1))];
}

/** Whether the filter keeps just this range. A parameter cannot be infinite, so any value passes for an open end. */
export function isRangePicked(filter: Filter, subject: Expr, type: Type, range: Range): boolean {
  const kept = rangeOf(filter, subject, type);
  const isOpen = (side: number): boolean =>
    limitsOf(filter.clause, subject).every(limit => limit.side !== side || paramName(limit.operand));
  return (
    kept !== undefined &&
    [0, 1].every(side => (Number.isFinite(range[side]) ? kept[side] === range[side] : isOpen(side)))
  );
}

function rangeTest(subject: Expr, type: Type, [from, to, kind]: Range): Expr | undefined {
  if (type.kind === 'int' && Number.isSafeInteger(from) && Number.isSafeInteger(to))
    return to - from === 1 ? subject.eq(from) : subject.between(from, to - 1);
  const tests = [
    ...(from > -Infinity ? [subject[kind ? 'gt' : 'ge'](scalarAt(from, type))] : []),
    ...(to < Infinity ? [subject[kind ? 'le' : 'lt'](scalarAt(to, type))] : [])
  ];
  return tests.length > 0 ? and(...tests) : undefined;
}

/** Whether `pickRange` has a parameter to move. */
export const isLimitedByParams = (clause: string, subject: Expr): boolean =>
  limitsOf(clause, subject).some(({operand}) => paramName(operand));

/** Puts a range in place of the comparisons that have no parameter. */
export function withRange(clause: string, subject: Expr, type: Type, range?: Range): string {
  const test = range && rangeTest(subject, type, range);
  return setCondition(clause, term => !hasParams(term) && limitsIn(term, subject).length > 0, test && format(test));
}

/** A round value that keeps the rows at one end of the column, as the end of its slider does. */
export function openEnd({side, isStrict}: End, type: Type, extent: Extent): number {
  // Widened first, so that a time is rounded outward and is not left a millisecond off.
  const margin = isStrict && type.kind === 'timestamp' ? 1 : 0;
  const end = evenStops([extent[0] - margin, extent[1] + margin], type, 200).at(-side) ?? extent[side];
  return isStrict && end === extent[side] ? end + (stepOf(type) || 1) * (side ? 1 : -1) : end;
}

/** Keeps a range, or with none lets go. It moves the parameters that limit `subject`, and writes out any other end. */
export function pickRange(filter: Filter, subject: Expr, {type, extent}: Axis, range: Range = OPEN): Filter {
  const ends = [range[0], range[1]];
  const placeFor = (limit: Limit): number | undefined =>
    Number.isFinite(ends[limit.side])
      ? ends[limit.side] - shiftOf(limit, type)
      : extent && openEnd(limit, type, extent);
  return withMainTest(filter, subject, ({clause, params}) => {
    const moved: Record<string, ParamValue> = {};
    const unmet: [...Range] = [...range];
    for (const term of termsOf(clause).filter(hasParams)) {
      const limits = limitsIn(term, subject);
      const isEquality = limits[0]?.operand === limits[1]?.operand;
      // `= $x` can keep only one value, so it takes the range's first.
      for (const limit of isEquality ? limits.slice(0, range === OPEN ? 0 : 1) : limits) {
        const [name, place] = [paramName(limit.operand), placeFor(limit)];
        if (name && place !== undefined) moved[name] = scalarAt(place, type);
      }
      for (const {side, operand} of limits) if (paramName(operand)) unmet[side] = OPEN[side];
      // A BETWEEN with one end written out becomes the comparison with its parameter, and that end is written anew.
      const loose = limits.filter(({operand}) => paramName(operand));
      if (loose.length === 1 && limits.length === 2) {
        const [{side, operand}] = loose;
        const test = side === 0 ? subject.ge(operand) : subject.le(operand);
        clause = setCondition(clause, each => format(each) === format(term), format(test));
      }
    }
    return {clause: withRange(clause, subject, type, unmet), params: {...params, ...moved}};
  });
}
