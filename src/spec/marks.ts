/** The table of marks, as far as it is known without drawing. Each mark's code is a file in src/marks. */
import type {Position} from './positions.js';

export interface MarkDef {
  doc: string;
  /** What it draws. Geometry is `points` if every row is a single point, and arcs are `shapes`. */
  draws: 'points' | 'shapes';
  /** It draws counts of rows, and not the rows themselves. */
  aggregates: boolean;
}

export const MARKS = {
  point: {doc: 'a dot for each row', draws: 'points', aggregates: false},
  density: {doc: 'the exact count in each cell of 4 pixels, which hovering shows', draws: 'points', aggregates: true},
  shape: {doc: 'lines, polygons and arcs', draws: 'shapes', aggregates: false}
} as const satisfies Record<string, MarkDef>;

export type MarkName = keyof typeof MARKS;

/** The values of the `mark` option. Shapes have one mark, so there is nothing to choose. */
export type MarkChoice = Exclude<MarkName, 'shape'>;

export const MARK_CHOICES = (Object.keys(MARKS) as MarkName[]).filter(
  (name): name is MarkChoice => MARKS[name].draws === 'points'
);

/** Whether the rows may be points. For geometry, that is known only once it has been read. */
export const mayBePoints = (position: Position | undefined): boolean => position?.kind !== 'arc';
