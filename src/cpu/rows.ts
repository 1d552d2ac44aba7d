/** Compiles an expression to one loop over a block's rows. */

import {viewAs} from '../columns/bits.js';
import {BLOCK_ROWS, type Storage} from '../columns/storage.js';
import {type Bound, walk} from '../functions/bound.js';
import {compileFunction} from '../types/generated-code.js';
import {recent} from '../types/recent.js';
import type {Value} from '../types/type.js';
import type {Code, Slot} from './code.js';
import type {Columns} from './columns.js';
import {Generator} from './generator.js';
import {textReader} from './text.js';

/** Writes the block's results into `out` and, if that is a typed array, its bitmap of rows that are not NULL. */
export type RowLoop = (start: number, out: ArrayBufferView | Value[], valid?: Int32Array) => void;

type Compiled = (references: unknown[], numbers: Float64Array, rows: number, ...block: Parameters<RowLoop>) => boolean;

const [LONG_MIN, LONG_MAX] = [-(2n ** 63n), 2n ** 63n - 1n];
const MAX_COMPILED = 64;

/** By source, which holds no constant, so a loop stays optimised while a number is edited. */
const compiled = new Map<string, Compiled>();

function store(code: Code, {value, nanos}: Slot, storage: Storage, quick: boolean): string {
  if (storage === 'bit') return `bits |= ${value} << i;`;
  if (storage !== 'i64' && storage !== 'u64') return `out[i] = ${value};`;
  const words = code.define(`${code.refer(viewAs)}(Int32Array, out)`, code.setup);
  const write = (low: string, above = ''): string =>
    `${words}[2 * i] = ${low}; ${words}[2 * i + 1] = Math.floor(${low} / 4294967296)${above};`;
  if (nanos) {
    const top = code.define(`Math.floor(${value} / 4294967296)`);
    return write(code.define(`(${value} - ${top} * 4294967296) * 1000 + ${nanos}`), ` + ${top} * 1000`);
  }
  if (quick)
    return `if ((${value} | 0) !== ${value}) { ${write(value)} } else { ${words}[2 * i] = ${value}; ${words}[2 * i + 1] = ${value} >> 31; }`;
  const saturated =
    storage === 'u64'
      ? value
      : `${value} < ${LONG_MIN}n ? ${LONG_MIN}n : ${value} > ${LONG_MAX}n ? ${LONG_MAX}n : ${value}`;
  return `if (typeof ${value} === 'number') { ${write(value)} } else out[i] = ${saturated};`;
}

/** The loop gives false if it gave the block up. */
function loopFor(expr: Bound, table: Columns, storage: Storage | undefined, quick: boolean) {
  const generator = new Generator(table, quick);
  const {code} = generator;
  const slot = generator.emit(expr);
  const write = storage
    ? `${store(code, slot, storage, quick)} ${slot.missing ? `nulls |= ${slot.missing} << i;` : ''}`
    : `out[i] = ${slot.missing ?? 0} === 1 ? null : ${generator.asValue(slot, expr.type)};`;
  const source = `/* ${storage} */ ${code.setup.join('\n')}
    for (let w = 0, i = 0; i < rows; w++) {
      ${code.perWord.join('\n')}
      let bits = 0, nulls = 0;
      for (const end = Math.min(i + 32, rows); i < end; i++) {
        ${code.body.join('\n')}
        ${write}
      }
      ${storage ? 'valid[w] = ~nulls;' : ''} ${storage === 'bit' ? 'out[w] = bits;' : ''}
    }
    return true;`;
  const make = (): Compiled => compileFunction('references', 'numbers', 'rows', 'start', 'out', 'valid', source);
  const loop = recent(compiled, MAX_COMPILED, source, make);
  const numbers = Float64Array.from(code.numbers);
  return (...[start, out, valid]: Parameters<RowLoop>): boolean =>
    loop(code.references, numbers, Math.min(BLOCK_ROWS, table.numRows - start), start, out, valid);
}

/** With no storage, the results go into a plain array as `Value`s. */
export function compileRows(expr: Bound, table: Columns, storage?: Storage): RowLoop {
  const scanned = storage === 'bit' && expr.kind === 'call' && textReader(expr, table);
  if (scanned) {
    return (start, out, valid) => {
      const block = scanned.block(start);
      (out as Int32Array).set(block.values as Int32Array);
      valid?.set(block.valid as Int32Array);
    };
  }
  // A user's function must see each row once, which it would not in a block that was given up.
  if ([...walk(expr)].some(node => node.kind === 'custom')) return loopFor(expr, table, storage, false);
  const quick = loopFor(expr, table, storage, true);
  let general: RowLoop | undefined;
  let credit = 2;
  return (start, out, valid) => {
    const done = credit > 0 && quick(start, out, valid);
    credit += done ? 1 : -1;
    if (done) return;
    general ??= loopFor(expr, table, storage, false);
    general(start, out, valid);
  };
}
