/** Works out a tree's aggregates on a table. widget/wheredeck/aggregates.py gives the same values in a kernel. */
import {knownAggregates, valueFromText} from '../columns/known-aggregates.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Table} from '../columns/table.js';
import {type Aggregate, withAggregates} from '../functions/aggregates.js';
import {type Bound, type Constant, keyOf} from '../functions/bound.js';
import {checked} from '../functions/number-casts.js';
import {foldAll} from '../plan/planner.js';
import {WhereError} from '../predicate/diagnostics.js';
import {Selection} from '../selection/selection.js';
import {add, type Exact} from '../types/exact.js';
import {orderOf} from '../types/order.js';
import type {Value} from '../types/type.js';
import {cachedFor} from './inputs.js';
import {acceleratorsFor, compileRows} from './rows.js';
import type {RowLoop} from './scalar-loop.js';

/** For each block, the values that are not NULL, or fewer that have the same aggregate. For a count, their number. */
function* blocksOf({reduces, args}: Aggregate, table: Table, rows = Selection.all(table.numRows)): Generator<Value[]> {
  const expr = foldAll(args[0]);
  const reducer =
    reduces === 'quantile_disc' ? undefined : acceleratorsFor(table)?.acceleratedReducer(reduces, expr, table, rows);
  let loop: RowLoop | undefined;
  function rowByRow(start: number): Value[] {
    const values: Value[] = [];
    loop ??= compileRows(expr, table);
    loop(start, values);
    const kept = values.filter((value, i) => value !== null && rows.has(start + i));
    return reduces === 'count' ? [kept.length] : kept;
  }
  for (let start = 0; start < table.numRows; start += BLOCK_ROWS) yield reducer?.(start) ?? rowByRow(start);
}

/** The double nearest to the true total, whatever the order: Shewchuk's sum, as Python's `math.fsum` rounds it. */
function exactSum(blocks: Iterable<number[]>): number | null {
  const parts = new Float64Array(64);
  let [count, plain, isEmpty] = [0, 0, true];
  for (const block of blocks) {
    isEmpty &&= block.length === 0;
    for (let x of block) {
      plain += x;
      if (!Number.isFinite(plain)) continue;
      let kept = 0;
      for (let i = 0; i < count; i++) {
        const total = x + parts[i];
        const share = total - x;
        const error = x - (total - share) + (parts[i] - share);
        if (error !== 0) parts[kept++] = error;
        x = total;
      }
      parts[kept] = x;
      count = kept + 1;
    }
  }
  if (isEmpty || !Number.isFinite(plain)) return isEmpty ? null : plain;
  let [total, error] = [parts[--count], 0];
  while (count > 0 && error === 0) {
    const before = total;
    total += parts[--count];
    error = parts[count] - (total - before);
  }
  // Exactly half way, the parts that are left break the tie.
  const tipped = total + 2 * error;
  return count > 0 && Math.sign(error) === Math.sign(parts[count - 1]) && tipped - total === 2 * error ? tipped : total;
}

function sorted(blocks: Iterable<Value[]>, {type}: Bound, rows: number): ArrayLike<Value> {
  const numbers = new Float64Array(rows);
  const large: Value[] = [];
  let count = 0;
  for (const block of blocks) {
    for (const value of block) {
      if (typeof value === 'number') numbers[count++] = value;
      else large.push(value);
    }
  }
  const found = numbers.subarray(0, count).sort();
  return large.length === 0 ? found : [...found, ...large].sort(orderOf(type));
}

function reduce({reduces, type}: Aggregate, blocks: Iterable<Value[]>): Value {
  if (reduces === 'sum' && type.kind === 'float') return exactSum(blocks as Iterable<number[]>);
  const [order, sign] = [orderOf(type), reduces === 'min' ? -1 : 1];
  let result: Value = reduces === 'count' ? 0 : null;
  for (const block of blocks) {
    if (reduces === 'sum' || reduces === 'count')
      for (const value of block) result = add((result ?? 0) as Exact, value as Exact);
    else for (const value of block) if (result === null || order(value, result) * sign > 0) result = value;
  }
  return reduces === 'sum' && result !== null ? checked(type)(result as Exact) : result;
}

function compute(aggregate: Aggregate, table: Table, only?: Selection): Value {
  const [subject, share] = aggregate.args;
  if (!subject) return only?.count ?? table.numRows;
  const kept = <Result>(key: string, make: (blocks: Iterable<Value[]>) => Result): Result => {
    const run = (): Result => make(blocksOf(aggregate, table, only));
    return cachedFor(subject, table, key, run, only);
  };
  if (aggregate.reduces !== 'quantile_disc') return kept(keyOf(aggregate), blocks => reduce(aggregate, blocks));
  // The values stay in order, so that a slider on the share costs nothing.
  const values = kept(`sorted ${keyOf(subject)}`, blocks => sorted(blocks, subject, table.numRows));
  return values[Math.floor(((share as Constant).value as number) * values.length)] ?? null;
}

/** The tree with values in place of its aggregates, which are over `rows` if those are given. */
export function settled(root: Bound, table: Table, rows?: () => Selection | undefined): Bound {
  return withAggregates(root, aggregate => {
    const known = knownAggregates(table.columns);
    const only = rows?.();
    if (!known) return compute(aggregate, table, only?.count === table.numRows ? undefined : only);
    const text = known[keyOf(aggregate)];
    if (text !== undefined) return valueFromText(text, aggregate.type);
    const message =
      'This aggregate needs the whole table, and only some of its rows are here. Export it with rows="all".';
    throw new WhereError('unsupported', message, aggregate.span);
  });
}
