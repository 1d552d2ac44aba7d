/** Arrow buffers to values. Arrow's own getters lose nanoseconds and misread some decimals. */
import type {Data, Vector} from 'apache-arrow';
import {multiply} from '../types/exact.js';
import type {Value} from '../types/type.js';
import {bitAt, validityOf} from './bits.js';
import {elementReader, valuesOf, wideDecimalReader} from './fixed-width.js';
import {layoutOf} from './layout.js';
import {type ArrowType, ID, typeOf} from './schema.js';
import {BLOCK_ROWS, type Storage} from './storage.js';
import {decodeAll, offsetsOf, packed} from './variable-width.js';

function tabulate(from: number, to: number, read: (index: number) => Value): Value[] {
  const values = new Array<Value>(to - from);
  for (let i = from; i < to; i++) values[i - from] = read(i);
  return values;
}

const decodedLabels = new WeakMap<Data, Value[]>();

function labelsOf(dictionary: Vector, declared: ArrowType): Value[] {
  const last = dictionary.data[dictionary.data.length - 1];
  let labels = last && decodedLabels.get(last);
  if (labels?.length !== dictionary.length) {
    labels = dictionary.data.flatMap(chunk => decodeChunk(chunk, declared));
    if (last) decodedLabels.set(last, labels);
  }
  return labels;
}

function decodeList(chunk: Data, from: number, to: number): Value[] {
  const offsets =
    chunk.type.typeId === ID.fixedList
      ? new Int32Array(to - from + 1).map((_, i) => (from + i) * chunk.stride)
      : offsetsOf(chunk, from, to);
  const base = offsets[0];
  const items = decodeRows(chunk.children[0], base, offsets[to - from]);
  return tabulate(0, to - from, i => items.slice(offsets[i] - base, offsets[i + 1] - base));
}

function decodeIgnoringNulls(chunk: Data, from: number, to: number, declared: ArrowType): Value[] {
  const {storage, dictionary, factor = 1} = layoutOf(chunk.type, declared);
  if (dictionary) {
    const [labels, codes] = [labelsOf(chunk.dictionary as Vector, declared.dictionary ?? declared), valuesOf(chunk)];
    return tabulate(from, to, i => labels[codes[i] as number] ?? null);
  }
  if (storage === 'bit') return tabulate(from, to, i => bitAt(chunk.values, chunk.offset + i));
  if (storage) {
    const read = elementReader(valuesOf(chunk), storage as Storage);
    return tabulate(from, to, factor === 1 ? read : i => multiply(read(i), factor));
  }
  switch (typeOf(chunk.type).kind) {
    case 'decimal':
      return tabulate(from, to, wideDecimalReader(chunk));
    case 'text':
      return decodeAll(packed(chunk, from, to));
    case 'binary': {
      const {bytes, offsets} = packed(chunk, from, to);
      return tabulate(0, to - from, i => bytes.subarray(offsets[i], offsets[i + 1]));
    }
    case 'list':
      return decodeList(chunk, from, to);
    case 'struct': {
      const fields = chunk.children.map(child => decodeRows(child, from, to));
      return tabulate(0, to - from, i => fields.map(values => values[i]));
    }
    default:
      // Of a type that clauses cannot read, all that is known is whether a value is there.
      return tabulate(from, to, i => (chunk.type.typeId === ID.null || !chunk.getValid(i) ? null : true));
  }
}

/** Rows `[from, to)` of a chunk, in the unit of `declared`. A struct is the list of its fields' values. */
export function decodeRows(chunk: Data, from: number, to: number, declared: ArrowType = chunk.type): Value[] {
  if (from === to) return [];
  const values = decodeIgnoringNulls(chunk, from, to, declared);
  const valid = validityOf(chunk);
  if (valid) for (let i = from; i < to; i++) if (!bitAt(valid, chunk.offset + i)) values[i - from] = null;
  return values;
}

export function decodeChunk(chunk: Data, declared: ArrowType = chunk.type): Value[] {
  const blocks: Value[][] = [];
  for (let from = 0; from < chunk.length; from += BLOCK_ROWS) {
    blocks.push(decodeRows(chunk, from, Math.min(from + BLOCK_ROWS, chunk.length), declared));
  }
  return blocks.flat();
}
