import {powerOfTen} from '../types/exact.js';
import {SECONDS_PER_DAY, scaleOf, TICKS_PER_SECOND, type Type, type Value} from '../types/type.js';
import {viewAs} from './bits.js';
import type {Column} from './column.js';
import type {FixedPoint} from './fixed-point.js';
import {BLOCK_ROWS} from './storage.js';

const scratch = new WeakMap<Column, Float64Array>();

/** How many of the type's values make one of the number that is drawn. */
function divisorOf(type: Type): number {
  if (type.kind === 'date') return 1 / (SECONDS_PER_DAY * 1000);
  return 'unit' in type ? TICKS_PER_SECOND[type.unit] / 1000 : Number(powerOfTen(scaleOf(type)));
}

/** By its shape, since the kernel's engine loads this file and cannot load Arrow. */
const isFixedPoint = (type: object): type is FixedPoint => 'step' in type;

const fixedColumns = new WeakMap<Column, boolean>();

function hasFixedPoint(column: Column): boolean {
  if (!fixedColumns.has(column))
    fixedColumns.set(
      column,
      column.chunks.some(({type}) => isFixedPoint(type))
    );
  return fixedColumns.get(column) as boolean;
}

const numberOf = (value: Value): number => (value === null ? Number.NaN : Number(value));

/** Rows that were appended may have come as plain floats. */
function readFixedPoint(column: Column, start: number, numbers: Float64Array): Float64Array {
  column.rows.each(start, start + numbers.length, ({type, values}, from, to, at) => {
    if (isFixedPoint(type)) type.read(values.subarray(from, to), numbers.subarray(at));
    else numbers.set(column.values(start + at, start + at + to - from).map(numberOf), at);
  });
  return numbers;
}

/**
 * One block of a numeric, boolean or temporal column as doubles, for drawing: NULL is NaN, and times are in
 * milliseconds. The next call on the same column overwrites the result.
 */
export function readNumbers(column: Column, start: number): Float64Array {
  const rows = Math.min(BLOCK_ROWS, column.length - start);
  const whole = scratch.get(column) ?? new Float64Array(BLOCK_ROWS);
  scratch.set(column, whole);
  const numbers = whole.subarray(0, rows);
  if (hasFixedPoint(column)) return readFixedPoint(column, start, numbers);
  const {storage, dictionary, factor = 1} = column.layout;
  let divisor = divisorOf(column.type);
  if (!storage || dictionary || storage === 'bit') {
    numbers.set(column.values(start, start + rows).map(numberOf));
  } else {
    const {values, valid} = column.reader.block(start);
    divisor /= factor;
    if (storage === 'i64' || storage === 'u64') {
      const words = viewAs<Int32Array | Uint32Array>(storage === 'i64' ? Int32Array : Uint32Array, values);
      for (let i = 0; i < rows; i++) numbers[i] = words[2 * i + 1] * 2 ** 32 + (words[2 * i] >>> 0);
    } else numbers.set(values.subarray(0, rows) as Float64Array);
    if (valid) for (let i = 0; i < rows; i++) if (((valid[i >>> 5] >>> i) & 1) === 0) numbers[i] = Number.NaN;
  }
  const multiplier = Math.round(1 / divisor);
  if (divisor > 1) for (let i = 0; i < rows; i++) numbers[i] /= divisor;
  else if (divisor < 1) for (let i = 0; i < rows; i++) numbers[i] *= multiplier;
  return numbers;
}

/** All of a column, as `readNumbers` gives it. */
export function allNumbers(column: Column): Float64Array {
  const values = new Float64Array(column.length);
  for (let start = 0; start < column.length; start += BLOCK_ROWS) values.set(readNumbers(column, start), start);
  return values;
}
