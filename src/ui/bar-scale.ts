import type {Counts} from '../data/aggregate.js';

const SLIVER = 0.25;

/** The count that fills a chart, for the matching rows. Where they would be slivers, they get a scale of their own. */
export function matchingScale(matching: Counts | undefined, bins: number, tallest: number): number {
  const own = Math.max(1, ...(matching?.subarray(0, bins) ?? []));
  return own < tallest * SLIVER ? own : tallest;
}
