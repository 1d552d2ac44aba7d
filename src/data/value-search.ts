/** Finds a column's values from part of their text, however many there are. */
import {bind, bindValue} from '../binder/bind.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Table} from '../columns/table.js';
import {settled} from '../cpu/aggregates.js';
import {compileRows} from '../cpu/rows.js';
import {scanPlan} from '../cpu/run.js';
import type {Work} from '../cpu/work.js';
import {foldAll, makePlan} from '../plan/planner.js';
import {call, type Expr} from '../predicate/expr.js';
import type {Category} from '../scales/sample.js';
import type {Subject} from '../spec/channels.js';
import type {Value} from '../types/type.js';
import type {Summaries} from './provider.js';

/** A provider's list of a column's values is whole if it is shorter than this. A longer one may have been cut. */
const WHOLE_LIST = 5000;

/** The first few thousand different values among the rows that pass `where`, the commonest first. */
export function* valuesWhere(table: Table, subject: Subject, where: Expr, abort: AbortSignal): Work<Category[]> {
  const plan = makePlan(settled(bind(where, table.fields, subject.params).root, table), table.layoutOf, 'cpu');
  const scan = scanPlan(plan, table);
  let step = scan.next();
  for (; !step.done; step = scan.next()) yield abort.throwIfAborted();
  const readBlock = compileRows(
    foldAll(settled(bindValue(subject.expr, table.fields, subject.params).root, table)),
    table
  );
  const counts = new Map<Value, number>();
  for (let start = 0; start < table.numRows && counts.size < WHOLE_LIST; start += BLOCK_ROWS) {
    if (step.value.words.subarray(start / 32, (start + BLOCK_ROWS) / 32).every(word => word === 0)) continue;
    const values: Value[] = [];
    readBlock(start, values);
    for (const [i, value] of values.entries()) {
      if (step.value.has(start + i)) counts.set(value, (counts.get(value) ?? 0) + 1);
    }
    yield abort.throwIfAborted();
  }
  return [...counts].sort(([, a], [, b]) => b - a).map(([value]) => value as Category);
}

/** The values that hold `text` in any letter case: first any that is just that, then those that start with it. */
export function ranked<Item>(values: Iterable<Item>, text: string, textOf: (value: Item) => string = String): Item[] {
  const wanted = text.toLowerCase();
  const [equal, starting, holding]: Item[][] = [[], [], []];
  for (const value of values) {
    const own = textOf(value).toLowerCase();
    if (own.includes(wanted))
      (!own.startsWith(wanted) ? holding : wanted && own === wanted ? equal : starting).push(value);
  }
  return [...equal, ...starting, ...holding];
}

/** As `ranked`, from the whole column. With no text, they are its commonest values. */
export async function searchValues(
  summaries: Summaries,
  subject: Subject,
  text: string,
  abort: AbortSignal
): Promise<Category[]> {
  const common = await summaries.categories(subject);
  const isWhole = common.length < WHOLE_LIST && subject.expr.node.kind === 'column';
  if (text === '' || isWhole) return ranked(common, text);
  const asText = subject.type.kind === 'text' ? subject.expr : subject.expr.cast('VARCHAR');
  const literally = text.replace(/[%_!]/g, '!$&');
  let found: Category[] = [];
  // Where too many values match to list them all, a narrower search makes sure of the best ones.
  for (const pattern of [`%${literally}%`, `${literally}%`, literally]) {
    const more = await summaries.search(subject, call('ilike', asText, pattern, '!'), abort);
    found = found.concat(more);
    if (more.length < WHOLE_LIST) break;
  }
  return ranked(new Set(found), text);
}
