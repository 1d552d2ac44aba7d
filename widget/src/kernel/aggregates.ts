// The values of aggregates. Python works out those that a request needs, and then makes the request again.
import {type KnownAggregates, valueFromText} from '../../../src/columns/known-aggregates.js';
import {type Aggregate, withAggregates} from '../../../src/functions/aggregates.js';
import {type Bound, keyOf} from '../../../src/functions/bound.js';

export class AggregatesWanted extends Error {
  constructor(readonly wanted: ReadonlyMap<string, Aggregate>) {
    super();
  }
}

let known: KnownAggregates = {};
let used: Record<string, string | null> = {};

/** Starts a request. Gives the object that will list the values that it used. */
export function useAggregates(values: KnownAggregates = {}): KnownAggregates {
  [known, used] = [values, {}];
  return used;
}

/** The tree with values in place of its aggregates. */
export function settled(root: Bound): Bound {
  const wanted = new Map<string, Aggregate>();
  const result = withAggregates(root, aggregate => {
    const key = keyOf(aggregate);
    const text = known[key];
    if (text === undefined) return void wanted.set(key, aggregate);
    used[key] = text;
    return valueFromText(text, aggregate.type);
  });
  if (wanted.size > 0) throw new AggregatesWanted(wanted);
  return result;
}

/** In words that DuckDB and Spark share. `sql` is that of the value that it reads. */
export function aggregateSql({reduces, args: [, share]}: Aggregate, sql = '*'): string {
  if (share?.kind !== 'constant') return `${reduces}(${sql})`;
  return `percentile_disc(CAST('${share.value}' AS DOUBLE)) WITHIN GROUP (ORDER BY ${sql})`;
}
