/** Shortcuts for what depends only on the day, hour or minute of a time. The operators' own forms run once for each. */
import {type Bound, type BoundCall, type Constant, textOf} from '../../functions/bound.js';
import {ticksPerDay} from '../../functions/time-casts.js';
import {type Exact, multiply} from '../../types/exact.js';
import {BIGINT, SECONDS_PER_DAY, TICKS_PER_SECOND, type Value} from '../../types/type.js';
import {f64x2} from '../../wasm/doubles.js';
import {type Code, v128, ZEROS} from '../../wasm/instructions.js';
import {isExact, type Lanes, type Slot} from './lanes.js';
import {whole} from './nanos.js';

const OF_THE_DAY = 'year isoyear quarter month week day dayofweek isodow dayofyear dayname monthname last_day'.split(
  ' '
);

/** A call's value as a function of one time, which is the same throughout each period of so many seconds. */
export interface Periodic {
  time: Bound;
  seconds: number;
  /** Whether it is also the same on every day. */
  daily: boolean;
  answer(time: Value): Value;
}

function periodOf({op, args}: BoundCall): Pick<Periodic, 'seconds' | 'daily'> | undefined {
  if (OF_THE_DAY.includes(op)) return {seconds: SECONDS_PER_DAY, daily: false};
  if (op === 'date_trunc') {
    const step = textOf(args[0]) ?? 'second';
    return /minute|second/.test(step) ? undefined : {seconds: /hour/.test(step) ? 3600 : SECONDS_PER_DAY, daily: false};
  }
  const letters = op === 'strftime' && textOf(args[1])?.match(/%-?./g)?.join('');
  if (!letters || /[cfgSTX]/.test(letters)) return undefined;
  const seconds = /M/.test(letters) ? 60 : /[HIp]/.test(letters) ? 3600 : SECONDS_PER_DAY;
  return {seconds, daily: !/[^-%MHIp]/.test(letters)};
}

/** Also sees through text, as in `strftime(t, '%Y-%m') = '2024-03'`, so that no row needs a string. */
export function periodic(node: BoundCall): Periodic | undefined {
  const [inner, another] = node.args.filter(arg => arg.kind !== 'constant');
  if (!inner || another) return undefined;
  const {type} = inner;
  const isLocal = type.kind === 'date' || (type.kind === 'timestamp' && type.zone === undefined);
  const period = isLocal && periodOf(node);
  const below = period
    ? {...period, time: inner, answer: (time: Value) => time}
    : inner.kind === 'call' && type.kind === 'text' && periodic(inner);
  if (!below) return undefined;
  const run = node.compile(node.args);
  const answer = (time: Value): Value => {
    const values = node.args.map(arg => (arg === inner ? below.answer(time) : (arg as Constant).value));
    return !node.seesNulls && values.includes(null) ? null : run(...values);
  };
  return {...below, answer};
}

export function byPeriod(lanes: Lanes, node: BoundCall, {time, seconds, daily, answer}: Periodic, given: Slot): Slot {
  const {value, missing} = whole(lanes, given);
  const ticks = 'unit' in time.type ? seconds * TICKS_PER_SECOND[time.type.unit] : 1;
  const count = lanes.floorDivide(value, ticks);
  const key = daily ? lanes.modulo(count, SECONDS_PER_DAY / seconds) : count;
  const answers = lanes.remembered({value: key, missing}, period =>
    Number(answer(period === Infinity ? null : multiply(period, ticks)) ?? Number.NaN)
  );
  const isNull = lanes.define(f64x2.ne(answers, answers));
  if (isExact(node.type)) return lanes.exact(answers, node.type, isNull);
  return {value: lanes.define(f64x2.ne(lanes.exact(answers, BIGINT, isNull).value, ZEROS)), missing: isNull};
}

/** A change of zone adds the same to every time of a day, unless the clocks change that day. */
export function byZone(
  lanes: Lanes,
  {value, missing}: Slot,
  unit: 's' | 'ms' | 'us',
  convert: (ticks: Exact) => Value
): Slot {
  const day = ticksPerDay(unit);
  const moved = (ticks: number): number => Number(convert(ticks) ?? Number.NaN);
  const shifts = lanes.remembered({value: lanes.floorDivide(value, day), missing}, key => {
    if (key === Infinity) return 0;
    const ends = [key * day, (key + 1) * day - 1];
    const [first, last] = ends.map(end => (Number.isSafeInteger(2 * end) ? moved(end) - end : Infinity));
    return first === last ? first : Number.NaN;
  });
  const varies: Code = v128.not(f64x2.eq(shifts, shifts));
  return lanes.exact(lanes.except(f64x2.add(value, shifts), varies, value, moved), BIGINT, missing);
}
