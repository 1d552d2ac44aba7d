/** Checks of what apache-arrow has read. It hands over whatever buffers it finds, and those would read as wrong rows. */
import type {Data, Union} from 'apache-arrow';
import {bitAt, validityOf, viewAs} from './bits.js';
import {type ArrowType, ID, UNITS} from './schema.js';
import {INLINE_BYTES} from './variable-width.js';

function isSoundType({typeId, bitWidth = 0, precision = 0, unit = 0, indices, children}: ArrowType): boolean {
  switch (typeId) {
    case ID.dictionary:
      return isSoundType(indices as ArrowType);
    case ID.int:
      return [8, 16, 32, 64].includes(bitWidth);
    case ID.float:
      return [0, 1, 2].includes(precision);
    case ID.decimal:
      return [128, 256].includes(bitWidth) || ([32, 64].includes(bitWidth) && precision <= (bitWidth * 9) / 32);
    case ID.date:
      return unit === 0 || unit === 1;
    case ID.time:
      return [32, 64].includes(bitWidth) && unit in UNITS;
    case ID.list:
    case ID.largeList:
    case ID.fixedList:
    case ID.map:
      return children?.length === 1;
    default:
      return unit in UNITS;
  }
}

/** Needs no pass over the rows. */
function sizeProblem(chunk: Data): string | undefined {
  const {length, values, valueOffsets, nullBitmap, children, stride} = chunk;
  const typeId: number = chunk.type.typeId;
  if (!isSoundType(chunk.type) || stride < 0) return 'a damaged type';
  if (length === 0 || typeId === ID.null) return undefined;
  if (typeId === ID.union) return chunk.typeIds.length < length ? 'fewer values than rows' : undefined;
  const bytes = Math.ceil(length / 8);
  const needed = valueOffsets ? Number(valueOffsets[length]) : typeId === ID.bool ? bytes : length * stride;
  const whole = (values ? [values] : children).every(holder => holder.length >= needed);
  return whole && (chunk.nullCount === 0 || nullBitmap.length >= bytes) ? undefined : 'fewer values than rows';
}

function offsetsAscend({valueOffsets, length}: Data): boolean {
  const words = viewAs(Int32Array, valueOffsets);
  const step = valueOffsets.BYTES_PER_ELEMENT / 4;
  let last = 0;
  for (let i = 0; i <= length; i++) {
    const offset = step === 1 ? words[i] : (words[2 * i] >>> 0) + words[2 * i + 1] * 2 ** 32;
    if (offset < last) return false;
    last = offset;
  }
  return true;
}

/** What lies under a NULL may be anything. */
function isNullAt(chunk: Data, row: number): boolean {
  const valid = validityOf(chunk);
  return valid !== undefined && !bitAt(valid, row);
}

function codesInRange(chunk: Data): boolean {
  const {values, length} = chunk;
  const labels = chunk.dictionary?.length ?? 0;
  for (let row = 0; row < length; row++) {
    if ((values[row] < 0 || values[row] >= labels) && !isNullAt(chunk, row)) return false;
  }
  return true;
}

function viewsInRange(chunk: Data): boolean {
  const fields = viewAs(Int32Array, chunk.values);
  const sizes = chunk.variadicBuffers.map(buffer => buffer.length);
  for (let row = 0, at = 0; row < chunk.length; row++, at += 4) {
    const size = fields[at];
    const inside =
      size > INLINE_BYTES ? fields[at + 3] >= 0 && fields[at + 3] + size <= sizes[fields[at + 2]] : size >= 0;
    if (!inside && !isNullAt(chunk, row)) return false;
  }
  return true;
}

function membersInRange({type, typeIds, valueOffsets, children, length}: Data): boolean {
  const {typeIdToChildIndex} = type as Union;
  for (let row = 0; row < length; row++) {
    const at = valueOffsets ? valueOffsets[row] : row;
    if (!(at >= 0 && at < children[typeIdToChildIndex[typeIds[row]]]?.length)) return false;
  }
  return true;
}

function rowProblem(chunk: Data): string | undefined {
  const typeId: number = chunk.type.typeId;
  if (chunk.length === 0 || typeId === ID.null) return undefined;
  if (typeId === ID.union) return membersInRange(chunk) ? undefined : 'a union that points at no value';
  if (chunk.nullCount > 0 && chunk.slice(0, chunk.length).nullCount !== chunk.nullCount)
    return 'another number of NULLs than it says';
  if (chunk.valueOffsets && !offsetsAscend(chunk)) return 'offsets out of order';
  if (typeId === ID.dictionary && !codesInRange(chunk)) return 'a code that is not in its dictionary';
  const isViews = typeId === ID.utf8View || typeId === ID.binaryView;
  return isViews && !viewsInRange(chunk) ? 'a view that points outside its buffer' : undefined;
}

function checkEach(chunks: readonly Data[], name: string, problemOf: (chunk: Data) => string | undefined): void {
  // Batches share their dictionaries. A set's loop also reaches what is added during it.
  const all = new Set(chunks);
  const dictionaries = new Set<Data['dictionary']>();
  for (const chunk of all) {
    const problem = problemOf(chunk);
    if (problem) throw new Error(`The Arrow data cannot be read: the column ${name} has ${problem}.`);
    if (chunk.length === 0) continue;
    for (const child of chunk.children) all.add(child);
    if (!dictionaries.has(chunk.dictionary)) for (const labels of chunk.dictionary?.data ?? []) all.add(labels);
    dictionaries.add(chunk.dictionary);
  }
}

export function checkSizes(chunks: readonly Data[], name: string): void {
  checkEach(chunks, name, sizeProblem);
}

/** One pass over the offsets, codes and views of a column whose sizes have been checked. */
export function checkRows(chunks: readonly Data[], name: string): void {
  checkEach(chunks, name, rowProblem);
}
