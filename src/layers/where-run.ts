import type {Texture} from '@luma.gl/core';
import type {WebGLDevice} from '@luma.gl/core/webgl';
import type {Table} from '../columns/table.js';
import {settled} from '../cpu/aggregates.js';
import {runPlan} from '../cpu/run.js';
import type {Bound} from '../functions/bound.js';
import {bitmapOf} from '../gpu/bitmap.js';
import {type Evaluation, withFallback} from '../gpu/evaluate.js';
import {GpuFilter} from '../gpu/filter.js';
import {makePlan} from '../plan/planner.js';
import type {Selection} from '../selection/selection.js';

/** One for each device, so that layers share uploads and programs. */
const filters = new WeakMap<WebGLDevice, GpuFilter>();

/** One clause run on one table. Its result can be drawn at once, before it has been read back. */
export class WhereRun {
  readonly done: Promise<Selection>;
  #selection?: Selection;
  #output?: Texture;

  constructor(
    private readonly device: WebGLDevice,
    root: Bound,
    readonly table: Table
  ) {
    this.done = this.#run(root);
  }

  /** On loan for one draw. Nothing if the run failed, or the context is lost. */
  get bitmap(): Texture | undefined {
    if (this.device.isLost) return undefined;
    return this.#selection ? bitmapOf(this.device, this.#selection) : this.#output;
  }

  async #run(clause: Bound): Promise<Selection> {
    const {device, table} = this;
    const root = settled(clause, table);
    const filter = filters.get(device) ?? new GpuFilter(device);
    filters.set(device, filter);
    const plan = makePlan(root, table.layoutOf, 'gpu');
    // No pass runs for a constant, so there is no texture to draw from meanwhile.
    if (plan.root.kind === 'constant') this.#selection = runPlan(plan, table);
    const lend = (output: Texture): void => {
      this.#output = output;
    };
    const onGpu = async (): Promise<Evaluation> => {
      try {
        return {plan, analysis: new Map(), selection: await filter.run(plan, table, undefined, lend)};
      } finally {
        this.#output = undefined;
      }
    };
    this.#selection ??= (await withFallback(root, table, onGpu)).selection;
    return this.#selection;
  }
}
