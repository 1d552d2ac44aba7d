import type {Table} from '../columns/table.js';
import {runPlan} from '../cpu/run.js';
import type {Bound} from '../functions/bound.js';
import {GpuUnavailable} from '../gpu/columns.js';
import type {Analysis, Plan} from '../plan/nodes.js';
import {makePlan} from '../plan/planner.js';
import type {Selection} from '../selection/selection.js';

export interface Gpu {
  run(plan: Plan, table: Table, analysis: Analysis): Promise<Selection>;
}

export interface Evaluation {
  plan: Plan;
  analysis: Analysis;
  selection: Selection;
  /** Why the CPU ran it. */
  fallback?: string;
}

/** On the GPU if it can be. `gpu` rejects with GpuUnavailable where there is none. */
export async function evaluate(root: Bound, table: Table, gpu: () => Promise<Gpu>): Promise<Evaluation> {
  const analysis: Analysis = new Map();
  try {
    const filter = await gpu();
    const plan = makePlan(root, table.layoutOf, 'gpu');
    return {plan, analysis, selection: await filter.run(plan, table, analysis)};
  } catch (error) {
    if (!(error instanceof GpuUnavailable)) throw error;
    const plan = makePlan(root, table.layoutOf, 'cpu');
    return {plan, analysis, selection: runPlan(plan, table, analysis), fallback: error.message};
  }
}
