/** The leaves of a plan, each as a step over one block. */
import {BLOCK_ROWS, type Block, bitsOf, type Reader} from '../columns/storage.js';
import {isEmpty, type Range} from '../plan/bounds.js';
import type {BitTest, CompareTest, Figures, Input, LookupTest, RangeTest, SetTest, ValidTest} from '../plan/nodes.js';
import {type Bitmap, clear, intersect, intersectWords, withCopy} from './bitmaps.js';
import {blockBounds} from './block-bounds.js';
import type {Columns} from './columns.js';
import {type Lookup, readerFor} from './inputs.js';
import {compareSieve, rangeSieve, type Sieve} from './kernels.js';
import {bitmapSieve, setSieve} from './sets.js';

export interface Step {
  /** Clears the bits of the rows that are not kept. */
  (live: Bitmap, start: number): void;
  /** Whether it keeps all of a block's rows or none of them, if their bounds show that. */
  keepsBlock?(start: number): boolean | undefined;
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
    test: (live: Bitmap, block: Block) => void
  ): Step {
    const [reader, read] = this.#open(input, kind === 'range');
    const figures = this.figuresOf?.(input);
    const boundsAt = input.kind === 'scan' ? blockBounds(reader) : undefined;
    const empty = isEmpty([low, high]);
    /** Whether all the block's values pass or none does. No bound is NaN, and `high` may be, which is above them all. */
    const verdict = (start: number): boolean | undefined => {
      const span = boundsAt?.(start);
      if (empty || !span) return empty ? false : undefined;
      if (!(low <= span[1]) || span[0] > high) return false;
      return (gapless && low <= span[0] && !(span[1] > high)) || undefined;
    };
    const step: Step = (live, start) => {
      const passes = verdict(start);
      if (figures && passes !== undefined) figures.skipped++;
      if (passes === negated) clear(live);
      else if (passes !== undefined) intersectWords(live, reader.nullable ? read(start).valid : undefined);
      else {
        const block = read(start);
        intersectWords(live, block.valid);
        test(live, block);
      }
    };
    if (!boundsAt) return step;
    step.keepsBlock = start => {
      const passes = verdict(start);
      return passes === negated ? false : (passes !== undefined && !reader.nullable) || undefined;
    };
    return step;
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
      withCopy(live, failing => {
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
