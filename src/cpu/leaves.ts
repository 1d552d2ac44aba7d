/** The leaves of a plan, each as a step over one block. */
import {BLOCK_ROWS, type Block, bitsOf, type Reader} from '../columns/storage.js';
import {fullRange, isEmpty, type Range} from '../plan/bounds.js';
import type {BitTest, CompareTest, Figures, Input, LookupTest, RangeTest, SetTest, ValidTest} from '../plan/nodes.js';
import {blockBounds} from './block-bounds.js';
import type {Columns} from './columns.js';
import {type Lookup, readerFor} from './inputs.js';
import {compareKernel, type Kernel, kernel, rangeKernel} from './kernels.js';
import {sieveFor, storedArray} from './sets.js';

/** Clears, among the first `words` words of `live`, the bits of the rows that are not kept. */
export type Step = (live: Int32Array, words: number, start: number) => void;

export const blockBitmap = (): Int32Array => new Int32Array(BLOCK_ROWS / 32);

export const keepNone: Step = live => live.fill(0);

export function intersect(live: Int32Array, words: number, bits: Int32Array | undefined, flip = 0): void {
  if (bits) for (let w = 0; w < words; w++) live[w] &= bits[w] ^ flip;
  else if (flip) live.fill(0);
}

export class Leaves {
  constructor(
    private readonly table: Columns,
    private readonly lookupFor: (node: LookupTest, table: Columns) => Lookup,
    private readonly figuresOf?: (input: Input) => Required<Figures>
  ) {}

  #open(input: Input, mayStride = false): [Reader, (start: number) => Block] {
    const reader = readerFor(input, this.table);
    const figures = this.figuresOf?.(input);
    if (!figures) return [reader, start => reader.block(start, mayStride)];
    const measured = (start: number): Block => {
      const rows = Math.min(BLOCK_ROWS, reader.length - start);
      const began = performance.now();
      const block = reader.block(start, mayStride);
      figures.ms += performance.now() - began;
      figures.rows += rows;
      figures.bytes += Math.ceil((rows * bitsOf(reader.storage)) / 8);
      return block;
    };
    return [reader, measured];
  }

  /** Runs `test` on the blocks that their least and greatest values do not settle. */
  #bounded(
    {kind, input, negated}: RangeTest | SetTest,
    [low, high]: Range,
    gapless: boolean,
    test: (live: Int32Array, words: number, block: Block) => void
  ): Step {
    const [reader, read] = this.#open(input, kind === 'range');
    const figures = this.figuresOf?.(input);
    const bounds = input.kind === 'scan' ? blockBounds(reader, figures !== undefined) : [];
    const empty = isEmpty([low, high]);
    return (live, words, start) => {
      const span = bounds[start / BLOCK_ROWS];
      const none = empty || (span !== undefined && (isEmpty([low, span[1]]) || isEmpty([span[0], high])));
      const all = !none && gapless && span !== undefined && !isEmpty([low, span[0]]) && !isEmpty([span[1], high]);
      if (figures && (none || all)) figures.skipped++;
      if (negated ? all : none) live.fill(0);
      else if (none || all) intersect(live, words, reader.nullable ? read(start).valid : undefined);
      else {
        const block = read(start);
        intersect(live, words, block.valid);
        test(live, words, block);
      }
    };
  }

  range(node: RangeTest): Step {
    const {input, low, high, negated} = node;
    const [min, max] = fullRange(input.storage);
    const ends = storedArray(input.storage, [low, high]);
    const kernels: Kernel[] = [];
    return this.#bounded(node, [low, high], true, (live, words, {values, stride = 1}) => {
      kernels[stride] ??= rangeKernel(input.storage, low === min, Object.is(high, max), Number.isNaN(low), stride);
      kernels[stride](live, words, negated ? -1 : 0, values, ends);
    });
  }

  set(node: SetTest): Step {
    const {input, values: members, negated} = node;
    if (node.none) return keepNone;
    const sieve = sieveFor(input.storage, members);
    const found = blockBitmap();
    return this.#bounded(node, [members[0] ?? 1, members[members.length - 1] ?? 0], false, (live, words, {values}) => {
      found.set(live);
      sieve(found, words, values);
      intersect(live, words, found, negated ? -1 : 0);
    });
  }

  bit({input, negated}: BitTest): Step {
    const [, read] = this.#open(input);
    return (live, words, start) => {
      const {values, valid} = read(start);
      intersect(live, words, valid);
      intersect(live, words, values as Int32Array, negated ? -1 : 0);
    };
  }

  valid({input, negated}: ValidTest): Step {
    const [reader, read] = this.#open(input);
    return (live, words, start) =>
      intersect(live, words, reader.nullable ? read(start).valid : undefined, negated ? -1 : 0);
  }

  lookup(node: LookupTest): Step {
    const [{storage}, read] = this.#open(node.input);
    const {bits, whenNull} = this.lookupFor(node, this.table);
    const answers = new Uint8Array(bits.length * 32 + 1).map((_, code) => (bits[code >>> 5] >>> code) & 1);
    const run = kernel(storage, '', 'b[a[#]]');
    const missing = blockBitmap();
    return (live, words, start) => {
      const {values, valid} = read(start);
      if (valid && whenNull) for (let w = 0; w < words; w++) missing[w] = live[w] & ~valid[w];
      intersect(live, words, valid);
      run(live, words, 0, values, answers);
      if (valid && whenNull) for (let w = 0; w < words; w++) live[w] |= missing[w];
    };
  }

  compare({op, left, right}: CompareTest): Step {
    const [[, readLeft], [, readRight]] = [this.#open(left), this.#open(right)];
    const run = compareKernel(op === '<>' ? '=' : op, left.storage, right.storage);
    return (live, words, start) => {
      const [a, b] = [readLeft(start), readRight(start)];
      intersect(live, words, a.valid);
      intersect(live, words, b.valid);
      run(live, words, op === '<>' ? -1 : 0, a.values, b.values);
    };
  }
}
