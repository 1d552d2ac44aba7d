/** The WebAssembly instructions that the kernels use, named as in the specification. Each gives its own bytes. */

/** Bytes, nested to any depth. */
export type Code = readonly (number | Code)[];
/** A number stands for an `i32.const`. */
export type Operand = Code | number;

/** LEB128 in its signed form, which also reads rightly as unsigned. */
export const leb = (n: number): Code => (n >= -64 && n < 64 ? [n & 127] : [(n & 127) | 128, leb(n >> 7)]);

export const push = (operand: Operand): Code => (typeof operand === 'number' ? [0x41, leb(operand)] : operand);

const plain =
  (...opcode: Code) =>
  (...operands: Operand[]): Code => [operands.map(push), opcode];
const simd = (opcode: number, ...immediates: Code) => plain(0xfd, opcode < 128 ? opcode : [opcode, 1], immediates);

/** A load or a store at `offset + address`. */
const access =
  (...opcode: Code) =>
  (offset: number, ...addressAndValue: Operand[]): Code =>
    plain(opcode, 0, leb(offset))(...addressAndValue);

export const i32 = {
  load: access(0x28),
  load8_s: access(0x2c),
  load8_u: access(0x2d),
  load16_u: access(0x2f),
  store: access(0x36),
  store8: access(0x3a),
  store16: access(0x3b),
  eqz: plain(0x45),
  eq: plain(0x46),
  ne: plain(0x47),
  lt_s: plain(0x48),
  lt_u: plain(0x49),
  ctz: plain(0x68),
  popcnt: plain(0x69),
  add: plain(0x6a),
  sub: plain(0x6b),
  mul: plain(0x6c),
  and: plain(0x71),
  or: plain(0x72),
  xor: plain(0x73),
  shl: plain(0x74),
  shr_u: plain(0x76)
};

export const f64 = {load: access(0x2b), ne: plain(0x62), ge: plain(0x66)};

/** The first operand if the third is not 0, and otherwise the second. */
export const select = plain(0x1b);

export const v128 = {
  load: access(0xfd, 0),
  store: access(0xfd, 11),
  not: simd(77),
  and: simd(78),
  andnot: simd(79),
  or: simd(80),
  xor: simd(81),
  bitselect: simd(82),
  any_true: simd(83)
};

/** The instructions on integer lanes of 8, 16, 32 or 64 bits. */
export function integers(bits: number) {
  const k = Math.log2(bits / 8);
  return {
    load_splat: access(0xfd, 7 + k),
    load_lane: (offset: number, address: Operand, into: Code, lane: number): Code => [
      access(0xfd, 84 + k)(offset, address, into),
      lane
    ],
    splat: simd(15 + k),
    eq: simd([35, 45, 55, 214][k]),
    gt_s: simd([39, 49, 59, 217][k]),
    bitmask: simd(100 + 32 * k),
    /** From lanes of twice the width. */
    narrow_s: simd(101 + 32 * k),
    /** From lanes of half the width. */
    extend_low_s: simd(103 + 32 * k),
    extend_low_u: simd(105 + 32 * k),
    shl: simd(107 + 32 * k),
    shr_u: simd(109 + 32 * k),
    add: simd(110 + 32 * k),
    sub: simd(113 + 32 * k)
  };
}

/** The comparisons of float lanes of 32 or 64 bits. */
export function floats(bits: number) {
  const first = bits === 32 ? 65 : 71;
  return {eq: simd(first), ne: simd(first + 1), lt: simd(first + 2), le: simd(first + 4)};
}

export const i8x16 = {...integers(8), swizzle: simd(14)};

export const i32x4 = {
  ...integers(32),
  extract_lane: (vector: Code, lane: number): Code => simd(27, lane)(vector),
  /** Lanes 0 to 3 are `a`'s, and 4 to 7 are `b`'s. */
  shuffle: (a: Code, b: Code, lanes: readonly number[]): Code =>
    simd(
      13,
      lanes.map(lane => [0, 1, 2, 3].map(byte => 4 * lane + byte))
    )(a, b),
  mul: simd(181),
  min_u: simd(183)
};

export const ZEROS = i8x16.splat(0);

export const when = (condition: Operand, ...body: Code[]): Code => [push(condition), 0x04, 0x40, body, 0x0b];

export const ifElse = (condition: Code, then: Code, otherwise: Code): Code => when(condition, then, [0x05], otherwise);

/** Runs `body`, and again for as long as `condition` holds. */
export const doWhile = (body: Code, condition: Code): Code => [0x03, 0x40, body, condition, 0x0d, 0, 0x0b];

export const whileLoop = (condition: Code, ...body: Code[]): Code => when(condition, doWhile(body, condition));

export const times = <Item>(length: number, item: (index: number) => Item): Item[] =>
  Array.from({length}, (_, index) => item(index));

export {access, plain, simd};
