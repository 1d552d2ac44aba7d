/**
 * The inner loops. Each is generated once for a storage and a test, so it sees one kind of array, and
 * stays optimised from one clause to the next. A word's 32 rows are unrolled, with no branch among them.
 */

import {bitsOf, isFloat, type Storage} from '../columns/storage.js';
import {compileFunction} from '../types/generated-code.js';

/** Clears the bits of `live` whose rows fail, or pass if `flip` is -1. Words that are already 0 are not read. */
export type Kernel = (live: Int32Array, words: number, flip: number, a: unknown, b: unknown) => void;

const kernels = new Map<string, Kernel>();

/** `test` is JavaScript over the arrays `a` and `b`, in which `#` stands for the row. */
export function kernel(name: string, setup: string, test: string): Kernel {
  const key = `${name} ${test}`;
  let made = kernels.get(key);
  if (!made) {
    const bits = Array.from({length: 32}, (_, bit) => `(${test.replaceAll('#', `(i + ${bit})`)}) << ${bit}`);
    const loop = `for (let w = 0; w < words; w++) {
      if (live[w] === 0) continue;
      const i = w << 5;
      live[w] &= (${bits.join(' | ')}) ^ flip;
    }`;
    // The name keeps the engine from sharing one compiled loop among storages.
    made = compileFunction<Kernel>('live', 'words', 'flip', 'a', 'b', `/* ${name} */ let x, y; ${setup}; ${loop}`);
    kernels.set(key, made);
  }
  return made;
}

/** `b` holds the least and the greatest value, in the storage's own kind of array. */
export function rangeKernel(
  storage: Storage,
  openBelow: boolean,
  openAbove: boolean,
  fromNaN: boolean,
  stride = 1
): Kernel {
  const value = stride === 1 ? 'a[#]' : `a[${stride} * #]`;
  if (!isFloat(storage) && bitsOf(storage) <= 32) {
    return kernel(
      storage,
      'const low = b[0] | 0, width = (b[1] - low) >>> 0',
      `(((${value} | 0) - low) >>> 0) <= width`
    );
  }
  const both = '(x >= low) & (x <= high)';
  const test = fromNaN ? 'x !== x' : openAbove ? '!(x < low)' : openBelow ? 'x <= high' : both;
  return kernel(storage, 'const low = b[0], high = b[1]', `x = ${value}, ${test}`);
}

/** JavaScript that gives 0 or 1, or a boolean. Among floats, NaN equals itself and is above everything. */
export function comparisonCode(op: '=' | '<' | '<=', x: string, y: string, onFloats: boolean): string {
  if (!onFloats) return `${x} ${op === '=' ? '==' : op} ${y}`;
  const onNaN = {
    '=': `(${x} !== ${x}) & (${y} !== ${y})`,
    '<': `(${x} === ${x}) & (${y} !== ${y})`,
    '<=': `${y} !== ${y}`
  };
  return `(${x} ${op === '=' ? '===' : op} ${y}) | (${onNaN[op]})`;
}

export function compareKernel(op: '=' | '<' | '<=', left: Storage, right: Storage): Kernel {
  return kernel(`${left} ${right}`, '', `x = a[#], y = b[#], ${comparisonCode(op, 'x', 'y', isFloat(left))}`);
}
