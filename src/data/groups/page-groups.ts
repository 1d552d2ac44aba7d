/** Groups the matching rows of a table in the page. */
import type {Column} from '../../columns/column.js';
import {readNumbers} from '../../columns/numbers.js';
import {BLOCK_ROWS} from '../../columns/storage.js';
import type {Table} from '../../columns/table.js';
import {atOnce, inSlices, type Work} from '../../cpu/work.js';
import type {Selection} from '../../selection/selection.js';
import type {Subject} from '../../spec/channels.js';
import {reducersIn} from '../../spec/measures.js';
import {lastOf} from '../../types/same.js';
import {channelColumn} from '../placement.js';
import type {Points} from '../point-positions.js';
import type {GroupQuery, Matches} from '../provider.js';
import {type Assignment, assign, byCategory} from './assign.js';
import {FIGURE_FOR, type Figures, type Groups, toGroups} from './groups.js';
import {RunningTotals} from './running-totals.js';

const SLICE_WORDS = 8192;

/** The greatest of each tally, or with a `sign` of -1 the least. */
function* extremes(
  {tallyOf, size}: Assignment,
  values: Float64Array,
  {words}: Selection,
  sign: number
): Work<Float64Array> {
  const found = new Float64Array(size + 1).fill(-Infinity);
  for (let word = 0; word < words.length; word++) {
    for (let bits = words[word]; bits !== 0; bits &= (bits - 1) | 0) {
      const row = word * 32 + 31 - Math.clz32(bits & ~(bits - 1));
      if (values[row] * sign > found[tallyOf[row]]) found[tallyOf[row]] = values[row] * sign;
    }
    if (word % SLICE_WORDS === 0) yield;
  }
  return found.map(value => value * sign);
}

function* numbersOf(column: Column): Work<Float64Array> {
  const values = new Float64Array(column.length);
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    values.set(readNumbers(column, start), start);
    yield;
  }
  return values;
}

const inputsOf = ({key, columns}: Subject, table: Table): unknown[] => [
  key,
  ...columns.map(name => table.column(name))
];

/** It keeps each row's group and the values that are reduced, so a new clause costs at most one pass over the kept rows. */
export class PageGroups {
  readonly #coarse = lastOf<Promise<Assignment>>();
  readonly #fine = lastOf<Promise<Assignment>>();
  /** One for each place among the layer's subjects. */
  readonly #values: ReturnType<typeof lastOf<Promise<Float64Array>>>[] = [];
  readonly #totals: ReturnType<typeof lastOf<Promise<RunningTotals>>>[] = [];

  async groups({keys, regions}: GroupQuery, {layer, rows: {exact}, kept, placement}: Matches): Promise<Groups> {
    const points = placement?.points as Points;
    const reducers = reducersIn(layer.values);
    const columnOf = (subject: Subject): Column => channelColumn({...subject, name: subject.key}, exact);
    const coarse = await this.#coarse([JSON.stringify(keys), points, regions], () =>
      inSlices(assign(keys, points, regions))
    );
    const category = reducers.find(({op}) => op === 'mode')?.subject;
    const assignment = category
      ? await this.#fine([coarse, ...inputsOf(category, exact)], () => inSlices(byCategory(coarse, columnOf(category))))
      : coarse;

    const numeric = reducers.filter(({op}) => op !== 'mode');
    const figures = new Map<string, Figures>();
    const sums = async (i: number, values?: Float64Array): Promise<Figures & {counts: Float64Array}> => {
      this.#totals[i] ??= lastOf();
      const totals = await this.#totals[i]([assignment, values], () => inSlices(RunningTotals.of(assignment, values)));
      return atOnce(totals.over(kept));
    };
    let counts: Float64Array | undefined;
    for (const [i, subject] of [...new Map(numeric.map(({subject}) => [subject.key, subject])).values()].entries()) {
      this.#values[i] ??= lastOf();
      const values = await this.#values[i](inputsOf(subject, exact), () => inSlices(numbersOf(columnOf(subject))));
      const found = await sums(i, values);
      const needs = (figure: string): boolean =>
        numeric.some(
          each => each.subject.key === subject.key && FIGURE_FOR[each.op as keyof typeof FIGURE_FOR] === figure
        );
      if (needs('min')) found.min = await inSlices(extremes(assignment, values, kept, -1));
      if (needs('max')) found.max = await inSlices(extremes(assignment, values, kept, 1));
      figures.set(subject.key, found);
      counts = found.counts;
    }
    counts ??= (await sums(0)).counts;
    return toGroups(keys, assignment.ids, {...assignment, counts, figures}, reducers);
  }
}
