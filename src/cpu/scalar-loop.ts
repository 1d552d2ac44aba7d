/** Compiles an expression to one JavaScript loop over a block's rows, which calls the operators' own forms. */
import {viewAs} from '../columns/bits.js';
import {BLOCK_ROWS, type Storage} from '../columns/storage.js';
import type {Bound} from '../functions/bound.js';
import {compileFunction} from '../types/generated-code.js';
import {recent} from '../types/recent.js';
import type {Value} from '../types/type.js';
import type {Columns} from './columns.js';
import {asValue, Generator, type ReaderOf, type Slot} from './generator.js';

/** Writes the block's results into `out` and, if that is a typed array, its bitmap of rows that are not NULL. */
export type RowLoop = (start: number, out: ArrayBufferView | Value[], valid?: Int32Array) => void;

type Compiled = (references: unknown[], rows: number, ...block: Parameters<RowLoop>) => void;

const [LONG_MIN, LONG_MAX] = [-(2n ** 63n), 2n ** 63n - 1n];
const MAX_COMPILED = 64;

/** By source, which holds no constant, so a loop stays optimised while a number is edited. */
const compiled = new Map<string, Compiled>();

function store(code: Generator, {value}: Slot, storage: Storage): string {
  if (storage === 'bit') return `bits |= ${value} << i;`;
  if (storage !== 'i64' && storage !== 'u64') return `out[i] = ${value};`;
  const words = code.define(`${code.refer(viewAs)}(Int32Array, out)`, code.setup);
  const saturated =
    storage === 'u64'
      ? value
      : `${value} < ${LONG_MIN}n ? ${LONG_MIN}n : ${value} > ${LONG_MAX}n ? ${LONG_MAX}n : ${value}`;
  return `if (typeof ${value} === 'number') {
      ${words}[2 * i] = ${value}; ${words}[2 * i + 1] = Math.floor(${value} / 4294967296);
    } else out[i] = ${saturated};`;
}

export function scalarLoop(expr: Bound, table: Columns, storage?: Storage, readerOf?: ReaderOf): RowLoop {
  const code = new Generator(table, readerOf);
  const slot = code.emit(expr);
  const write = storage
    ? `${store(code, slot, storage)} ${slot.missing ? `nulls |= ${slot.missing} << i;` : ''}`
    : `out[i] = ${slot.missing ?? 0} === 1 ? null : ${asValue(slot, expr.type)};`;
  const source = `/* ${storage} */ ${code.setup.join('\n')}
    for (let w = 0, i = 0; i < rows; w++) {
      ${code.perWord.join('\n')}
      let bits = 0, nulls = 0;
      for (const end = Math.min(i + 32, rows); i < end; i++) {
        ${code.body.join('\n')}
        ${write}
      }
      ${storage ? 'valid[w] = ~nulls;' : ''} ${storage === 'bit' ? 'out[w] = bits;' : ''}
    }`;
  const make = (): Compiled => compileFunction('references', 'rows', 'start', 'out', 'valid', source);
  const loop = recent(compiled, MAX_COMPILED, source, make);
  return (start, out, valid) => loop(code.references, Math.min(BLOCK_ROWS, table.numRows - start), start, out, valid);
}
