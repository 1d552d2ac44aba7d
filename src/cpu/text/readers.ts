/** Calls on a column of plain text that are answered from its bytes, without making a string of most rows. */
import type {Data} from 'apache-arrow';
import {validityOf, wordsOf} from '../../columns/bits.js';
import {readValidity} from '../../columns/chunked.js';
import type {Column} from '../../columns/column.js';
import {BLOCK_ROWS, blockRoom, type Reader} from '../../columns/storage.js';
import {decodeAll, type Packed, packed} from '../../columns/variable-width.js';
import {type Automaton, prefixAutomaton, recased} from '../../functions/automaton.js';
import {type Bound, type BoundCall, type Constant, isCall, textOf} from '../../functions/bound.js';
import {patternAutomaton} from '../../functions/patterns.js';
import type {Value} from '../../types/type.js';
import {type Columns, columnAt} from '../columns.js';
import {rangeSieve} from '../kernels.js';
import {sift} from '../sift.js';
import {ByteTable, outcomeOf} from './byte-table.js';
import {distanceFrom} from './distance.js';
import {IS_NULL, IS_TRUE, UNSURE} from './walks.js';

type Answer = (text: Value) => Value;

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

/** Each gives a part of its text. */
const CUTS = ['split_part', 'regexp_extract', 'substr', 'left', 'right', 'trim', 'ltrim', 'rtrim'];
/** Each has one answer for all texts that lack its second argument. */
const NEEDS_ITS_TEXT = ['=', '<>', 'contains', 'starts_with', 'ends_with'];

const outcomes = new Uint8Array(BLOCK_ROWS);

/** Those of the strings, end to end. */
function gathered({bytes, offsets}: Packed, rows: readonly number[]): Packed {
  const own = new Int32Array(rows.length + 1);
  for (let i = 0; i < rows.length; i++) own[i + 1] = own[i] + offsets[rows[i] + 1] - offsets[rows[i]];
  const copy = new Uint8Array(own[rows.length]);
  for (let i = 0, at = 0; i < rows.length; i++)
    for (let from = offsets[rows[i]]; at < own[i + 1]; ) copy[at++] = bytes[from++];
  return {bytes: copy, offsets: own};
}

/** Replaces each `mark` among the strings' results by what `redo` makes of that string, decoded. */
function redoMarked(
  results: Uint8Array | Int32Array,
  mark: number,
  strings: Packed,
  redo: (text: string) => number
): void {
  const rows: number[] = [];
  for (let row = results.indexOf(mark); row >= 0; row = results.indexOf(mark, row + 1)) rows.push(row);
  decodeAll(rows.length === results.length ? strings : gathered(strings, rows)).forEach((text, i) => {
    results[rows[i]] = redo(text);
  });
}

function testReader(column: Column, automaton: Automaton, answer: Answer): Reader {
  const table = new ByteTable(automaton);
  const words = blockRoom(column.length) / 32;
  const [values, valid, present] = [0, 0, 0].map(() => new Int32Array(words));
  const whenNull = outcomeOf(answer(null));
  const [isTrue, isNull] = [IS_TRUE, IS_NULL].map(outcome => rangeSieve('u8', [outcome, outcome]));
  const hasNulls = column.chunks.some(validityOf);
  let mayBeNull = false;

  function visit(chunk: Data, from: number, to: number, at: number): void {
    const own = outcomes.subarray(at, at + to - from);
    const strings = packed(chunk, from, to);
    const seen = table.run(strings, own);
    mayBeNull ||= (seen & ((1 << IS_NULL) | (1 << UNSURE))) !== 0;
    if (seen & (1 << UNSURE)) redoMarked(own, UNSURE, strings, text => outcomeOf(answer(text)));
  }

  return {
    storage: 'bit',
    length: column.length,
    nullable: true,
    block(start) {
      const end = Math.min(start + BLOCK_ROWS, column.length);
      column.rows.each(start, end, visit);
      sift(isTrue, 0, outcomes, values);
      if (mayBeNull) sift(isNull, -1, outcomes, valid);
      else valid.fill(-1);
      if (!hasNulls) return {values, valid};
      readValidity(column.rows, start, end, present);
      for (let w = 0; w < words; w++) {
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

function lengths({bytes, offsets}: Packed, out: Int32Array): void {
  if (!isAscii(bytes, offsets[0], offsets[out.length])) out.fill(-1);
  else for (let i = 0; i < out.length; i++) out[i] = offsets[i + 1] - offsets[i];
}

/** `measure` writes -1 for a string that it leaves to `answer`. */
function measureReader(column: Column, measure: typeof lengths, answer: Answer): Reader {
  return countReader(column, (chunk, from, out) => {
    const strings = packed(chunk, from, from + out.length);
    measure(strings, out);
    redoMarked(out, -1, strings, answer as (text: Value) => number);
  });
}

/** An integer for each row, which is NULL where the column is. `count` fills `out` from some rows of a chunk. */
export function countReader(column: Column, count: (chunk: Data, from: number, out: Int32Array) => void): Reader {
  const values = new Int32Array(blockRoom(column.length));
  const valid = new Int32Array(values.length / 32);
  return {
    storage: 'i32',
    length: column.length,
    nullable: true,
    block(start) {
      const end = Math.min(start + BLOCK_ROWS, column.length);
      column.rows.each(start, end, (chunk, from, to, at) => count(chunk, from, values.subarray(at, at + to - from)));
      return {values, valid: readValidity(column.rows, start, end, valid)};
    }
  };
}

/** A call as a function of its first argument, if the others are constants that are not NULL. */
function onFirst({args, seesNulls, compile}: BoundCall): Answer | undefined {
  const constants = args.slice(1).map(arg => (arg.kind === 'constant' ? arg.value : null));
  if (constants.includes(null)) return undefined;
  const run = compile(args);
  return text => (text === null && !seesNulls ? null : run(text, ...constants));
}

/** A part of a text cannot hold what the whole lacks, so only the rows that hold `part` are cut and tested. */
function holding(part: string, otherwise: Value): Automaton | undefined {
  const finder = patternAutomaton('contains', [part]);
  return (
    finder && {
      ...finder,
      needs: otherwise === false ? finder.needs : undefined,
      answer: state => (finder.answer(state) ? undefined : otherwise)
    }
  );
}

function plainText(node: Bound, table: Columns): Column | undefined {
  const column = node.kind === 'column' && node.type.kind === 'text' && columnAt(table, node.path);
  return column && !column.layout.dictionary && !column.chunks.some(chunk => chunk.dictionary) ? column : undefined;
}

/** Undefined unless the call is of a kind that bytes can answer. Each block is overwritten by the next. */
export function textReader(given: BoundCall, table: Columns): Reader | undefined {
  const isSwapped = ['=', '<>', 'levenshtein'].includes(given.op) && given.args[0].kind === 'constant';
  const node = isSwapped ? {...given, args: given.args.toReversed()} : given;
  const {op, args} = node;
  const [subject] = args;
  if (subject?.type.kind !== 'text') return undefined;
  const isRecased = isCall(subject, 'lower') || isCall(subject, 'upper');
  const isCut = subject.kind === 'call' && CUTS.includes(subject.op);
  const column = plainText(isRecased || isCut ? (subject as BoundCall).args[0] : subject, table);
  const inner = column && (subject.kind === 'call' ? onFirst(subject) : (text: Value) => text);
  const outer = inner && onFirst(node);
  if (!column || !inner || !outer) return undefined;
  const answer: Answer = text => outer(inner(text));
  const part = textOf(args[1]);

  if (isCut) {
    // A cut that gives NULL for one text, as `substr` does past 2^32, gives it for all.
    const automaton = part && NEEDS_ITS_TEXT.includes(op) && holding(part, answer(''));
    return automaton ? testReader(column, automaton, answer) : undefined;
  }
  if (op === 'length') return measureReader(column, lengths, answer);
  if (op === 'levenshtein') {
    const measure = !isRecased && distanceFrom(part as string);
    return measure ? measureReader(column, measure, answer) : undefined;
  }
  const constants = args.slice(1).flatMap(arg => (arg as Constant).value);
  const texts = constants.filter(value => typeof value === 'string');
  const automaton = SETTLED_BY_PREFIX.includes(op) ? prefixAutomaton(texts, outer) : patternAutomaton(op, texts);
  const recase = inner as (character: string) => string;
  return automaton && testReader(column, isRecased ? recased(automaton, recase) : automaton, answer);
}
