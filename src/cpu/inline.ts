/**
 * Shortcuts for the commonest operators, as branch-free code on doubles. An operator's own record says what it
 * means, and runs wherever there is no shortcut or a value is too large for one.
 */
import type {BoundCall} from '../functions/bound.js';
import {textOf} from '../functions/bound.js';
import {widening} from '../functions/cast.js';
import {ticksPerDay} from '../functions/time-casts.js';
import {multiply} from '../types/exact.js';
import {DATE, type Interval, scaleOf, TICKS_PER_SECOND, type Type} from '../types/type.js';
import {anyMissing, type Code, isExact, MAX, type Slot} from './code.js';
import {comparisonCode} from './kernels.js';
import {inlineNanos, split, whole} from './nanos.js';

type Shortcut = (code: Code, node: BoundCall, slots: readonly Slot[]) => Slot | undefined;

const isScalar = (type: Type): boolean => isExact(type) || type.kind === 'float' || type.kind === 'boolean';
const present = ({missing}: Slot): string => `(${missing ?? 0} ^ 1)`;
const isTrue = (slot: Slot): string => `(${slot.value} & ${present(slot)})`;
const isFalse = (slot: Slot): string => `((${slot.value} ^ 1) & ${present(slot)})`;
const rounded = (expression: string, type: Type): string =>
  type.kind === 'float' && type.bits === 32 ? `Math.fround(${expression})` : expression;

const arithmetic: Shortcut = (code, {op, type, args}, [a, b]) => {
  const divides = op === '//' || (op === '%' && type.kind !== 'float');
  const missing = anyMissing(divides ? [a, b, {value: '', missing: code.define(`+(${b.value} === 0)`)}] : [a, b]);
  const [x, y] = [a.value, b.value];
  if (type.kind === 'float') return {value: code.define(rounded(`${x} ${op[0]} ${y}`, type)), missing};
  const span = args[1];
  if (type.kind === 'timestamp' && span.kind === 'constant' && span.type.kind === 'interval' && span.value !== null) {
    const {months, days, micros} = span.value as Interval;
    const [wholeDays, rest] = [days * ticksPerDay('us'), Number(micros)];
    const fits = months === 0 && Math.abs(wholeDays) + Math.abs(rest) <= MAX;
    return fits ? code.exact(`${x} + ${code.number(wholeDays + rest)}`, type, missing) : undefined;
  }
  const mixesUnits = args.some(arg => arg.type.kind === 'time');
  if (mixesUnits || !isExact(type) || !args.every(arg => isExact(arg.type))) return undefined;
  const quotient = `Math.trunc(${x} / ${y})`;
  // Adding 0 turns -0 into 0.
  const forms: Record<string, string> = {
    '*': `${x} * ${y} + 0`,
    '//': `${quotient} + 0`,
    '%': `${x} - ${quotient} * ${y}`
  };
  return code.exact(forms[op] ?? `${x} ${op} ${y}`, type, missing);
};

const signed: Shortcut = (code, {op, type}, [{value, missing}]) => {
  const result = op === 'abs' ? `Math.abs(${value})` : `${type.kind === 'float' ? '' : '0 '}- ${value}`;
  return type.kind === 'float' ? {value: code.define(result), missing} : code.exact(result, type, missing);
};

const cast: Shortcut = (code, {type: to, args: [{type: from}]}, [{value, missing}]) => {
  const how = widening(from, to);
  if (how && how !== 'rounds') {
    if (how.factor === 1) return {value, missing};
    return typeof how.factor === 'number' ? code.exact(`${value} * ${how.factor}`, to, missing) : undefined;
  }
  if (from.kind === 'int' && to.kind === 'float') return {value: code.define(rounded(value, to)), missing};
  if (from.kind === 'decimal' && to.kind === 'float' && to.bits === 64 && from.scale <= 15)
    return {value: code.define(`${value} / 1e${scaleOf(from)}`), missing};
  if (from.kind === 'timestamp' && from.zone === undefined && to.kind === 'date')
    return code.exact(`Math.floor(${value} / ${ticksPerDay(from.unit)})`, to, missing);
  return undefined;
};

function compared(code: Code, op: string, a: Slot, b: Slot, type: Type): Slot {
  if (op[0] === '>') return compared(code, op.replace('>', '<'), b, a, type);
  const missing = anyMissing([a, b]);
  let [x, y] = [a.value, b.value];
  if (a.nanos || b.nanos) {
    const [p, q] = [split(code, a), split(code, b)];
    // However the difference rounds, its sign is right.
    [x, y] = [code.define(`(${p.value} - ${q.value}) * 1000 + (${p.nanos} - ${q.nanos})`), '0'];
  }
  const test = comparisonCode(op === '<>' ? '=' : (op as '='), x, y, type.kind === 'float');
  return {value: code.define(`(${test}) ^ ${Number(op === '<>')}`), missing};
}

/** One term that has the decisive value settles it, even beside a NULL. */
function junction(code: Code, isOr: boolean, terms: readonly Slot[]): Slot {
  const settled = code.define(terms.map(isOr ? isTrue : isFalse).join(' | '));
  const unsure = anyMissing(terms);
  return {value: isOr ? settled : `(${settled} ^ 1)`, missing: unsure && code.define(`${unsure} & (${settled} ^ 1)`)};
}

const NULL: Slot = {value: '0', missing: '1'};

const caseOf: Shortcut = (code, {type}, slots) => {
  let result = slots.length % 2 ? slots[slots.length - 1] : NULL;
  for (let i = (slots.length & ~1) - 2; i >= 0; i -= 2)
    result = code.choose(code.define(isTrue(slots[i])), slots[i + 1], result, type);
  return result;
};

const extreme: Shortcut = (code, {op, type}, slots) =>
  slots.reduce((best, next) => {
    const beats = compared(code, op === 'least' ? '<' : '>', next, best, type);
    return code.choose(code.define(`${best.missing ?? 0} | ${isTrue(beats)}`), next, best, type);
  });

const REMEMBERED_DAYS = 16_384;
const MAX_TABLES = 8;

/** For what depends on the day alone: the operator's own form runs once for each day. */
const byDay: Shortcut = (code, node, slots) => {
  const [{type}, {value, missing}] = [node.args[slots.length - 1], slots[slots.length - 1]];
  const step = node.op === 'date_trunc' ? textOf(node.args[0]) : undefined;
  if ((step && /hour|minute|second/.test(step)) || code.tables++ >= MAX_TABLES) return undefined;
  const ticks = 'unit' in type ? ticksPerDay(type.unit) : 1;
  const run = node.compile(node.args);
  const ofDay = (day: number): number => Number(step ? run(step, multiply(day, ticks)) : run(multiply(day, ticks)));
  const day = code.define(`${code.exact(`Math.floor(${value} / ${ticks})`, DATE, missing).value} | 0`);
  // No day belongs in place 0 but a multiple of the size, and day 0 belongs nowhere else.
  const days = code.refer(new Int32Array(REMEMBERED_DAYS).fill(1, 0, 1));
  const answers = code.refer(new Float64Array(REMEMBERED_DAYS));
  const at = code.define(`${day} & ${REMEMBERED_DAYS - 1}`);
  code.body.push(
    `if (${days}[${at}] !== ${day}) { ${days}[${at}] = ${day}; ${answers}[${at}] = ${code.refer(ofDay)}(${day}); }`
  );
  return code.exact(`${answers}[${at}]`, node.type, missing);
};

function clockPart(seconds: number, cycle: number): Shortcut {
  return (code, {args: [{type}]}, [{value, missing}]) => {
    if (type.kind !== 'timestamp') return undefined;
    const count = code.define(`Math.floor(${value} / ${seconds * TICKS_PER_SECOND[type.unit]})`);
    return {value: code.define(`${count} - Math.floor(${count} / ${cycle}) * ${cycle}`), missing};
  };
}

const each = (ops: string, shortcut: Shortcut): [string, Shortcut][] => ops.split(' ').map(op => [op, shortcut]);

/** These take nanoseconds in two parts. */
const TESTS = new Map<string, Shortcut>([
  ...each('= <> < <= > >=', (code, {op, args}, [a, b]) => compared(code, op, a, b, args[0].type)),
  [
    'between',
    (code, {args: [{type}]}, [x, low, high]) =>
      junction(code, false, [compared(code, '<=', low, x, type), compared(code, '<=', x, high, type)])
  ],
  ...each('and or', (code, {op}, terms) => junction(code, op === 'or', terms)),
  ['not', (_, __, [{value, missing}]) => ({value: `(${value} ^ 1)`, missing})],
  ['is null', (_, __, [{missing = '0'}]) => ({value: missing})],
  ['is true', (_, __, [slot]) => ({value: isTrue(slot)})],
  ['is false', (_, __, [slot]) => ({value: isFalse(slot)})]
]);

const VALUES = new Map<string, Shortcut>([
  ...each('+ - * / // %', arithmetic),
  ...each('negate abs', signed),
  ['cast', cast],
  ['case', caseOf],
  ['coalesce', (code, {type}, slots) => slots.reduce((a, b) => (a.missing ? code.choose(a.missing, b, a, type) : a))],
  ['nullif', (code, _, [equal, x]) => ({value: x.value, missing: code.define(`${isTrue(equal)} | ${x.missing ?? 0}`)})],
  ...each('least greatest', extreme),
  ...each('year isoyear quarter month week day dayofweek isodow dayofyear date_trunc', (code, node, slots) =>
    node.args[0].type.kind === 'duration' ? undefined : byDay(code, node, slots)
  ),
  ['hour', clockPart(3600, 24)],
  ['minute', clockPart(60, 60)],
  ['second', clockPart(1, 60)]
]);

/** The call's value, if it has a shortcut. */
export function inline(code: Code, node: BoundCall, slots: readonly Slot[]): Slot | undefined {
  const {op, type, args} = node;
  const isSetting = (i: number): boolean => args[i].kind === 'constant' && op === (i === 0 ? 'date_trunc' : '+');
  if (!isScalar(type) || !args.every((arg, i) => isScalar(arg.type) || isSetting(i))) return undefined;
  const test = TESTS.get(op);
  if (test) return test(code, node, slots);
  return (
    inlineNanos(code, node, slots) ??
    VALUES.get(op)?.(
      code,
      node,
      slots.map(slot => whole(code, slot))
    )
  );
}
