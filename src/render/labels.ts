/** The text on a picture: the layers' labels over their marks, and the outline's place names under them. */
import type {View} from '../camera/view.js';
import type {Column} from '../columns/column.js';
import {shownValue} from '../data/value-text.js';
import {svg} from '../dom/elements.js';
import {POLYGON} from '../geometry/shapes.js';
import {WORLD} from '../layers/fixed-point.js';
import type {Scene} from '../marks/mark.js';
import {anchorsOf} from './label-anchors.js';
import {BESIDE, LabelLayout, ON_TOP} from './label-layout.js';
import {loadPlaces} from './outline-data.js';

const MAX_LABELS = 400;
const MAX_LETTERS = 40;
/** Place names are kept this far apart, so that they stay in the background. */
const PLACE_GAP_PX = 30;
const PIXELS_PER_PLACE = 16_000;
/** How many of the world's places may be named at zoom 0. It grows with each level. */
const [FIRST_PLACES, GROWTH] = [16, 2.6];

/** A float's last digits are noise on a map. */
function textOf(column: Column, row: number): string | undefined {
  const value = column.type.kind === 'float' ? column.get(row) : undefined;
  if (Number.isNaN(value)) return undefined;
  const digits =
    Math.abs(value as number) < 1000
      ? {maximumSignificantDigits: 4}
      : {maximumFractionDigits: 0, useGrouping: Math.abs(value as number) >= 1e4};
  const text = typeof value === 'number' ? value.toLocaleString('en-US', digits) : shownValue(column, row);
  const letters = [...(text ?? '').trim()];
  return letters.length > MAX_LETTERS ? `${letters.slice(0, MAX_LETTERS - 1).join('')}…` : letters.join('');
}

/** Upper layers choose first. */
export function rowLabels(scenes: readonly Scene[], view: View, font: string): SVGElement[] {
  const layout = new LabelLayout(view.size, font);
  const labels: SVGElement[] = [];
  for (const scene of scenes.toReversed()) {
    for (const {row, pixel, radius, room} of scene.labels ? anchorsOf(scene, view) : []) {
      const text = labels.length < MAX_LABELS && textOf(scene.labels as Column, row);
      if (!text) continue;
      const width = layout.widthOf(text);
      // A label may overhang its polygon a little.
      if (room !== undefined && width > room * 1.5) continue;
      const fitsInside = radius === undefined || width < radius * 1.8;
      const label = layout.place(text, pixel, radius ?? 0, fitsInside ? ON_TOP : BESIDE);
      if (!label) continue;
      labels.push(label);
      const [x, y, half] = [...pixel, (radius ?? 0) * 0.6];
      if (radius) layout.reserve([x - half, y - half, x + half, y + half]);
    }
  }
  return labels;
}

/** Tells whether a pixel is near a polygon's box. A name there would be half hidden. */
function coverOf(scenes: readonly Scene[], view: View): (pixel: readonly number[]) => boolean {
  const CELL_PX = 16;
  const [across, down] = view.size.map(pixels => Math.ceil(pixels / CELL_PX));
  const covered = new Uint8Array(across * down);
  const project = view.projector;
  for (const {placement, bounds} of scenes) {
    const {boxes = [], shapes} = placement?.figures ?? {};
    for (const shift of bounds.box ? view.copiesOf(bounds.box) : []) {
      for (let part = 0; part * 4 < boxes.length; part++) {
        if (shapes?.kinds[part] !== POLYGON) continue;
        const [a, b] = [
          project(boxes[part * 4] + shift, boxes[part * 4 + 3]),
          project(boxes[part * 4 + 1] + shift, boxes[part * 4 + 2])
        ];
        const [left, right] = [Math.min(a[0], b[0]) / CELL_PX - 2, Math.max(a[0], b[0]) / CELL_PX + 3].map(x =>
          Math.max(0, Math.min(across, Math.floor(x)))
        );
        for (
          let y = Math.max(0, Math.floor(Math.min(a[1], b[1]) / CELL_PX));
          y < Math.min(down, Math.max(a[1], b[1]) / CELL_PX + 1);
          y++
        )
          covered.fill(1, y * across + left, y * across + right);
      }
    }
  }
  return ([x, y]) => covered[Math.floor(y / CELL_PX) * across + Math.floor(x / CELL_PX)] === 1;
}

export async function placeNames(scenes: readonly Scene[], view: View, font: string): Promise<SVGElement[]> {
  const places = (await loadPlaces()).slice(0, FIRST_PLACES * GROWTH ** view.camera.zoom[0]);
  const [layout, isCovered] = [new LabelLayout(view.size, font), coverOf(scenes, view)];
  const [left, bottom, right, top] = view.area;
  const parts: SVGElement[] = [];
  for (const {
    name,
    place: [east, y]
  } of places) {
    const x = east + Math.ceil((left - east) / WORLD) * WORLD;
    if (x > right || y < bottom || y > top) continue;
    const pixel = view.pixelAt([x, y]);
    const label = !isCovered(pixel) && layout.place(name, pixel, 1, BESIDE.slice(0, 2), PLACE_GAP_PX);
    if (label) parts.push(svg('path', {d: `M${pixel[0]} ${pixel[1] - 1.5}a1.5 1.5 0 1 0 .01 0`}), label);
    if (parts.length / 2 > (view.size[0] * view.size[1]) / PIXELS_PER_PLACE) break;
  }
  return parts;
}
