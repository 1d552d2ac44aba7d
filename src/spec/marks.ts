/** The table of marks, as far as it is known without drawing. Each mark's code is a file in src/marks. */

export type GeometryKind = 'point' | 'line' | 'polygon';

export interface MarkDef {
  doc: string;
  /** The `mark` option can name it. The others are chosen by what the rows are. */
  isChoice: boolean;
  /** It draws groups of rows, and not the rows themselves. */
  aggregates: boolean;
  /** Which of the options that only some marks can use. */
  takes: readonly string[];
}

const OF_ROWS = ['size', 'units', 'fill', 'stroke', 'strokeWidth', 'label', 'elevation'];
const OF_CELLS = ['cell', 'size', 'elevation'];

export const MARKS = {
  point: {doc: 'a dot for each row', isChoice: true, aggregates: false, takes: OF_ROWS},
  density: {doc: 'square cells of 4 pixels', isChoice: true, aggregates: true, takes: OF_CELLS},
  grid: {doc: 'larger squares', isChoice: true, aggregates: true, takes: OF_CELLS},
  hexagon: {doc: 'hexagons', isChoice: true, aggregates: true, takes: OF_CELLS},
  h3: {doc: "H3's cells", isChoice: true, aggregates: true, takes: OF_CELLS},
  region: {doc: "another layer's polygons", isChoice: true, aggregates: true, takes: ['regions', 'elevation']},
  flow: {doc: 'an arrow for each pair of ends', isChoice: true, aggregates: true, takes: ['size']},
  track: {
    doc: 'lines that join the rows in order of time',
    isChoice: true,
    aggregates: false,
    takes: ['track', 'time', 'size', 'units', 'strokeWidth']
  },
  shape: {doc: 'lines, polygons and arcs', isChoice: false, aggregates: false, takes: OF_ROWS}
} as const satisfies Record<string, MarkDef>;

export type MarkName = keyof typeof MARKS;

/** The values of the `mark` option. */
export type MarkChoice = Exclude<MarkName, 'shape'>;

export const MARK_CHOICES = (Object.keys(MARKS) as MarkName[]).filter(
  (name): name is MarkChoice => MARKS[name].isChoice
);

/** The options that only some marks can use. */
export const MARK_SPECIFIC = new Set<string>(Object.values(MARKS).flatMap(({takes}) => takes));

/** The mark that a layer's options ask for. */
export const markIn = ({mark = 'point'}: {mark?: unknown}): MarkDef => MARKS[mark as MarkName];

export const aggregates = (values: {mark?: unknown}): boolean => markIn(values).aggregates;

/** Whether the rows are grouped and reduced. A plain density is only counted, on the grid of the view. */
export function isGrouped(values: {
  mark?: unknown;
  cell?: unknown;
  color?: unknown;
  size?: unknown;
  elevation?: unknown;
}): boolean {
  const {mark, cell, color, size, elevation} = values;
  return (
    aggregates(values) && (mark !== 'density' || typeof color === 'object' || (cell ?? size ?? elevation) !== undefined)
  );
}
