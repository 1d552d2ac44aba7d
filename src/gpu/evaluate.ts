/** Runs a clause on the GPU if it can, and on the CPU if it cannot. The explorer and WhereExtension both use it. */
import type {Table} from '../columns/table.js';
import {scanPlan} from '../cpu/run.js';
import {atOnce} from '../cpu/work.js';
import type {Bound} from '../functions/bound.js';
import {type Analysis, childrenOf, type Plan, type PlanNode} from '../plan/nodes.js';
import {makePlan} from '../plan/planner.js';
import type {Selection} from '../selection/selection.js';
import {GpuUnavailable} from './columns.js';
import type {GpuFilter} from './filter.js';
import {isSoftware, MANY_ROWS} from './software.js';

export interface Evaluation {
  plan: Plan;
  analysis: Analysis;
  selection: Selection;
  /** Why the CPU ran it, though the GPU was wanted. */
  fallback?: string;
  /**
   * Present if the CPU gave `selection` so that the picture need not wait for a compile. It runs the clause on the
   * GPU, which is then ready for the next parameter, and gives that run's plan and figures.
   */
  warmUp?(): Promise<Evaluation>;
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

/** Calls `onGpu` at once. If that finds no GPU, no memory or a lost context, the CPU runs the clause. */
export async function withFallback(root: Bound, table: Table, onGpu: () => Promise<Evaluation>): Promise<Evaluation> {
  try {
    return await onGpu();
  } catch (error) {
    if (!(error instanceof GpuUnavailable)) throw error;
    return {...(await onCpu(root, table)), fallback: error.message};
  }
}

/** The quickest way to the selection, without blocking the page. `gpu` rejects with GpuUnavailable where there is none. */
export function evaluate(root: Bound, table: Table, gpu: () => Promise<GpuFilter>): Promise<Evaluation> {
  return withFallback(root, table, async () => {
    const filter = await gpu();
    const plan = makePlan(root, table.layoutOf, 'gpu');
    const tests = countTests(plan.root);
    if (isSoftware(filter.device) && table.numRows >= MANY_ROWS && tests < Infinity) return onCpu(root, table);
    const run = async (): Promise<Evaluation> => {
      const analysis: Analysis = new Map();
      await atOnce(filter.upload(plan, table, analysis));
      return {plan, analysis, selection: await filter.run(plan, table, analysis)};
    };
    if (filter.isCompiled(plan) || !(tests * table.numRows <= BRIEF_TESTS)) return run();
    return {...(await onCpu(root, table)), warmUp: () => withFallback(root, table, run)};
  });
}
