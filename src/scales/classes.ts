/** The breaks between classes. A class takes in its upper bound and not its lower one, as in mapclassify. */
import {extent, quickselect, range} from 'd3-array';

export interface Classing {
  scheme: 'quantiles' | 'equal_interval' | 'natural_breaks' | 'bins';
  k: number;
}

/** Of a column's `count` finite values in ascending order, those at the ranks that `ranksFor` gives. */
export interface OrderStatistics {
  count: number;
  values: ArrayLike<number>;
}

/** Natural breaks are exact up to this many values. Beyond it, they are those of so many evenly spaced ones. */
export const [MAX_EXACT_BREAKS, BREAKS_SAMPLE] = [100_000, 10_000];

/** Where each inner quantile falls among the values. It may be between two. */
const quantileRanks = (k: number, count: number): number[] => range(1, k).map(i => (i * (count - 1)) / k);

/** In ascending order, from the least value's to the greatest's. */
export function ranksFor({scheme, k}: Classing, count: number): number[] {
  if (count === 0) return [];
  if (scheme === 'natural_breaks') {
    if (count <= MAX_EXACT_BREAKS) return range(count);
    return range(BREAKS_SAMPLE).map(i => Math.round((i * (count - 1)) / (BREAKS_SAMPLE - 1)));
  }
  const inner = scheme === 'quantiles' ? quantileRanks(k, count) : [];
  return [0, ...inner.flatMap(rank => [Math.floor(rank), Math.ceil(rank)]), count - 1].sort((a, b) => a - b);
}

/** It reorders `values`, but sorts no more of them than it must. */
export function orderStatistics(values: Float64Array, classing: Classing): OrderStatistics {
  const ranks = ranksFor(classing, values.length);
  if (ranks.length === 2) return {count: values.length, values: extent(values) as number[]};
  const select = (first: number, last: number, from: number, to: number): void => {
    if (first > last || from >= to) return;
    const middle = (first + last) >> 1;
    const rank = ranks[middle];
    if (rank >= from && rank <= to)
      quickselect(values as never, rank, from, to, (a, b) => (a as number) - (b as number));
    select(first, middle - 1, from, Math.min(to, rank - 1));
    select(middle + 1, last, Math.max(from, rank + 1), to);
  };
  if (ranks.length === values.length) values.sort();
  else select(0, ranks.length - 1, 0, values.length - 1);
  return {count: values.length, values: Float64Array.from(ranks, rank => values[rank])};
}

function quantiles(classing: Classing, {count, values}: OrderStatistics): number[] {
  const ranks = ranksFor(classing, count);
  return quantileRanks(classing.k, count).map(rank => {
    const [below, above] = [Math.floor(rank), Math.ceil(rank)].map(each => values[ranks.indexOf(each)]);
    return below + (above - below) * (rank % 1);
  });
}

/**
 * Fisher's classes, which have the least sum of squared deviations. The best start of the last class never moves left
 * as more values are taken, so each round is solved by halving, in n log n steps.
 */
function naturalBreaks(sorted: ArrayLike<number>, k: number): number[] {
  const [middle, span] = [sorted[sorted.length >> 1], sorted[sorted.length - 1] - sorted[0]];
  const distinct: number[] = [];
  // Running totals over the distinct values, which are centred and scaled to keep their squares exact enough.
  const [counts, sums, squares] = [[0], [0], [0]];
  for (let i = 0; i < sorted.length; i++) {
    if (sorted[i] !== sorted[i - 1]) {
      distinct.push(sorted[i]);
      for (const totals of [counts, sums, squares]) totals.push(totals[totals.length - 1]);
    }
    const value = (sorted[i] - middle) / span;
    counts[distinct.length]++;
    sums[distinct.length] += value;
    squares[distinct.length] += value * value;
  }
  if (distinct.length <= k) return distinct.slice(0, -1);
  const deviation = (from: number, to: number): number =>
    squares[to] - squares[from] - (sums[to] - sums[from]) ** 2 / (counts[to] - counts[from]);
  let costs = Float64Array.from(counts, (_, end) => deviation(0, end));
  const starts = range(1, k).map(classesBefore => {
    const [next, start] = [new Float64Array(costs.length).fill(Infinity), new Uint32Array(costs.length)];
    const solve = (first: number, last: number, least: number, most: number): void => {
      if (first > last) return;
      const end = (first + last) >> 1;
      for (let from = least; from <= Math.min(most, end - 1); from++) {
        const cost = costs[from] + deviation(from, end);
        if (cost < next[end]) [next[end], start[end]] = [cost, from];
      }
      solve(first, end - 1, least, start[end]);
      solve(end + 1, last, start[end], most);
    };
    solve(classesBefore + 1, distinct.length, classesBefore, distinct.length - 1);
    costs = next;
    return start;
  });
  const breaks: number[] = [];
  starts.reduceRight((end, start) => {
    breaks.unshift(distinct[start[end] - 1]);
    return start[end];
  }, distinct.length);
  return breaks;
}

/** The inner breaks, of which there are fewer where values repeat. `ends` are those of the scale. */
export function breaksOf(
  classing: Classing,
  statistics: OrderStatistics,
  [least, greatest]: readonly number[],
  bins: readonly number[] = []
): number[] {
  const {scheme, k} = classing;
  if (scheme === 'bins') return greatest > bins[bins.length - 1] ? [...bins] : bins.slice(0, -1);
  if (!(least < greatest)) return [];
  const breaks =
    scheme === 'quantiles'
      ? quantiles(classing, statistics)
      : scheme === 'natural_breaks'
        ? naturalBreaks(statistics.values, k)
        : range(1, k).map(i => least + i * ((greatest - least) / k));
  return [...new Set(breaks)].filter(bound => bound < greatest);
}
