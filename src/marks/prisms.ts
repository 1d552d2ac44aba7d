/** Polygons and cells that `elevation` raises. */
import type {Layer} from '@deck.gl/core';
import type {Probe} from '../camera/view.js';
import {locate} from '../geometry/locate.js';
import type {Figures} from '../layers/figures.js';
import {PrismLayer} from '../layers/prism-layer.js';
import {type Colors, colorReader} from '../scales/colors.js';
import type {Selection} from '../selection/selection.js';
import type {DrawContext, Sizes} from './mark.js';

export interface Prisms {
  figures: Figures;
  kept: Selection;
  heights: Sizes;
}

export function drawPrisms(
  {figures, kept, heights, colors}: Prisms & {colors: Colors},
  opacity: number,
  {id, view}: DrawContext
): Layer {
  const look = {colorAt: colorReader(colors), colorKey: colors, heightCodes: heights.codes, tallest: view.tallest};
  return new PrismLayer({id: `${id}-prisms`, figures, selection: kept, opacity, ...look});
}

/** The greatest share of the tallest height, up to `top`, at which the line of sight is in a wall of the part. */
function wallHit(
  {shapes: {partStarts, ringStarts, xy}}: Figures,
  part: number,
  {place: [x, y], rise: [dx, dy]}: Probe,
  top: number
): number {
  let highest = -1;
  for (let ring = partStarts[part]; ring < partStarts[part + 1]; ring++) {
    for (let i = ringStarts[ring] * 2; i < ringStarts[ring + 1] * 2 - 2; i += 2) {
      const [edgeX, edgeY, fromX, fromY] = [xy[i + 2] - xy[i], xy[i + 3] - xy[i + 1], xy[i] - x, xy[i + 1] - y];
      const cross = dx * edgeY - dy * edgeX;
      const [height, along] = [(fromX * edgeY - fromY * edgeX) / cross, (fromX * dy - fromY * dx) / cross];
      if (along >= 0 && along <= 1 && height >= 0 && height <= top) highest = Math.max(highest, height);
    }
  }
  return highest;
}

/** The row whose roof or wall the line of sight meets first, which is where that line is highest. */
export function pickPrism({figures, kept, heights}: Prisms, probe: Probe): number | undefined {
  const {shapes, boxes, rows} = figures;
  const {
    place: [x, y],
    rise: [dx, dy]
  } = probe;
  let [highest, found]: [number, number?] = [0];
  for (let part = 0; part < rows.length; part++) {
    const row = rows[part];
    const top = heights.codes[row] / 255;
    const [roofX, roofY, at] = [x + dx * top, y + dy * top, part * 4];
    const isNear =
      Math.max(x, roofX) >= boxes[at] &&
      Math.min(x, roofX) <= boxes[at + 1] &&
      Math.max(y, roofY) >= boxes[at + 2] &&
      Math.min(y, roofY) <= boxes[at + 3];
    if (!isNear || !(top >= highest) || !kept.has(row)) continue;
    const height = locate({shapes, row}, roofX, roofY) >= 0 ? top : wallHit(figures, part, probe, top);
    if (height >= highest) [highest, found] = [height, row];
  }
  return found;
}
