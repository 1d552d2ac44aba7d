/** The matching rows of each group, reduced. The page and an engine each make tallies, and this finishes them. */
import type {Category} from '../../scales/sample.js';
import type {Reducer} from '../../spec/measures.js';
import type {GroupKeys} from './keys.js';

/** A column for each part of the key. */
export type KeyColumns = readonly ArrayLike<number | string>[];

/** Of one subject's values that are neither NULL nor NaN, for each tally. Only those that a reducer needs are there. */
export interface Figures {
  present: ArrayLike<number>;
  sum?: ArrayLike<number>;
  min?: ArrayLike<number>;
  max?: ArrayLike<number>;
}

/** Rows are tallied by something finer than groups, if their commonest category is wanted, or if regions overlap. */
export interface Tallies {
  counts: ArrayLike<number>;
  /** By the subject's key. */
  figures: Map<string, Figures>;
  labels?: readonly (Category | null)[];
  /** The groups that a tally's rows are in. Without it, each tally is a group. */
  groupsOf?(tally: number): readonly number[];
}

/** A group may have no rows, since the page keeps the same groups whatever the clause. */
export interface Groups {
  keys: GroupKeys;
  ids: KeyColumns;
  counts: Float64Array;
  /** By the reducer's name. NaN or null where there are no values. */
  reduced: Map<string, Float64Array | (Category | null)[]>;
}

export const FIGURE_FOR = {sum: 'sum', avg: 'sum', min: 'min', max: 'max'} as const;

function eachMember({counts, groupsOf}: Tallies, visit: (tally: number, group: number) => void): void {
  for (let tally = 0; tally < counts.length; tally++) {
    if (counts[tally] === 0) continue;
    if (groupsOf) for (const group of groupsOf(tally)) visit(tally, group);
    else visit(tally, tally);
  }
}

function totals(tallies: Tallies, size: number, values: ArrayLike<number>): Float64Array {
  if (!tallies.groupsOf) return values as Float64Array;
  const sums = new Float64Array(size);
  eachMember(tallies, (tally, group) => {
    sums[group] += values[tally];
  });
  return sums;
}

function commonest(tallies: Tallies, size: number): (Category | null)[] {
  const byLabel = new Map<Category, Map<number, number>>();
  eachMember(tallies, (tally, group) => {
    const label = tallies.labels?.[tally] ?? null;
    if (label === null) return;
    const counts = byLabel.get(label) ?? new Map<number, number>();
    byLabel.set(label, counts.set(group, (counts.get(group) ?? 0) + tallies.counts[tally]));
  });
  const [most, labels] = [new Float64Array(size), new Array<Category | null>(size).fill(null)];
  for (const label of [...byLabel.keys()].sort()) {
    for (const [group, count] of byLabel.get(label) ?? [])
      if (count > most[group]) [most[group], labels[group]] = [count, label];
  }
  return labels;
}

function reduce(tallies: Tallies, size: number, {op, subject}: Reducer): Float64Array | (Category | null)[] {
  if (op === 'mode') return commonest(tallies, size);
  const figures = tallies.figures.get(subject.key) as Figures;
  const present = totals(tallies, size, figures.present);
  if (op === 'count') return present;
  const values = figures[FIGURE_FOR[op]] as ArrayLike<number>;
  if (op === 'sum' || op === 'avg')
    return totals(tallies, size, values).map((sum, group) =>
      present[group] === 0 ? Number.NaN : op === 'sum' ? sum : sum / present[group]
    );
  const ends = new Float64Array(size).fill(Number.NaN);
  eachMember(tallies, (tally, group) => {
    const isPassed = op === 'min' ? ends[group] <= values[tally] : ends[group] >= values[tally];
    if (figures.present[tally] > 0 && !isPassed) ends[group] = values[tally];
  });
  return ends;
}

export function toGroups(keys: GroupKeys, ids: KeyColumns, tallies: Tallies, reducers: readonly Reducer[]): Groups {
  const size = ids[0].length;
  const reduced = new Map(reducers.map(reducer => [reducer.name, reduce(tallies, size, reducer)]));
  return {keys, ids, counts: totals(tallies, size, tallies.counts), reduced};
}

/** The key of `regions` is each polygon's row, up to the last that any of the `sets` has. */
export function regionIds(sets: readonly (readonly number[])[]): KeyColumns {
  const size = sets.reduce((most, set) => Math.max(most, ...set.map(row => row + 1)), 0);
  return [Float64Array.from({length: size}, (_, row) => row)];
}
