/** A regular expression as RE2 compiled it, so that its syntax, classes and case folding are never read by Java. */
import type {RE2JS} from 're2js';

/** The first and last code point of each range, in order. */
export type Ranges = readonly (readonly [number, number])[];

export type Step =
  | {kind: 'character'; ranges: Ranges; next: number}
  | {kind: 'assert'; wants: number; next: number}
  | {kind: 'either'; next: number; other: number}
  | {kind: 'match' | 'fail'};

export interface Program {
  steps: Step[];
  start: number;
}

/** RE2's bits for what an assertion wants. */
export const [LINE_START, LINE_END, TEXT_START, TEXT_END, BOUNDARY, NO_BOUNDARY] = [1, 2, 4, 8, 16, 32];
export const LAST_CODE_POINT = 0x10ffff;

const [ALT, ALT_MATCH, CAPTURE, EMPTY_WIDTH, FAIL, MATCH, NOP, RUNE] = [1, 2, 3, 4, 5, 6, 7, 8];
/** No later code point has a case. */
const LAST_CASED = 0x1e943;

interface Instruction {
  op: number;
  out: number;
  arg: number;
  runes: ArrayLike<number>;
  matchRune(code: number): boolean;
}

function rangesOf(instruction: Instruction): Ranges {
  const {op, runes} = instruction;
  if (runes.length !== 1) return Array.from({length: runes.length / 2}, (_, i) => [runes[2 * i], runes[2 * i + 1]]);
  if (op !== RUNE || runes[0] > LAST_CASED) return [[runes[0], runes[0]]];
  const ranges: [number, number][] = [];
  for (let code = 0; code <= LAST_CASED; code++) if (instruction.matchRune(code)) ranges.push([code, code]);
  return ranges;
}

export function programOf(regex: RE2JS): Program {
  const {prog} = regex.re2();
  const all: Instruction[] = prog.inst;
  const real = (at: number): number => (all[at].op === NOP || all[at].op === CAPTURE ? real(all[at].out) : at);
  const steps = all.map((instruction): Step => {
    const {op, out, arg} = instruction;
    if (op === MATCH) return {kind: 'match'};
    if (op === FAIL || op === NOP || op === CAPTURE) return {kind: 'fail'};
    if (op === ALT || op === ALT_MATCH) return {kind: 'either', next: real(out), other: real(arg)};
    if (op === EMPTY_WIDTH) return {kind: 'assert', wants: arg, next: real(out)};
    return {kind: 'character', ranges: rangesOf(instruction), next: real(out)};
  });
  return {steps, start: real(prog.start)};
}

export function javaCharacter(code: number): string {
  const character = String.fromCodePoint(code);
  return /[\w ]/.test(character) ? character : `\\x{${code.toString(16)}}`;
}

export function javaClass(ranges: Ranges): string {
  if (ranges.length === 0) return '(?!)';
  const parts = ranges.map(([first, last]) => javaCharacter(first) + (first === last ? '' : `-${javaCharacter(last)}`));
  return ranges.length === 1 && ranges[0][0] === ranges[0][1] ? parts[0] : `[${parts.join('')}]`;
}
