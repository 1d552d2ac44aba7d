/** The code of each mark in src/spec/marks.ts, and which of them draws a layer. */
import type {Placement} from '../data/placement.js';
import type {Rows} from '../data/rows.js';
import type {Source} from '../data/source.js';
import {H3} from '../geometry/h3.js';
import {MANY_ROWS} from '../gpu/software.js';
import {isGrouped, MARK_CHOICES, MARKS, type MarkChoice, type MarkName} from '../spec/marks.js';
import type {OptionValues} from '../spec/options.js';
import type {Position} from '../spec/positions.js';
import {librariesLoading, once} from '../types/on-demand.js';
import {isSpatial} from '../types/type.js';
import type {Mark} from './mark.js';
import {loadManyPoints, point} from './point.js';

const loadCells = once(async () => (await import('./groups/cells.js')).cells);

/** Points are in the first picture's code, and the other marks load on demand. */
export const LOAD_MARK: Record<MarkName, () => Promise<Mark>> = {
  point: async () => point,
  density: once(async () => (await import('./groups/density.js')).density),
  grid: loadCells,
  hexagon: loadCells,
  async h3() {
    H3.request();
    await librariesLoading();
    return loadCells();
  },
  region: loadCells,
  flow: once(async () => (await import('./groups/flow.js')).flow),
  track: once(async () => (await import('./track.js')).track),
  shape: once(async () => (await import('./shape.js')).shape)
};

/** Past this many rows, points mostly cover each other, and take long to draw. */
const MAX_POINT_ROWS = 2_000_000;

/** The marks that the user may choose between for these rows. */
export function markChoices(position: Position | undefined, placement: Placement | undefined): readonly MarkChoice[] {
  if (position?.kind === 'arc') return ['flow'];
  const unfit = position?.kind === 'plot' ? ['flow', 'h3', 'region'] : ['flow'];
  return placement?.points ? MARK_CHOICES.filter(name => !unfit.includes(name)) : [];
}

/** Loads the code that the schema shows will be needed, while the rows load. A failure is reported when it is wanted. */
export function preloadMark({position}: {position?: Position}, {fields, numRows}: Source): void {
  const column = position?.kind === 'geometry' && position.column;
  const isOfShapes = fields.some(({name, type}) => name === column && isSpatial(type) && type.hasNoPoints);
  if (isOfShapes) LOAD_MARK.shape().catch(() => {});
  else if (position && numRows >= MANY_ROWS) loadManyPoints().catch(() => {});
}

export function markFor(rows: Rows, placement: Placement | undefined, values: OptionValues): MarkName {
  if (!placement?.points) return placement?.figures ? 'shape' : 'point';
  if (rows.areWithheld) return isGrouped(values) ? (values.mark as MarkName) : 'density';
  const isStyled = ['color', ...MARKS.point.takes].some(name => name in values);
  const isCrowded = (rows.source.only?.count ?? rows.source.numRows) > MAX_POINT_ROWS && !isStyled;
  return values.mark ?? (isCrowded ? 'density' : 'point');
}
