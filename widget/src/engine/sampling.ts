// The questions that summarise a column. They are generators, so that the page and the kernel can both put them.

import {range} from 'd3-array';
import {format} from '../../../src/dialect/format.js';
import {
  BREAKS_SAMPLE,
  type Classing,
  MAX_EXACT_BREAKS,
  type OrderStatistics,
  ranksFor
} from '../../../src/scales/classes.js';
import type {Basis} from '../../../src/scales/fit.js';
import {type Category, SAMPLE_ROWS, type Sample, toSample} from '../../../src/scales/sample.js';
import type {Subject} from '../../../src/spec/channels.js';
import {isContinuous} from '../../../src/spec/positions.js';
import type {Question} from './questions.js';

/** It yields questions, and is given each answer's columns. */
export type Inquiry<Result> = Generator<Question, Result, unknown[][]>;

const about = ({expr, params}: Subject) => ({subject: format(expr), params});

/** The least and the greatest finite value, or neither. */
export function* askRange(subject: Subject): Inquiry<number[]> {
  return (yield {kind: 'range', ...about(subject)}).flat().filter(end => end !== null) as number[];
}

/** The commonest first. Where a sample shows few repeats, its own values serve, and the engine groups no more. */
export function* askCategories(subject: Subject, rows: number): Inquiry<Category[]> {
  const share = SAMPLE_ROWS / rows;
  const [some] = yield {kind: 'categories', ...about(subject), share};
  const [all] =
    share < 1 && some.length < SAMPLE_ROWS * 0.9 ? yield {kind: 'categories', ...about(subject), share: 1} : [some];
  return all as Category[];
}

/** Of a table of `rows` rows. Numbers that are too sparse for a sample to find are stood for by their extremes. */
export function* askSample(subject: Subject, rows: number): Inquiry<Sample> {
  if (!isContinuous(subject.type)) return yield* askCategories(subject, rows);
  const [some] = yield {kind: 'sample', ...about(subject), share: SAMPLE_ROWS / rows};
  return toSample(some.length > 0 ? some : yield* askRange(subject), subject.type);
}

/** A pass over the table splits the values at about this many places. */
const LIMITS = 400;

/** The values between two limits. `first` is the rank of the least. */
interface Bin {
  first: number;
  count: number;
  least: number;
  greatest: number;
}

function* askBins(subject: Subject, limits: readonly number[]): Inquiry<Bin[]> {
  const sorted = [...new Set(limits)].sort((a, b) => a - b);
  const [counts, least, greatest] = (yield {kind: 'order', ...about(subject), limits: sorted}) as number[][];
  let next = 0;
  return counts.map((count, i) => {
    next += count;
    return {first: next - count, count, least: least[i], greatest: greatest[i]};
  });
}

/** The engine sorts nothing and holds nothing. Each pass cuts the bins that hold a wanted rank, until it is at an end of one. */
function* askOrderStatistics(subject: Subject, rows: number, classing: Classing): Inquiry<OrderStatistics> {
  const sample = classing.scheme === 'quantiles' ? ((yield* askSample(subject, rows)) as Float64Array) : [];
  let bins = yield* askBins(
    subject,
    range(0, sample.length, Math.ceil(sample.length / LIMITS)).map(i => sample[i])
  );
  const count = bins.reduce((total, bin) => total + bin.count, 0);
  if (classing.scheme === 'natural_breaks' && count > 0) {
    const share = count <= MAX_EXACT_BREAKS ? 1 : BREAKS_SAMPLE / count;
    const [some] = (yield {kind: 'sample', ...about(subject), share}) as number[][];
    return {count, values: Float64Array.from(share < 1 ? [bins[0].least, ...some, bins[0].greatest] : some).sort()};
  }
  const ranks = ranksFor(classing, count);
  const found = new Map<number, number>();
  for (;;) {
    const open = new Set<Bin>();
    for (const rank of ranks.filter(each => !found.has(each))) {
      const bin = bins.findLast(({first}) => first <= rank) as Bin;
      if (rank === bin.first) found.set(rank, bin.least);
      else if (rank >= bin.first + bin.count - 1 || bin.least === bin.greatest) found.set(rank, bin.greatest);
      else open.add(bin);
    }
    if (open.size === 0) return {count, values: ranks.map(rank => found.get(rank) as number)};
    const parts = Math.floor(LIMITS / open.size);
    const cuts = ({least, greatest}: Bin): number[] => [
      ...range(parts).map(i => least * (1 - i / parts) + greatest * (i / parts)),
      greatest
    ];
    bins = yield* askBins(subject, [...open].flatMap(cuts));
  }
}

/** What a scale is fitted to. */
export const askBasis = (subject: Subject, rows: number, classing?: Classing): Inquiry<Basis> =>
  classing ? askOrderStatistics(subject, rows, classing) : askSample(subject, rows);
