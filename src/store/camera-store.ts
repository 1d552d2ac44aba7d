import {computed, signal} from '@preact/signals-core';
import {Bounds} from '../camera/bounds.js';
import {type Camera, carryOver, fitCamera} from '../camera/camera.js';
import {View} from '../camera/view.js';
import type {Extent} from '../layers/fixed-point.js';
import {lastOf} from '../types/same.js';
import {type FilterResult, isDrawable, isPlot} from './result.js';

/** The camera that all layers share. It fits the data and the size until it is moved, or the data is replaced. */
export class CameraStore {
  readonly #size = signal<readonly number[] | undefined>(undefined);
  /** `axes` are those of the plot on which it was set. */
  readonly #chosen = signal<{camera: Camera; axes?: readonly Extent[]} | undefined>(undefined);
  readonly #lastView = lastOf<View>();

  /** Undefined until there is something to draw, and a picture with a size to draw it on. */
  readonly view = computed((): View | undefined => {
    const [results, size, chosen] = [this.results().filter(isDrawable), this.#size.value, this.#chosen.value];
    if (results.length === 0 || !size) return undefined;
    const isMap = !isPlot(results[0]);
    const bounds = results.reduce((all, each) => all.add(each.rows.whole?.bounds ?? each.bounds), new Bounds());
    const extents = bounds.extents(isMap);
    let camera = chosen?.camera ?? fitCamera(extents, isMap, size);
    const axes = results[0].placement?.points?.extents;
    if (!isMap && chosen?.axes && axes && axes !== chosen.axes) camera = carryOver(camera, chosen.axes, axes);
    const key = JSON.stringify([isMap, camera, size, extents[0]]);
    return this.#lastView([key], () => new View(isMap, camera, size, extents[0]));
  });

  /** `results` reads signals, and gives each layer's latest. */
  constructor(private readonly results: () => (FilterResult | undefined)[]) {}

  /** A picture that is off the page has no size, and keeps the one that it had. */
  resize(size: readonly number[]): void {
    if (!size.includes(0) && `${size}` !== `${this.#size.peek()}`) this.#size.value = size;
  }

  /** With no camera, it goes back to fitting the data. */
  move(camera: Camera | undefined): void {
    this.#chosen.value = camera && {camera, axes: this.results().find(isDrawable)?.placement?.points?.extents};
  }

  zoomBy(levels: number): void {
    const camera = this.view.peek()?.camera;
    if (camera) this.move({...camera, zoom: camera.zoom.map(level => level + levels)});
  }

  fit(bounds: Bounds): void {
    const view = this.view.peek();
    if (view && bounds.box) this.move(fitCamera(bounds.extents(view.isMap), view.isMap, view.size));
  }

  /** To be told just before a layer's result gives way to the next. */
  follow(before: FilterResult | undefined, after: FilterResult): void {
    if (!before) return;
    if (JSON.stringify(before.layer.position) !== JSON.stringify(after.layer.position)) this.move(undefined);
    else if (before.placement !== after.placement && !this.#chosen.peek()) {
      const hadPicture = isDrawable(before) && before.kept.length > (before.placement?.missing?.count ?? 0);
      if (before.rows.isComplete && hadPicture) this.move(this.view.peek()?.camera);
    }
  }
}
