/** Assembles a function as a WebAssembly module, in the page, so that there is no file to serve. */
import {withGeneratedCode} from '../types/generated-code.js';
import {recent} from '../types/recent.js';
import {type Code, i32, leb, type Operand, push, times, whileLoop} from './instructions.js';
import {heap} from './memory.js';

export const [I32, F64, V128] = [0x7f, 0x7c, 0x7b];
const PARAMETERS = 5;
const MAX_KERNELS = 256;

/** As code, it gets the variable's value. */
export type Local = Code & {set(value: Operand): Code};

const localAt = (index: number): Local =>
  Object.assign([0x20, leb(index)], {set: (value: Operand) => [push(value), 0x21, leb(index)]});

/** The variables of one function. Each starts as zero. */
export class Locals {
  readonly parameters = times(PARAMETERS, localAt);
  readonly types: number[] = [];

  add(type = I32): Local {
    return localAt(PARAMETERS + this.types.push(type) - 1);
  }
}

export const increase = (local: Local, by: Operand): Code => local.set(i32.add(local, by));

/** Counts from the counter's present value up to `end`. */
export const countUp = (counter: Local, end: Operand, step: number, ...body: Code[]): Code =>
  whileLoop(i32.lt_s(counter, end), body, increase(counter, step));

/** Runs `body` for each set bit of `bits`, which it uses up. `i32.ctz(bits)` is that bit's place. */
export const eachBit = (bits: Local, ...body: Code[]): Code =>
  whileLoop(bits, body, bits.set(i32.and(bits, i32.sub(bits, 1))));

/** It takes up to five integers and gives one. */
export type Kernel = (...integers: number[]) => number;

/** The one function that a kernel can call, as `call 0`, with an integer and a double. */
export const host: {answer?: (which: number, value: number) => number} = {};

export const flatten = (code: Code): number[] => (code as number[]).flat(Infinity);
const sized = (...code: Code): Code => [leb(flatten(code).length), code];
const listed = (...items: Code): Code => [leb(items.length), items];
const named = (letter: string): Code => [1, letter.charCodeAt(0)];

function assemble(locals: Locals, body: Code): Uint8Array<ArrayBuffer> {
  const [TYPES, IMPORTS, FUNCTIONS, EXPORTS, CODE] = [1, 2, 3, 7, 10];
  const section = (id: number, ...items: Code): Code => [id, sized(listed(...items))];
  const signature = (parameters: number[], result: number): Code => [0x60, listed(...parameters), 1, result];
  return Uint8Array.from(
    flatten([
      [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
      section(TYPES, signature([I32, F64], F64), signature(Array(PARAMETERS).fill(I32), I32)),
      section(IMPORTS, [named('h'), named('a'), 0, 0], [named('h'), named('m'), 2, 0, 0]),
      section(FUNCTIONS, 1),
      section(EXPORTS, [named('k'), 0, 1]),
      section(CODE, sized(listed(...locals.types.map(type => [1, type])), body, 0x0b))
    ])
  );
}

export function instantiate(
  write: (locals: Locals) => Code,
  memory: WebAssembly.Memory,
  locals = new Locals()
): Kernel {
  const bytes = assemble(locals, write(locals));
  const imports = {h: {m: memory, a: (which: number, value: number) => host.answer?.(which, value)}};
  return withGeneratedCode(() => new WebAssembly.Instance(new WebAssembly.Module(bytes), imports)).exports.k as Kernel;
}

const kernels = new Map<string, Kernel>();

/** Compiles once for each `key`. The code that `write` gives ends with the function's result, and may use `given` variables. */
export function kernel(key: string, write: (locals: Locals) => Code, given?: Locals): Kernel {
  return recent(kernels, MAX_KERNELS, key, () => instantiate(write, heap().memory, given));
}
