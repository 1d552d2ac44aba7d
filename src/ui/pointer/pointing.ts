import {shownValue} from '../../data/value-text.js';
import {commas} from '../../dom/elements.js';
import {WORLD} from '../../layers/fixed-point.js';
import type {Pixel} from '../../layers/mercator.js';
import {call, col, type Expr} from '../../predicate/expr.js';
import type {Picture} from '../../render/renderer.js';
import {sampleOf} from '../../scales/continuous.js';
import {type Chart, outlinesOf, regionFor} from '../../store/regions.js';
import type {Workspace} from '../panel.js';
import {Sketch, type Tool} from './sketch.js';
import {type Line, Tooltip} from './tooltip.js';

/** The pointer rests this long before a tooltip shows, so that passing over a map fetches no columns. */
const REST_MS = 60;

/** What the pointer does on the picture, apart from moving it: the tooltip, the box and the lasso. */
export class Pointing {
  readonly #tooltip = new Tooltip();
  readonly #sketch: Sketch;
  #resting?: ReturnType<typeof setTimeout>;
  #pointer?: Pixel;

  /** `spaces` are the layers, from the bottom up. */
  constructor(
    private readonly picture: Picture,
    private readonly spaces: readonly Workspace[]
  ) {
    const {frame} = picture;
    this.#sketch = new Sketch(frame, (tool, ring) => this.#select(tool, ring));
    frame.append(this.#sketch.element, this.#sketch.buttons, this.#tooltip.element);
    const follow = (event: PointerEvent): void => {
      const {left, top} = frame.getBoundingClientRect();
      const hovers = event.target instanceof HTMLCanvasElement && event.buttons === 0;
      this.#point(hovers ? [event.clientX - left, event.clientY - top] : undefined);
    };
    frame.addEventListener('pointermove', follow);
    frame.addEventListener('pointerup', follow);
    frame.addEventListener('pointerleave', ({pointerType}) => pointerType === 'touch' || this.#point(undefined));
    frame.addEventListener('keydown', ({key}) => key === 'Escape' && this.#point(undefined));
  }

  /** To be called when the rows or the camera may have changed. */
  show(): void {
    const chart = this.#chartOf(this.spaces[0]);
    const {params = {}} = this.spaces[0].live.settings.options;
    const used = new Set(this.spaces.flatMap(({live}) => live.settings.clause.params));
    this.#sketch.show(
      chart
        ? outlinesOf(
            chart,
            [...used].map(name => params?.[name])
          )
        : []
    );
    this.#sketch.buttons.hidden = this.spaces.every(({readOnly}) => readOnly);
    if (this.#pointer) this.#point(this.#pointer);
  }

  #point(pixel: Pixel | undefined): void {
    this.#pointer = pixel;
    if (!pixel) this.#tooltip.hide();
    if (!pixel || this.#resting) return;
    this.#resting = setTimeout(() => {
      this.#resting = undefined;
      if (this.#pointer) this.#tooltip.show(this.#pointer, this.#linesAt(this.#pointer));
    }, REST_MS);
  }

  #linesAt(pixel: Pixel): Line[] {
    const picked = this.picture.pick(...pixel);
    if (!picked) {
      const counts = this.spaces.map(({live}, layer) =>
        live.settings.tooltip.length > 0 ? this.picture.heat(layer).countAt(pixel) : 0
      );
      return counts.filter(Boolean).map(count => ['rows in this cell', commas(count)]);
    }
    const {live, shelf} = this.spaces[picked.layer];
    if (live.shown?.source !== live.source) return [];
    const columns = shelf.columns(live.settings.tooltip);
    return live.settings.tooltip.map((name, i) => [name, columns[i] ? shownValue(columns[i], picked.row) : '…']);
  }

  #chartOf({live: {shown, source}}: Workspace, toSelect = false): Chart | undefined {
    const {view} = this.picture;
    const position = shown?.settings.position;
    const points = shown?.marks?.points;
    if (!view || !position) return undefined;
    if (position.kind === 'plot') {
      return {...view, axes: points?.columns.map(({name, type}, i) => ({name, type, extent: points.extents[i]}))};
    }
    // A shape drawn on a flat map is planar, and planar functions refuse geography.
    const planar = (name: string): Expr =>
      source.fields.find(field => field.name === name)?.type.kind === 'geography'
        ? col(name).cast('GEOMETRY')
        : col(name);
    const geometry =
      position.kind === 'geometry' ? planar(position.column) : call('st_point', col(position.x), col(position.y));
    const shifts = view.copies.map(copy => (-copy / WORLD) * 360);
    const reaches360 =
      source.part?.wraps ?? (toSelect && points !== undefined && (sampleOf(points.columns[0]).at(-1) ?? 0) > 180);
    return {...view, map: {geometry, shifts, reaches360}};
  }

  /** Every layer gets the condition, and they share its shape. */
  #select(tool: Tool, ring: Pixel[]): void {
    const taken = this.spaces[0].live.settings.options.params ?? {};
    for (const space of this.spaces) {
      const chart = this.#chartOf(space, true);
      const region = chart && regionFor(chart, ring, tool === 'box', space.text, taken);
      if (region) space.rewrite(region.change, region.params);
    }
  }
}
