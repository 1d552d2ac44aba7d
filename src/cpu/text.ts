/** Calls on a column of plain text that are answered from its bytes, without making a string of any row. */
import type {Data} from 'apache-arrow';
import {wordsOf} from '../columns/bits.js';
import {readValidity} from '../columns/chunked.js';
import type {Column} from '../columns/column.js';
import {decodeRows} from '../columns/decode.js';
import {rowsHolding} from '../columns/search.js';
import {BLOCK_ROWS, blockRoom, type Reader} from '../columns/storage.js';
import {packed} from '../columns/variable-width.js';
import {type Automaton, prefixAutomaton, recased} from '../functions/automaton.js';
import {type BoundCall, type Constant, isCall} from '../functions/bound.js';
import {patternAutomaton} from '../functions/patterns.js';
import type {Value} from '../types/type.js';
import {ByteTable, IS_FALSE, IS_NULL, IS_TRUE, outcomeOf, UNSURE} from './byte-table.js';
import {type Columns, columnAt} from './columns.js';
import {kernel} from './kernels.js';

const SETTLED_BY_PREFIX = [
  '=',
  '<>',
  '<',
  '<=',
  '>',
  '>=',
  'between',
  'in',
  'is distinct from',
  'is null',
  'starts_with'
];

/** Past this share of rows that hold the needle, searching for it first saves nothing. */
const MAX_SHARE = 1 / 4;

const outcomes = new Uint8Array(BLOCK_ROWS);

function testReader(column: Column, automaton: Automaton, answer: (text: Value) => Value): Reader {
  const table = new ByteTable(automaton);
  const needs = automaton.needs?.reduce((a, b) => (b.length > a.length ? b : a), '');
  const needle = needs ? new TextEncoder().encode(needs) : undefined;
  const size = blockRoom(column.length);
  const [values, valid, present] = [0, 0, 0].map(() => new Int32Array(size / 32));
  const whenNull = outcomeOf(answer(null));
  const equals = kernel('outcome', '', 'a[#] === b');
  let searches = !automaton.anchored;
  let mayBeNull = false;

  function visit(chunk: Data, from: number, to: number, at: number): void {
    const strings = packed(chunk, from, to);
    const rows = needle && searches ? rowsHolding(strings, needle) : undefined;
    const own = outcomes.subarray(at, at + to - from).fill(IS_FALSE);
    searches &&= !rows || rows.length <= BLOCK_ROWS * MAX_SHARE;
    const seen = table.run(strings, own, rows);
    mayBeNull ||= (seen & ((1 << IS_NULL) | (1 << UNSURE))) !== 0;
    if ((seen & (1 << UNSURE)) === 0) return;
    decodeRows(chunk, from, to).forEach((text, i) => {
      if (own[i] === UNSURE) own[i] = outcomeOf(answer(text));
    });
  }

  return {
    storage: 'bit',
    length: column.length,
    nullable: true,
    block(start) {
      const end = Math.min(start + BLOCK_ROWS, column.length);
      column.rows.each(start, end, visit);
      equals(values.fill(-1), values.length, 0, outcomes, IS_TRUE);
      valid.fill(-1);
      if (mayBeNull) equals(valid, valid.length, -1, outcomes, IS_NULL);
      readValidity(column.rows, start, end, present);
      for (let w = 0; w < values.length; w++) {
        values[w] = whenNull === IS_TRUE ? values[w] | ~present[w] : values[w] & present[w];
        valid[w] = whenNull === IS_NULL ? valid[w] & present[w] : valid[w] | ~present[w];
      }
      return {values, valid};
    }
  };
}

function isAscii(bytes: Uint8Array, start: number, end: number): boolean {
  const words = wordsOf(bytes);
  let seen = 0;
  let at = start;
  for (; at + 4 <= end; at += 4) seen |= words.getInt32(at, true);
  for (; at < end; at++) seen |= bytes[at];
  return (seen & 0x80808080) === 0;
}

function lengthReader(column: Column, answer: (text: Value) => Value): Reader {
  const values = new Int32Array(BLOCK_ROWS);
  const valid = new Int32Array(BLOCK_ROWS / 32);
  function visit(chunk: Data, from: number, to: number, at: number): void {
    const {bytes, offsets} = packed(chunk, from, to);
    if (!isAscii(bytes, offsets[0], offsets[to - from]))
      values.set(decodeRows(chunk, from, to).map(answer) as number[], at);
    else for (let i = 0; i < to - from; i++) values[at + i] = offsets[i + 1] - offsets[i];
  }
  return {
    storage: 'i32',
    length: column.length,
    nullable: true,
    block(start) {
      const end = Math.min(start + BLOCK_ROWS, column.length);
      column.rows.each(start, end, visit);
      return {values, valid: readValidity(column.rows, start, end, valid)};
    }
  };
}

/** Undefined unless the call is of a kind that bytes can answer. Each block is overwritten by the next. */
export function textReader(node: BoundCall, table: Columns): Reader | undefined {
  const {op, args, seesNulls} = node;
  const [subject, ...others] = args;
  if (subject?.type.kind !== 'text' || !others.every(arg => arg.kind === 'constant')) return undefined;
  const recasing = isCall(subject, 'lower') || isCall(subject, 'upper') ? subject : undefined;
  const source = recasing?.args[0] ?? subject;
  const column = source.kind === 'column' && columnAt(table, source.path);
  const constants = others.map(arg => (arg as Constant).value);
  if (!column || column.layout.dictionary || column.chunks.some(chunk => chunk.dictionary) || constants.includes(null))
    return undefined;

  const run = node.compile(args);
  const recase = recasing?.compile(recasing.args) as ((text: string) => string) | undefined;
  const answerAsIs = (text: Value): Value => (text === null && !seesNulls ? null : run(text, ...constants));
  const answer = (text: Value): Value => answerAsIs(recase && text !== null ? recase(text as string) : text);
  if (op === 'length') return lengthReader(column, answer);
  const texts = constants.flat().filter(value => typeof value === 'string');
  const automaton = SETTLED_BY_PREFIX.includes(op) ? prefixAutomaton(texts, answerAsIs) : patternAutomaton(op, texts);
  return automaton && testReader(column, recase ? recased(automaton, recase) : automaton, answer);
}
