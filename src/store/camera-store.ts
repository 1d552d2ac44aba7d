import {batch, computed, signal} from '@preact/signals-core';
import {Bounds} from '../camera/bounds.js';
import {type Camera, carryOver, fitCamera, placeOfValue, valueAt} from '../camera/camera.js';
import {type AxisUnits, cameraFrom, optionFor} from '../camera/camera-option.js';
import {View} from '../camera/view.js';
import {WORLD} from '../layers/fixed-point.js';
import {fromDrawn, type PlotAxis, toDrawn} from '../scales/axis.js';
import {Scheduler} from '../signals/scheduler.js';
import {GESTURE_MS, sleep} from '../signals/waiting.js';
import type {CameraOption} from '../spec/options/view.js';
import {lastOf} from '../types/same.js';
import {type FilterResult, isDrawable, isPlot} from './result.js';

const RAISED_PITCH = 45;

const unitsOf = (axis: PlotAxis): AxisUnits => ({
  toPlace: value => placeOfValue(axis.extent, toDrawn(axis, value)),
  toValue: place => fromDrawn(axis, valueAt(axis.extent, place))
});

/** A column that is made from others has one name, whichever they are. */
function placeKey({layer: {position, options}}: FilterResult): string {
  const {crs, h3, x, y, lon, lat} = options;
  return JSON.stringify([position, position?.kind === 'geometry' && [crs, h3, x, y, lon, lat]]);
}

/** The camera that all layers share. It fits the data and the size until it is set or moved, or the data is replaced. */
export class CameraStore {
  /** The `camera` option: what was last set, or where the user's last move came to rest. */
  readonly option = signal<CameraOption | null | undefined>(undefined);
  readonly #size = signal<readonly number[] | undefined>(undefined);
  /** Where it has been moved since the option was set. `axes` are those of the plot on which that was. */
  readonly #moved = signal<{camera: Camera; axes?: readonly PlotAxis[]} | undefined>(undefined);
  readonly #resting = new Scheduler();
  readonly #lastView = lastOf<View>();

  /** Undefined until there is something to draw, and a picture with a size to draw it on. */
  readonly view = computed((): View | undefined => {
    const [results, size, moved] = [this.#drawable, this.#size.value, this.#moved.value];
    if (results.length === 0 || !size) return undefined;
    const [isMap, axes] = [!isPlot(results[0]), this.#axes];
    let camera = moved?.camera;
    if (!camera) {
      const option = this.option.value;
      camera = fitCamera(this.#bounds(true).extents(isMap), isMap, size);
      // Heights cannot be seen from straight above.
      const tilt = results.some(({layer}) => layer.values.elevation) ? {pitch: RAISED_PITCH} : undefined;
      if (option || tilt) camera = cameraFrom({...tilt, ...option}, camera, size, axes?.map(unitsOf));
    } else if (moved?.axes && axes && axes !== moved.axes) {
      camera = carryOver(
        camera,
        moved.axes.map(({extent}) => extent),
        axes.map(({extent}) => extent)
      );
    }
    const [across] = this.#bounds(false).extents(isMap);
    const chosen = camera;
    return this.#lastView([JSON.stringify([isMap, camera, size, across])], () => new View(isMap, chosen, size, across));
  });

  /** How many rows the fitted view leaves out for being far from the rest. */
  readonly leftOut = computed((): number => {
    const view = this.view.value;
    if (!view || !this.isFitted) return 0;
    const [left, bottom, right, top] = view.area;
    const isSeen = ([x, y]: number[]): boolean =>
      y >= bottom && y <= top && x + Math.ceil((left - x) / WORLD) * WORLD <= right;
    return this.#drawable.flatMap(({bulk}) => bulk?.far ?? []).filter(place => !isSeen(place)).length;
  });

  /** `results` reads signals, and gives each layer's latest. */
  constructor(private readonly results: () => (FilterResult | undefined)[]) {}

  /** These read signals. */
  get isFitted(): boolean {
    const {lon, lat, zoom, bounds} = this.option.value ?? {};
    return !this.#moved.value && (lon ?? lat ?? zoom ?? bounds) === undefined;
  }

  /** What is in view now, even if that was fitted. */
  get current(): CameraOption | null {
    const view = this.view.value;
    return view ? optionFor(view, this.#axes?.map(unitsOf)) : (this.option.value ?? null);
  }

  get #drawable(): FilterResult[] {
    return this.results().filter(isDrawable);
  }

  get #axes(): readonly PlotAxis[] | undefined {
    return this.#drawable[0]?.placement?.points?.axes;
  }

  #bounds(withoutFarRows: boolean): Bounds {
    const each = this.#drawable.map(
      ({rows, bulk, bounds}) => rows.whole?.bounds ?? (withoutFarRows && bulk ? bulk.bounds : bounds)
    );
    return each.reduce((all, bounds) => all.add(bounds), new Bounds());
  }

  /** A picture that is off the page has no size, and keeps the one that it had. */
  resize(size: readonly number[]): void {
    if (!size.includes(0) && `${size}` !== `${this.#size.peek()}`) this.#size.value = size;
  }

  /** With null, it goes back to fitting the data. The option's own value changes nothing, so two views can be linked. */
  set(option: CameraOption | null): void {
    if (option && JSON.stringify(option) === JSON.stringify(this.option.peek())) return;
    this.#resting.cancel();
    batch(() => {
      if (option || this.option.peek()) this.option.value = structuredClone(option);
      this.#moved.value = undefined;
    });
  }

  /** A move by the user. The option follows when it pauses. */
  move(camera: Camera): void {
    this.#hold(camera);
    this.#resting.run(async abort => {
      await sleep(GESTURE_MS, abort);
      this.option.value = this.current;
    });
  }

  zoomBy(levels: number): void {
    const camera = this.view.peek()?.camera;
    if (camera) this.move({...camera, zoom: camera.zoom.map(level => level + levels)});
  }

  /** Goes back to fitting the data, with any far rows. */
  fitAll(): void {
    this.set(null);
    if (this.leftOut.peek() > 0) this.fit(this.#bounds(false));
  }

  fit(bounds: Bounds): void {
    const view = this.view.peek();
    if (view && bounds.box)
      this.move({...view.camera, ...fitCamera(bounds.extents(view.isMap), view.isMap, view.size)});
  }

  /** To be told just before a layer's result gives way to the next. */
  follow(before: FilterResult | undefined, after: FilterResult): void {
    if (!before) return;
    if (placeKey(before) !== placeKey(after)) {
      if (this.#moved.peek()) this.set(null);
    } else if (before.placement !== after.placement && !this.#moved.peek()) {
      const hadPicture = isDrawable(before) && before.kept.length > (before.placement?.missing?.count ?? 0);
      const camera = this.view.peek()?.camera;
      if (before.rows.isComplete && hadPicture && camera && this.isFitted) this.#hold(camera);
    }
  }

  dispose(): void {
    this.#resting.cancel();
  }

  #hold(camera: Camera): void {
    this.#moved.value = {camera, axes: this.#axes};
  }
}
