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

const OF_ROWS = ['size', 'units', 'fill', 'stroke', 'strokeWidth', 'label'];

export const MARKS = {
  point: {doc: 'a dot for each row', isChoice: true, aggregates: false, takes: OF_ROWS},
  density: {
    doc: 'the exact count in each cell of 4 pixels, which hovering shows',
    isChoice: true,
    aggregates: true,
    takes: []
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
