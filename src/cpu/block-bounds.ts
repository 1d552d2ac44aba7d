import {elementReader} from '../columns/fixed-width.js';
import {BLOCK_ROWS, type Block, type Reader, type Storage} from '../columns/storage.js';
import type {Range} from '../plan/bounds.js';
import {compileFunction} from '../types/generated-code.js';

const MIN_BLOCKS = 4;
const SAMPLED_BLOCKS = 8;

type Bounder = (
  values: Block['values'],
  valid: Int32Array | undefined,
  rows: number,
  step: number
) => [number, number] | undefined;

const bounders = new Map<Storage, Bounder>();

/** The rows of the least and greatest value. Generated so that each storage has a loop of its own. */
function bounderFor(storage: Storage): Bounder {
  const body = `/* ${storage} */
    let least = -1, greatest = -1, low = values[0], high = low;
    for (let i = 0; i < rows; i += step) {
      if (valid !== undefined && ((valid[i >>> 5] >>> i) & 1) === 0) continue;
      const x = values[i];
      if (x !== x) return undefined;
      if (least < 0 || x < low) low = x, least = i;
      if (greatest < 0 || x > high) high = x, greatest = i;
    }
    return least < 0 ? undefined : [least, greatest];`;
  if (!bounders.has(storage)) bounders.set(storage, compileFunction('values', 'valid', 'rows', 'step', body));
  return bounders.get(storage) as Bounder;
}

function boundsOfBlock(reader: Reader, start: number, step: number): Range | undefined {
  const {values, valid} = reader.block(start);
  const rows = bounderFor(reader.storage)(values, valid, Math.min(BLOCK_ROWS, reader.length - start), step);
  return rows?.map(elementReader(values, reader.storage)) as Range | undefined;
}

/** In shuffled data every block spans nearly all the values, and finding that out would cost a scan for nothing. */
function looksClustered(reader: Reader, blocks: number): boolean {
  const count = Math.min(SAMPLED_BLOCKS, blocks);
  const samples = Array.from({length: count}, (_, i) =>
    boundsOfBlock(reader, Math.floor((i * blocks) / count) * BLOCK_ROWS, 251)
  );
  const apart = samples.filter(a => a && samples.some(b => b && (a[1] < b[0] || b[1] < a[0])));
  return apart.length * 2 >= count;
}

const known = new WeakMap<Reader, readonly (Range | undefined)[] | 'scanned'>();

/**
 * The least and greatest value of each block, or nothing where they would not help. A block with NaN has none.
 * Finding them costs more than a scan, so it waits for a column's second use unless they are wanted `atOnce`.
 */
export function blockBounds(reader: Reader, atOnce: boolean): readonly (Range | undefined)[] {
  let bounds = known.get(reader);
  if (!bounds && !atOnce) {
    known.set(reader, 'scanned');
    return [];
  }
  if (typeof bounds !== 'object') {
    const blocks = Math.ceil(reader.length / BLOCK_ROWS);
    const length = blocks >= MIN_BLOCKS && looksClustered(reader, blocks) ? blocks : 0;
    bounds = Array.from({length}, (_, i) => boundsOfBlock(reader, i * BLOCK_ROWS, 1));
    known.set(reader, bounds);
  }
  return bounds;
}
