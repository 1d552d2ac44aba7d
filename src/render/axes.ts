import {valueAt} from '../camera/camera.js';
import type {View} from '../camera/view.js';
import type {Points} from '../data/point-positions.js';
import {svg} from '../dom/elements.js';
import type {Extent} from '../layers/fixed-point.js';
import {axisTicks} from '../scales/axis.js';
import {titleOf} from '../scales/labels.js';
import {same} from '../types/same.js';

const PIXELS_PER_TICK = [110, 60];
/** A category's name is cut short to fit: by its share of the width, or to this many letters beside the plot. */
const [PIXELS_PER_LETTER, MAX_LETTERS] = [6.5, 12];

/** Grid lines, ticks and titles. It lies exactly under the canvas, and its labels spill into the margins. */
export class Axes {
  readonly element = svg('svg', {class: 'wheredeck-axes'});
  #shown: unknown[] = [];

  show(points: Points | undefined, view: View): void {
    const {area, size} = view;
    const keys = [points?.axes, points && view];
    if (same(keys, this.#shown)) return;
    this.#shown = keys;
    const [width, height] = size;
    const parts = points?.axes?.flatMap((column, axis) => {
      const {extent} = column;
      const seen: Extent = [valueAt(extent, area[axis]), valueAt(extent, area[axis + 2])];
      const marks = axisTicks(column, seen, Math.max(2, size[axis] / PIXELS_PER_TICK[axis]));
      const room = axis === 0 ? Math.max(3, width / marks.length / PIXELS_PER_LETTER) : MAX_LETTERS;
      const ticks = marks.flatMap(({value, label: whole}) => {
        const label = column.bands && whole.length > room ? `${whole.slice(0, room - 1)}…` : whole;
        const along = ((value - seen[0]) / (seen[1] - seen[0])) * size[axis];
        const at = Math.floor(axis === 0 ? along : height - along) + 0.5;
        if (axis === 0) {
          return [
            svg('line', {x1: at, x2: at, y2: height}),
            svg('text', {x: at, y: height + 15, 'text-anchor': 'middle'}, label)
          ];
        }
        const squeezed = label.length > 10 ? {textLength: 60, lengthAdjust: 'spacingAndGlyphs'} : undefined;
        return [
          svg('line', {y1: at, y2: at, x2: width}),
          svg('text', {x: -6, y: at + 4, 'text-anchor': 'end', ...squeezed}, label)
        ];
      });
      const title =
        axis === 0
          ? svg(
              'text',
              {class: 'wheredeck-title', x: width, y: height + 32, 'text-anchor': 'end'},
              `${titleOf(column)} →`
            )
          : svg('text', {class: 'wheredeck-title', x: -56, y: -9}, `↑ ${titleOf(column)}`);
      return [...ticks, title];
    });
    this.element.replaceChildren(...(parts ?? []));
  }
}
