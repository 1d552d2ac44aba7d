import type {View} from '../camera/view.js';
import {WHOLE_WORLD} from '../camera/world.js';
import {html, svg} from '../dom/elements.js';
import {boxesMeet} from '../geometry/measures.js';
import {OUTLINE_PARTS, type Trace} from './outline-data.js';

/** Between these zooms the outline fades, since closer in it would put harbours at sea. */
export const [FADE_ZOOM, LAST_ZOOM] = [7, 9];

type Layer = {kind: string; traces: Trace[]};

function pathOf({runs}: Trace, write: (x: number, y: number) => string): string {
  let path = '';
  for (const run of runs)
    for (let i = 0; i < run.length; i += 2) path += (i === 0 ? 'M' : 'L') + write(run[i], run[i + 1]);
  return path;
}

const flatPaths = new WeakMap<Trace, string>();

function flatPath(trace: Trace): string {
  if (!flatPaths.has(trace))
    flatPaths.set(
      trace,
      pathOf(trace, (x, y) => `${x.toFixed(3)},${y.toFixed(3)}`)
    );
  return flatPaths.get(trace) as string;
}

/** Land, borders and lakes under a map. As SVG they are painted only when the camera moves, never for a filter. */
export class LandOutline {
  readonly #land = svg('g');
  readonly element = html('div', 'outline', {'aria-hidden': 'true'}, svg('svg', {}, this.#land));
  /** What the paths were made for. */
  #drawn?: unknown;
  #layers: Layer[] = [];
  #wanted?: string;
  #view?: View;
  #loaded = Promise.resolve();

  /** Resolves when all that this zoom calls for is there. */
  show(view: View, isOn: boolean): Promise<void> {
    const zoom = view.isMap && isOn ? view.camera.zoom[0] : Infinity;
    const strength = Math.max(0, Math.min(1, (LAST_ZOOM - zoom) / (LAST_ZOOM - FADE_ZOOM)));
    this.element.style.display = strength > 0 ? '' : 'none';
    if (strength === 0) return Promise.resolve();
    if (view !== this.#view) {
      this.#view = view;
      this.element.style.opacity = String(strength);
      this.#draw(view);
    }
    const parts = OUTLINE_PARTS.filter(({zooms: [from, to]}) => zoom >= from && zoom < to);
    const wanted = `${parts.map(part => OUTLINE_PARTS.indexOf(part))}`;
    if (wanted !== this.#wanted) this.#loaded = this.#load(parts, wanted);
    return this.#loaded;
  }

  async #load(parts: readonly (typeof OUTLINE_PARTS)[number][], wanted: string): Promise<void> {
    this.#wanted = wanted;
    // The rows are worth showing without it, so a part of the bundle that fails to load is only reported.
    const layers = await Promise.all(parts.map(async ({kind, load}) => ({kind, traces: await load()}))).catch(
      reportError
    );
    if (!layers || wanted !== this.#wanted) return;
    [this.#layers, this.#drawn] = [layers, undefined];
    this.#draw(this.#view as View);
  }

  /** Seen from above, the paths stay as they are and only their transform changes. Perspective needs new ones. */
  #draw(view: View): void {
    const {pitch, zoom, center} = view.camera;
    const [copies, project] = [view.copiesOf(WHOLE_WORLD), view.projector];
    const [origin, east, north] = [
      [0, 0],
      [1, 0],
      [0, 1]
    ].map(([x, y]) => project(center[0] + x, center[1] + y));
    const [a, b, c, d] = [...east, ...north].map((pixels, i) => pixels - origin[i % 2]);
    const flat = `translate(${origin}) matrix(${[a, b, c, d, 0, 0]}) translate(${center.map(place => -place)})`;
    this.#land.setAttribute('transform', pitch ? '' : flat);
    this.#land.setAttribute('stroke-width', String(0.7 / (pitch ? 1 : 2 ** zoom[0])));
    const drawn = pitch ? view : `${copies}`;
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const copy = (shift: number): SVGElement => {
      const isSeen = ({box}: Trace): boolean =>
        !pitch || boxesMeet([box[0] + shift, box[1], box[2] + shift, box[3]], view.area);
      const write = (x: number, y: number): string => `${project(x + shift, y).map(at => at.toFixed(1))}`;
      const paths = this.#layers.flatMap(({kind, traces}) =>
        traces
          .filter(isSeen)
          .map(trace => svg('path', {class: `wheredeck-${kind}`, d: pitch ? pathOf(trace, write) : flatPath(trace)}))
      );
      return svg('g', {transform: `translate(${pitch ? 0 : shift})`}, ...paths);
    };
    this.#land.replaceChildren(...copies.map(copy));
  }
}
