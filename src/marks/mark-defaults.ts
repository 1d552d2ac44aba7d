/** The sizes that points and lines share. */
import type {Scene} from './mark.js';

/** Diameters or widths in pixels, for the least and the greatest size code. */
export interface Sizes {
  size: number;
  maxSize: number;
  opacity: number;
}

/** From 1 down towards 0 as more rows are kept, so that a crowd has shape and a few matches can be found. */
export const sparseness = ({rows, kept}: Scene): number =>
  Math.min(1, (500 / ((kept.count * rows.source.numRows) / (kept.length || 1))) ** 0.2);

/** The sizes for a `size` option that is a number of pixels. */
export function givenSizes({layer: {values}}: Scene): Sizes | undefined {
  return typeof values.size === 'number' ? {size: values.size, maxSize: values.size, opacity: 1} : undefined;
}

export const sizeAt = ({size, maxSize}: Sizes, {sizeCodes}: Scene, row: number): number =>
  size + ((maxSize - size) * (sizeCodes?.[row] ?? 0)) / 255;
