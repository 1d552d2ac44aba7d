import type {Column} from '../columns/column.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import {type Bound, keyOf} from '../functions/bound.js';
import type {Analysis, Figures, Input, LookupTest, Plan, PlanNode} from '../plan/nodes.js';
import {makePlan} from '../plan/planner.js';
import {Selection, wordsFor} from '../selection/selection.js';
import type {Value} from '../types/type.js';
import {clear, countSet, intersect, intersectWords, isAnySet, withCopy, withRows} from './bitmaps.js';
import type {Columns} from './columns.js';
import {cached, type Lookup} from './inputs.js';
import {Leaves, type Step} from './leaves.js';

function all(steps: Step[]): Step {
  const step: Step = (live, start) => {
    for (let i = 0; i < steps.length && (i === 0 || isAnySet(live)); i++) steps[i](live, start);
  };
  const bounded = steps.filter(({keepsBlock}) => keepsBlock);
  if (bounded.length === 0) return step;
  step.keepsBlock = start => {
    let keeping = 0;
    for (const {keepsBlock} of bounded) {
      const keeps = keepsBlock?.(start);
      if (keeps === false) return false;
      if (keeps) keeping++;
    }
    return keeping === steps.length || undefined;
  };
  return step;
}

/** The rows that none of the steps keeps. Each step sees only the rows that are still undecided. */
function none(steps: Step[]): Step {
  return all(
    steps.map(
      step => (live, start) =>
        withCopy(live, kept => {
          step(kept, start);
          intersect(live, kept, -1);
        })
    )
  );
}

class Compiler {
  readonly #leaves: Leaves;

  constructor(
    table: Columns,
    private readonly analysis?: Analysis
  ) {
    this.#leaves = new Leaves(
      table,
      lookupFor,
      analysis && (input => this.#figures(input, {rows: 0, bytes: 0, skipped: 0, ms: 0}))
    );
  }

  #figures<T extends Figures>(node: PlanNode | Input, zero: T): T {
    if (!this.analysis?.has(node)) this.analysis?.set(node, zero);
    return this.analysis?.get(node) as T;
  }

  compile(node: PlanNode): Step {
    const step = this.#step(node);
    if (!this.analysis) return step;
    const figures = this.#figures(node, {rows: 0, ms: 0});
    return (live, start) => {
      const began = performance.now();
      step(live, start);
      figures.ms += performance.now() - began;
      figures.rows += countSet(live);
    };
  }

  #step(node: PlanNode): Step {
    switch (node.kind) {
      case 'all':
        return all(node.children.map(child => this.compile(child)));
      case 'any':
        return none([none(node.children.map(child => this.compile(child)))]);
      case 'invert':
        return none([this.compile(node.child)]);
      case 'constant':
        return node.keep ? () => {} : clear;
      case 'glsl':
        throw new TypeError('A plan for the GPU cannot run on the CPU.');
      default:
        return this.#leaves[node.kind](node as never);
    }
  }
}

/** Writes one block's part of `words`, which starts clear, and gives how many rows it kept. */
function scanBlock(step: Step, start: number, rows: number, words: Int32Array, among?: Selection): number {
  return withRows(rows, (live, own) => {
    const first = start / 32;
    if (among) intersectWords(live, among.words.subarray(first, first + own.length));
    if (!among || isAnySet(live)) step(live, start);
    const count = countSet(live);
    if (count > 0) words.set(rows < BLOCK_ROWS ? own.subarray(0, wordsFor(rows)) : own, first);
    return count;
  });
}

/**
 * One pass over the table: each block goes through every test while it is in the cache, and nothing is
 * stored but the answer's bits. Only rows in `among` can be kept. It yields wherever it may be paused.
 */
export function* scanPlan(
  plan: Plan,
  table: Columns,
  analysis?: Analysis,
  among?: Selection
): Generator<void, Selection> {
  const step = new Compiler(table, analysis).compile(plan.root);
  const {numRows} = table;
  const words = new Int32Array(wordsFor(numRows));
  let count = 0;
  for (let start = 0; start < numRows; start += BLOCK_ROWS) {
    const [rows, keeps] = [Math.min(BLOCK_ROWS, numRows - start), step.keepsBlock?.(start)];
    if (keeps && !among) {
      words.fill(-1, start / 32, (start + BLOCK_ROWS) / 32);
      count += rows;
    } else if (keeps !== false) count += scanBlock(step, start, rows, words, among);
    if (keeps === undefined || start % (64 * BLOCK_ROWS) === 0) yield;
  }
  return new Selection(words, numRows, count);
}

/** The same, at one go. */
export function runPlan(...args: Parameters<typeof scanPlan>): Selection {
  const scan = scanPlan(...args);
  for (;;) {
    const step = scan.next();
    if (step.done) return step.value;
  }
}

/** The expression's value in a row where every column is NULL. */
function valueOnNull(node: Bound): Value {
  if (node.kind !== 'call') return node.kind === 'constant' ? node.value : null;
  const values = node.args.map(valueOnNull);
  return !node.seesNulls && values.includes(null) ? null : node.compile(node.args)(...values);
}

/** The answer for each label of a dictionary, found by running the test on the labels as a table. */
export function lookupFor({input, expr, negated}: LookupTest, table: Columns): Lookup {
  const column = table.column(input.path);
  const labels = column.labels as Column;
  return cached(column, `lookup ${negated} ${keyOf(expr)}`, () => {
    const plan = makePlan(expr, () => labels.layout, 'cpu', negated);
    return {
      bits: runPlan(plan, {numRows: labels.length, column: () => labels}).words,
      whenNull: valueOnNull(expr) === !negated
    };
  });
}
