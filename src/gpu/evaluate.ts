import type {Table} from '../columns/table.js';
import {scanPlan} from '../cpu/run.js';
import {atOnce, type Work} from '../cpu/work.js';
import type {Bound} from '../functions/bound.js';
import {type Analysis, childrenOf, type Plan, type PlanNode} from '../plan/nodes.js';
import {makePlan} from '../plan/planner.js';
import type {Selection} from '../selection/selection.js';
import {GpuUnavailable} from './columns.js';

export interface Gpu {
  /** It is drawn by the CPU's own cores. */
  readonly isSoftware: boolean;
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

async function onCpu(root: Bound, table: Table): Promise<Evaluation> {
  const analysis: Analysis = new Map();
  const plan = makePlan(root, table.layoutOf, 'cpu');
  return {plan, analysis, selection: await atOnce(scanPlan(plan, table, analysis))};
}

function reasonFor(error: unknown): string {
  if (error instanceof GpuUnavailable) return error.message;
  throw error;
}

/**
 * On the GPU if it can be. `gpu` rejects with GpuUnavailable where there is none. A picture that `isDensity` is counted
 * on the CPU and has no use for a bitmap on the GPU, whose pass, in software, takes several times as long.
 */
export async function evaluate(
  root: Bound,
  table: Table,
  gpu: () => Promise<Gpu>,
  isDensity = false
): Promise<Evaluation> {
  try {
    const filter = await gpu();
    const plan = makePlan(root, table.layoutOf, 'gpu');
    const tests = countTests(plan.root);
    if (isDensity && filter.isSoftware && tests < Infinity) return await onCpu(root, table);
    const analysis: Analysis = new Map();
    const run = async (): Promise<Selection> => {
      await atOnce(filter.upload(plan, table, analysis));
      return filter.run(plan, table, analysis);
    };
    if (filter.isCompiled(plan) || !(tests * table.numRows <= BRIEF_TESTS)) {
      return {plan, analysis, selection: await run()};
    }
    const evaluation = await onCpu(root, table);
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
    return {...(await onCpu(root, table)), fallback};
  }
}
