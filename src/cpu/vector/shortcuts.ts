/**
 * Shortcuts for the commonest operators, as vector instructions on doubles. An operator's own record says what it
 * means, and runs wherever there is no shortcut or a value is too large for one.
 */
import type {BoundCall} from '../../functions/bound.js';
import {widening} from '../../functions/cast.js';
import {tickFactor, ticksPerDay} from '../../functions/time-casts.js';
import {type Interval, TICKS_PER_SECOND, type Type} from '../../types/type.js';
import {toInstant, toWallClock} from '../../types/zones.js';
import {f32x4, f64x2} from '../../wasm/doubles.js';
import {type Code, v128, ZEROS} from '../../wasm/instructions.js';
import {compareFloatLanes, type Order} from '../kernels.js';
import {byZone} from './calendar.js';
import {either, inNanos, isExact, type Lanes, MAX, ONES, type Slot, unless} from './lanes.js';
import {addNanos, fromTicks, split, whole} from './nanos.js';

/** Writes a call's code, given its arguments. */
type Shortcut = (lanes: Lanes, slots: readonly Slot[]) => Slot;
/** Undefined for a variant of the operator that has no shortcut. */
type Finder = (node: BoundCall) => Shortcut | undefined;

export const isScalar = (type: Type): boolean => isExact(type) || type.kind === 'float' || type.kind === 'boolean';
export const NULL: Slot = {value: ZEROS, missing: ONES, most: 0};

const isTrue = ({value, missing}: Slot): Code => unless(value, missing);
const isFalse = ({value, missing}: Slot): Code => unless(v128.not(value), missing);
const rounded = (value: Code, type: Type): Code =>
  type.kind === 'float' && type.bits === 32 ? f64x2.promote_low_f32x4(f32x4.demote_f64x2_zero(value)) : value;

const BASIC = {'+': f64x2.add, '-': f64x2.sub, '*': f64x2.mul, '/': f64x2.div, '//': f64x2.div};
type Sign = keyof typeof BASIC | '%';

function exactly(lanes: Lanes, op: Sign, a: Slot, b: Slot): [Code, number] {
  const [x, y, m, n] = [a.value, b.value, a.most ?? Infinity, b.most ?? Infinity];
  if (op === '+' || op === '-') return [BASIC[op](x, y), m + n];
  // Adding 0 turns -0 into 0.
  if (op === '*') return [f64x2.add(f64x2.mul(x, y), ZEROS), m && n && m * n];
  const quotient = lanes.define(f64x2.trunc(f64x2.div(x, y)));
  return [op === '%' ? f64x2.sub(x, f64x2.mul(quotient, y)) : f64x2.add(quotient, ZEROS), m];
}

const arithmetic: Finder = ({op, type, args}) => {
  const missingOf = (lanes: Lanes, [a, b]: readonly Slot[]): Code | undefined =>
    lanes.anyMissing([a, b, op === '//' || op === '%' ? {missing: lanes.define(f64x2.eq(b.value, ZEROS))} : {}]);
  if (type.kind === 'float') {
    if (op === '%') return undefined;
    return (lanes, [a, b]) => ({
      value: lanes.define(rounded(BASIC[op as '+'](a.value, b.value), type)),
      missing: missingOf(lanes, [a, b])
    });
  }
  const span = args[1];
  if (type.kind === 'timestamp' && span.kind === 'constant' && span.type.kind === 'interval' && span.value !== null) {
    const {months, days, micros} = span.value as Interval;
    const [wholeDays, rest] = [days * ticksPerDay('us'), Number(micros)];
    if (months !== 0 || Math.abs(wholeDays) + Math.abs(rest) > MAX) return undefined;
    return (lanes, [{value, missing}]) =>
      lanes.exact(f64x2.add(value, lanes.parameter(wholeDays + rest)), type, missing);
  }
  if (op === '/' || !isExact(type) || !args.every(arg => isExact(arg.type) && arg.type.kind !== 'time'))
    return undefined;
  return (lanes, [a, b]) => {
    const [value, most] = exactly(lanes, op as Sign, a, b);
    return lanes.exact(value, type, missingOf(lanes, [a, b]), most);
  };
};

const signed: Finder =
  ({op, type}) =>
  (lanes, [{value, missing, most}]) => {
    const isFloat = type.kind === 'float';
    const result = op === 'abs' ? f64x2.abs(value) : isFloat ? f64x2.neg(value) : f64x2.sub(ZEROS, value);
    return isFloat ? {value: lanes.define(result), missing} : lanes.exact(result, type, missing, most);
  };

const onFloat: Finder = ({op, type}) =>
  type.kind === 'float'
    ? (lanes, [{value, missing}]) => ({value: lanes.define(f64x2[op as 'sqrt'](value)), missing})
    : undefined;

const mapped =
  (map: (lanes: Lanes, value: Code) => Code): Shortcut =>
  (lanes, [{value, missing}]) => ({value: lanes.define(map(lanes, value)), missing});

const changesZone = (from: Type, to: Type): boolean =>
  from.kind === 'timestamp' &&
  to.kind === 'timestamp' &&
  from.unit === to.unit &&
  (from.zone === undefined) !== (to.zone === undefined);

const cast: Finder = node => {
  const [to, from] = [node.type, node.args[0].type];
  if (from.kind === 'boolean')
    return to.kind === 'int' ? mapped((lanes, value) => v128.and(value, lanes.number(1))) : undefined;
  const how = widening(from, to);
  if (how && how !== 'rounds') {
    const {factor} = how;
    if (factor === 1) return (_, [slot]) => slot;
    if (typeof factor !== 'number') return undefined;
    return (lanes, [{value, missing, most = Infinity}]) =>
      lanes.exact(lanes.times(value, factor), to, missing, most * factor);
  }
  if (from.kind === 'int' && to.kind === 'float') return mapped((_, value) => rounded(value, to));
  if (from.kind === 'decimal' && to.kind === 'float' && to.bits === 64 && from.scale <= 15)
    return mapped((lanes, value) => f64x2.div(value, lanes.number(Number(`1e${from.scale}`))));
  if (from.kind !== 'timestamp') return undefined;
  if (from.zone === undefined && to.kind === 'date')
    return (lanes, [{value, missing}]) => lanes.exact(lanes.floorDivide(value, ticksPerDay(from.unit)), to, missing);
  const {unit} = from;
  if (unit === 'ns' || !changesZone(from, to)) return undefined;
  return (lanes, [slot]) => byZone(lanes, slot, unit, node.compile(node.args));
};

const castNanos: Finder = ({type: to, args: [{type: from}]}) => {
  const factor = tickFactor(from, to);
  if (factor === 1) return (_, [slot]) => slot;
  if (factor !== undefined && factor >= 1000) return (lanes, [slot]) => fromTicks(lanes, slot, factor);
  if (from.kind !== 'timestamp' || to.kind !== 'timestamp' || !changesZone(from, to)) return undefined;
  return (lanes, [given]) => {
    const slot = split(lanes, given);
    const convert = (to.zone ? toInstant : toWallClock)((from.zone ?? to.zone) as string, 'us');
    return {...byZone(lanes, slot, 'us', convert), nanos: slot.nanos};
  };
};

function compared(lanes: Lanes, op: string, a: Slot, b: Slot, type: Type): Slot {
  if (op[0] === '>') return compared(lanes, op.replace('>', '<'), b, a, type);
  let [x, y] = [a, b].map(({value}) => (type.kind === 'boolean' ? v128.and(value, lanes.number(1)) : value));
  if (a.nanos || b.nanos) {
    const [p, q] = [split(lanes, a), split(lanes, b)];
    // However the difference rounds, its sign is right.
    const nanos = f64x2.sub(p.nanos as Code, q.nanos as Code);
    [x, y] = [f64x2.add(lanes.times(f64x2.sub(p.value, q.value), 1000), nanos), ZEROS];
  }
  const order = (op === '<>' ? '=' : op) as Order;
  const holds =
    type.kind === 'float'
      ? compareFloatLanes(order, x, y, 64)
      : {'=': f64x2.eq, '<': f64x2.lt, '<=': f64x2.le}[order](x, y);
  return {value: lanes.define(op === '<>' ? v128.not(holds) : holds), missing: lanes.anyMissing([a, b])};
}

/** One term that has the decisive value settles it, even beside a NULL. */
function junction(lanes: Lanes, isOr: boolean, terms: readonly Slot[]): Slot {
  const settled = lanes.define(either(terms.map(isOr ? isTrue : isFalse)));
  const unsure = lanes.anyMissing(terms);
  return {value: isOr ? settled : v128.not(settled), missing: unsure && lanes.define(unless(unsure, settled))};
}

const caseOf: Shortcut = (lanes, slots) => {
  let result = slots.length % 2 ? slots[slots.length - 1] : NULL;
  for (let i = (slots.length & ~1) - 2; i >= 0; i -= 2)
    result =
      isTrue(slots[i]) === ONES ? slots[i + 1] : lanes.choose(lanes.define(isTrue(slots[i])), slots[i + 1], result);
  return result;
};

const extreme: Finder =
  ({op, type}) =>
  (lanes, slots) =>
    slots.reduce((best, next) => {
      const beats = compared(lanes, op === 'least' ? '<' : '>', next, best, type);
      return lanes.choose(lanes.define(v128.or(best.missing ?? ZEROS, isTrue(beats))), next, best);
    });

const clockPart =
  (seconds: number, cycle: number): Finder =>
  ({args: [{type}]}) => {
    if (type.kind !== 'timestamp') return undefined;
    const ticks = seconds * TICKS_PER_SECOND[type.unit];
    return (lanes, [{value, missing}]) => ({
      value: lanes.modulo(lanes.floorDivide(value, ticks), cycle, MAX / ticks),
      missing,
      most: cycle
    });
  };

const each = (ops: string, finder: Finder): [string, Finder][] => ops.split(' ').map(op => [op, finder]);
const always = (op: string, shortcut: Shortcut): [string, Finder] => [op, () => shortcut];

/** These take nanoseconds in two parts. */
const TESTS = new Map<string, Finder>([
  ...each(
    '= <> < <= > >=',
    node =>
      (lanes, [a, b]) =>
        compared(lanes, node.op, a, b, node.args[0].type)
  ),
  ...each('between', ({args: [{type}]}) => (lanes, [x, low, high]) => {
    return junction(lanes, false, [compared(lanes, '<=', low, x, type), compared(lanes, '<=', x, high, type)]);
  }),
  ...each('and or', node => (lanes, terms) => junction(lanes, node.op === 'or', terms)),
  always('not', (_, [{value, missing}]) => ({value: value === ZEROS ? ONES : v128.not(value), missing})),
  always('is null', (_, [{missing = ZEROS}]) => ({value: missing})),
  always('is true', (_, [slot]) => ({value: isTrue(slot)})),
  always('is false', (_, [slot]) => ({value: isFalse(slot)})),
  always('floor_to_micros', (lanes, [slot]) => ({...split(lanes, slot), nanos: undefined, most: undefined}))
]);

const onNanos: Finder = node => {
  const {op, type, args} = node;
  if (!inNanos(type)) return undefined;
  if (op === 'cast') return castNanos(node);
  if ((op !== '+' && op !== '-') || !args.every(arg => inNanos(arg.type))) return undefined;
  return (lanes, slots) => addNanos(lanes, op === '+' ? 'add' : 'sub', slots);
};

const VALUES = new Map<string, Finder>([
  ...each('+ - * / // %', arithmetic),
  ...each('negate abs', signed),
  ...each('sqrt floor ceil trunc', onFloat),
  ['cast', cast],
  always('case', caseOf),
  always('coalesce', (lanes, slots) => slots.reduce((a, b) => (a.missing ? lanes.choose(a.missing, b, a) : a))),
  always('nullif', (lanes, [equal, x]) => ({...x, missing: lanes.define(v128.or(isTrue(equal), x.missing ?? ZEROS))})),
  ...each('least greatest', extreme),
  ['hour', clockPart(3600, 24)],
  ['minute', clockPart(60, 60)],
  ['second', clockPart(1, 60)]
]);

export const shortcutFor: Finder = node => {
  const {op, type, args} = node;
  const isInterval = (i: number): boolean => op === '+' && i === 1 && args[i].kind === 'constant';
  if (!isScalar(type) || !args.every((arg, i) => isScalar(arg.type) || isInterval(i))) return undefined;
  const inParts = TESTS.get(op)?.(node) ?? onNanos(node);
  const plain = inParts ? undefined : VALUES.get(op)?.(node);
  if (!plain) return inParts;
  return (lanes, slots) =>
    plain(
      lanes,
      slots.map(slot => whole(lanes, slot))
    );
};
