import type {Signal} from '@preact/signals-core';
import type {Evaluation} from '../gpu/evaluate.js';
import type {Mark, Scene} from '../marks/mark.js';
import type {MarkName} from '../spec/marks.js';

/** What one run of a layer's clause gave, and how it is to be drawn. */
export interface FilterResult extends Scene {
  markName: MarkName;
  mark: Mark;
  /** It changes if the GPU runs the clause after the CPU has. */
  evaluation: Signal<Evaluation>;
  /** Changes are coming faster than they can be drawn, so a preview will do for now. */
  isInGesture: boolean;
}

export const isDrawable = (result: FilterResult | undefined): result is FilterResult =>
  result?.placement !== undefined && !result.placement.problem;

export const isPlot = ({layer}: FilterResult): boolean => layer.position?.kind === 'plot';
