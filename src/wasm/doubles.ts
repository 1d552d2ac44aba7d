/** The instructions on lanes of doubles. */
import {access, type Code, floats, i32x4, integers, type Operand, push, simd} from './instructions.js';

export const f64x2 = {
  ...floats(64),
  extract_lane: (vector: Code, lane: number): Code => simd(33, lane)(vector),
  replace_lane: (vector: Code, lane: number, value: Code): Code => simd(34, lane)(vector, value),
  promote_low_f32x4: simd(95),
  ceil: simd(116),
  floor: simd(117),
  trunc: simd(122),
  abs: simd(236),
  neg: simd(237),
  sqrt: simd(239),
  add: simd(240),
  sub: simd(241),
  mul: simd(242),
  div: simd(243),
  pmax: simd(247),
  convert_low_i32x4_s: simd(254),
  convert_low_i32x4_u: simd(255)
};

export const f32x4 = {demote_f64x2_zero: simd(94)};

export const i64x2 = {...integers(64), mul: simd(213)};

export const load32_zero = access(0xfd, 92);
export const load64_zero = access(0xfd, 93);
export const store64_lane = (offset: number, address: Operand, vector: Code): Code => [
  access(0xfd, 91)(offset, address, vector),
  0
];

/** The low 32 bits of both 64-bit lanes, side by side; or with `high` 1, the high ones. */
export const halvesOf = (vector: Code, high = 0): Code =>
  i32x4.shuffle(vector, vector, [high, high + 2, high, high + 2]);

/** Calls `host.answer`. */
export const callHost = (which: number, value: Code): Code => [push(which), value, 0x10, 0];
