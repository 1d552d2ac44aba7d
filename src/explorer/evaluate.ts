import type {Table} from '../columns/table.js';
import {runPlan} from '../cpu/run.js';
import type {Bound} from '../functions/bound.js';
import {GpuUnavailable} from '../gpu/columns.js';
import {type Analysis, childrenOf, type Plan, type PlanNode} from '../plan/nodes.js';
import {makePlan} from '../plan/planner.js';
import type {Selection} from '../selection/selection.js';
import {inSlices, type Work} from './stats/slices.js';

export interface Gpu {
  isCompiled(plan: Plan): boolean;
  upload(plan: Plan, table: Table, analysis: Analysis): Work<void>;
  run(plan: Plan, table: Table, analysis: Analysis): Promise<Selection>;
}

export interface Evaluation {
  plan: Plan;
  analysis: Analysis;
  selection: Selection;
  /** Why the CPU ran it. */
  fallback?: string;
  /**
   * The CPU gave `selection` so that the picture need not wait for a compile. Once that is drawn, this runs the clause
   * on the GPU, which is then ready for the next parameter, and takes that run's plan and figures.
   */
  finish?(): Promise<void>;
}

/** The CPU makes this many tests of a value within about one frame. */
const BRIEF_TESTS = 1 << 23;

/** Infinite for a user's GLSL, which may have no CPU form. */
function countTests(node: PlanNode): number {
  if (node.kind === 'glsl') return Infinity;
  return childrenOf(node).reduce((total, child) => total + countTests(child), 0) || 1;
}

function onCpu(root: Bound, table: Table): Evaluation {
  const analysis: Analysis = new Map();
  const plan = makePlan(root, table.layoutOf, 'cpu');
  return {plan, analysis, selection: runPlan(plan, table, analysis)};
}

function reasonFor(error: unknown): string {
  if (error instanceof GpuUnavailable) return error.message;
  throw error;
}

/** On the GPU if it can be. `gpu` rejects with GpuUnavailable where there is none. */
export async function evaluate(root: Bound, table: Table, gpu: () => Promise<Gpu>): Promise<Evaluation> {
  try {
    const filter = await gpu();
    const plan = makePlan(root, table.layoutOf, 'gpu');
    const analysis: Analysis = new Map();
    const run = async (): Promise<Selection> => {
      const uploads = filter.upload(plan, table, analysis);
      if (!uploads.next().done) await inSlices(uploads);
      return filter.run(plan, table, analysis);
    };
    if (filter.isCompiled(plan) || !(countTests(plan.root) * table.numRows <= BRIEF_TESTS)) {
      return {plan, analysis, selection: await run()};
    }
    const evaluation = onCpu(root, table);
    evaluation.finish = async () => {
      const outcome = await run().then(
        () => ({plan, analysis}),
        error => ({fallback: reasonFor(error)})
      );
      Object.assign(evaluation, outcome, {finish: undefined});
    };
    return evaluation;
  } catch (error) {
    const fallback = reasonFor(error);
    return {...onCpu(root, table), fallback};
  }
}
