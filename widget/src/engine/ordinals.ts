// The values of a type, one after another in the order in which a clause compares them.
import {isContinuous} from '../../../src/spec/positions.js';
import {type Exact, exact} from '../../../src/types/exact.js';
import {rangeOf, SECONDS_PER_DAY, TICKS_PER_SECOND, type Type, type Value} from '../../../src/types/type.js';

/** Each value but NULL has a rank, and neighbours differ by 1. */
interface Ranks {
  least: bigint;
  greatest: bigint;
  rankOf(value: Value): bigint;
  valueAt(rank: bigint): Value;
}

const scratch = new DataView(new ArrayBuffer(8));

/** A float's bits grow with its size. -0 has the rank of 0, and NaN follows infinity. */
function floatRanks(isSingle: boolean): Ranks {
  const bitsOf = (size: number): bigint => {
    if (isSingle) scratch.setFloat32(0, size);
    else scratch.setFloat64(0, size);
    return isSingle ? BigInt(scratch.getUint32(0)) : scratch.getBigUint64(0);
  };
  const sizeOf = (bits: bigint): number => {
    scratch.setBigUint64(0, isSingle ? bits << 32n : bits);
    return isSingle ? scratch.getFloat32(0) : scratch.getFloat64(0);
  };
  const infinity = bitsOf(Infinity);
  return {
    least: -infinity,
    greatest: infinity + 1n,
    rankOf: value =>
      Number.isNaN(value) ? infinity + 1n : BigInt(Math.sign(value as number)) * bitsOf(Math.abs(value as number)),
    valueAt: rank => (rank < 0n ? -sizeOf(-rank) : sizeOf(rank))
  };
}

const [SINGLES, DOUBLES] = [true, false].map(floatRanks);
const BOOLEANS: Ranks = {least: 0n, greatest: 1n, rankOf: value => BigInt(value as boolean), valueAt: Boolean};

function ranksOf(type: Type): Ranks {
  if (type.kind === 'float') return type.bits === 32 ? SINGLES : DOUBLES;
  if (type.kind === 'boolean') return BOOLEANS;
  const ends = type.kind === 'time' ? [0, SECONDS_PER_DAY * TICKS_PER_SECOND[type.unit]] : rangeOf(type);
  const [least, greatest] = ends.map(BigInt);
  return {least, greatest, rankOf: value => BigInt(value as Exact), valueAt: exact};
}

/** Whether the functions of this file take the type. */
export const isOrdinal = (type: Type): boolean => isContinuous(type) || type.kind === 'text' || type.kind === 'boolean';

export function leastOf(type: Type): Value {
  return type.kind === 'text' ? '' : ranksOf(type).valueAt(ranksOf(type).least);
}

/** Undefined for the greatest value. */
export function successor(value: Value, type: Type): Value | undefined {
  if (type.kind === 'text') return `${value}\0`;
  const {greatest, rankOf, valueAt} = ranksOf(type);
  return rankOf(value) < greatest ? valueAt(rankOf(value) + 1n) : undefined;
}

/** The least value that passes a test which all greater values pass too. The type is not text. */
export function firstWhere(type: Type, passes: (value: Value) => boolean): Value | undefined {
  const {least, greatest, valueAt} = ranksOf(type);
  let [below, above] = [least - 1n, greatest + 1n];
  while (above - below > 1n) {
    const middle = (below + above) >> 1n;
    if (passes(valueAt(middle))) above = middle;
    else below = middle;
  }
  return above > greatest ? undefined : valueAt(above);
}

/** The value of which `text` is the `String`, or undefined if the type has none. */
export function fromString(text: string, type: Type): Value | undefined {
  if (type.kind === 'text') return text;
  if (type.kind === 'boolean') return [false, true].find(value => `${value}` === text);
  const {least, greatest, rankOf, valueAt} = ranksOf(type);
  if (type.kind !== 'float' && !/^-?\d+$/.test(text)) return undefined;
  const rank = type.kind === 'float' ? rankOf(Number(text)) : BigInt(text);
  return rank >= least && rank <= greatest && `${valueAt(rank)}` === text ? valueAt(rank) : undefined;
}
