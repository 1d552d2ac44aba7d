/** The leaves of a plan, each as a step over one block. */
import {BLOCK_ROWS, type Block, bitsOf, type Reader} from '../columns/storage.js';
import {isEmpty, type Range} from '../plan/bounds.js';
import type {BitTest, CompareTest, Figures, Input, LookupTest, RangeTest, SetTest, ValidTest} from '../plan/nodes.js';
import {type Bitmap, clear, intersect, intersectWords, withBitmap} from './bitmaps.js';
import {blockBounds} from './block-bounds.js';
import type {Columns} from './columns.js';
import {type Lookup, readerFor} from './inputs.js';
import {compareSieve, rangeSieve, type Sieve} from './kernels.js';
import {bitmapSieve, setSieve} from './sets.js';

/** Clears the bits of the rows that are not kept. */
export type Step = (live: Bitmap, start: number) => void;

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
    test: (live: Bitmap, block: Block) => void
  ): Step {
    const [reader, read] = this.#open(input, kind === 'range');
    const figures = this.figuresOf?.(input);
    const bounds = input.kind === 'scan' ? blockBounds(reader, figures !== undefined) : [];
    const empty = isEmpty([low, high]);
    return (live, start) => {
      const span = bounds[start / BLOCK_ROWS];
      const none = empty || (span !== undefined && (isEmpty([low, span[1]]) || isEmpty([span[0], high])));
      const all = !none && gapless && span !== undefined && !isEmpty([low, span[0]]) && !isEmpty([span[1], high]);
      if (figures && (none || all)) figures.skipped++;
      if (negated ? all : none) clear(live);
      else if (none || all) intersectWords(live, reader.nullable ? read(start).valid : undefined);
      else {
        const block = read(start);
        intersectWords(live, block.valid);
        test(live, block);
      }
    };
  }

  range(node: RangeTest): Step {
    const {input, low, high, negated} = node;
    const sieves: Sieve[] = [];
    return this.#bounded(node, [low, high], true, (live, {values, stride = 1}) => {
      sieves[stride] ??= rangeSieve(input.storage, [low, high], stride);
      sieves[stride](live, negated ? -1 : 0, values);
    });
  }

  set(node: SetTest): Step {
    const {input, values: members, negated} = node;
    if (node.none) return clear;
    let sieve: Sieve | undefined;
    return this.#bounded(node, [members[0] ?? 1, members.at(-1) ?? 0], false, (live, {values}) => {
      sieve ??= setSieve(input.storage, members);
      sieve(live, negated ? -1 : 0, values);
    });
  }

  bit({input, negated}: BitTest): Step {
    const [, read] = this.#open(input);
    return (live, start) => {
      const {values, valid} = read(start);
      intersectWords(live, valid);
      intersectWords(live, values as Int32Array, negated ? -1 : 0);
    };
  }

  valid({input, negated}: ValidTest): Step {
    const [reader, read] = this.#open(input);
    return (live, start) => intersectWords(live, reader.nullable ? read(start).valid : undefined, negated ? -1 : 0);
  }

  lookup(node: LookupTest): Step {
    const [{storage}, read] = this.#open(node.input);
    const {bits, whenNull} = this.lookupFor(node, this.table);
    const run = bitmapSieve(storage, bits);
    return (live, start) => {
      const {values, valid} = read(start);
      if (!valid || !whenNull) {
        intersectWords(live, valid);
        return run(live, 0, values);
      }
      withBitmap(live, failing => {
        intersectWords(failing, valid);
        run(failing, -1, values);
        intersect(live, failing, -1);
      });
    };
  }

  compare({op, left, right}: CompareTest): Step {
    const [[, readLeft], [, readRight]] = [this.#open(left), this.#open(right)];
    const run = compareSieve(op === '<>' ? '=' : op, left.storage, right.storage);
    return (live, start) => {
      const [a, b] = [readLeft(start), readRight(start)];
      intersectWords(live, a.valid);
      intersectWords(live, b.valid);
      run(live, op === '<>' ? -1 : 0, a.values, b.values);
    };
  }
}
