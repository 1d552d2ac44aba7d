/** The code of each mark in src/spec/marks.ts, and which of them draws a layer. */
import type {Placement} from '../data/placement.js';
import type {Rows} from '../data/rows.js';
import {MARK_CHOICES, MARKS, type MarkChoice, type MarkName} from '../spec/marks.js';
import type {OptionValues} from '../spec/options.js';
import type {Mark} from './mark.js';
import {point} from './point.js';

/** Points are in the first picture's code, and the other marks load on demand. */
export const LOAD_MARK: Record<MarkName, () => Promise<Mark>> = {
  point: async () => point,
  density: async () => (await import('./density.js')).density,
  shape: async () => (await import('./shape.js')).shape
};

/** Past this many rows, points mostly cover each other, and take long to draw. */
const MAX_POINT_ROWS = 2_000_000;

/** The marks that the user may choose between for these rows. */
export const markChoices = (rows: Rows, placement: Placement | undefined): readonly MarkChoice[] =>
  placement?.points && !rows.areWithheld ? MARK_CHOICES : [];

export function markFor(rows: Rows, placement: Placement | undefined, values: OptionValues): MarkName {
  if (!placement?.points) return placement?.figures ? 'shape' : 'point';
  if (rows.areWithheld) return 'density';
  const isStyled = ['color', ...MARKS.point.takes].some(name => name in values);
  const isCrowded = (rows.source.only?.count ?? rows.source.numRows) > MAX_POINT_ROWS && !isStyled;
  return values.mark ?? (isCrowded ? 'density' : 'point');
}
