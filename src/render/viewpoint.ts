import {WORLD} from '../layers/fixed-point.js';
import type {Scene} from '../marks/scene.js';
import {lastOf, same} from '../types/same.js';
import {Bounds} from './bounds.js';
import {type Camera, carryOver, fitCamera} from './camera.js';

export const isPlot = (scene: Scene | undefined): boolean => scene?.settings.position?.kind === 'plot';

/** The camera that all layers share. It follows the data and the size until it is moved, or the data is replaced. */
export class Viewpoint {
  camera?: Camera;
  /** How far east each copy of the world that is drawn lies. There are several if the data crosses the antimeridian. */
  copies: readonly number[] = [0];
  #fitted = true;
  #fittedTo?: unknown[];
  #bounds = lastOf<Bounds>();

  /** With no camera, it goes back to fitting the data. */
  move(camera: Camera | undefined): void {
    this.camera = camera;
    this.#fitted = !camera;
    this.#fittedTo = undefined;
  }

  /** Lets go of the data. */
  clear(): void {
    this.move(undefined);
    this.#bounds = lastOf();
  }

  /** To be told when a layer's scene gives way to the next. */
  follow(before: Scene | undefined, after: Scene): void {
    if (!before) return;
    if (JSON.stringify(before.settings.position) !== JSON.stringify(after.settings.position)) this.#fitted = true;
    else if (before.marks && after.marks && before.marks !== after.marks && this.camera) {
      const hadPicture = before.rows > (before.marks.missing?.count ?? 0) && !before.marks.problem;
      if (before.complete && hadPicture) this.#fitted = false;
      const [from, to] = [before.marks.points, after.marks.points];
      if (isPlot(after) && from && to && from.extents !== to.extents)
        this.camera = carryOver(this.camera, from.extents, to.extents);
    }
  }

  /** The camera for a frame of these scenes. */
  settle(scenes: readonly Scene[], size: readonly number[]): Camera {
    const isMap = !isPlot(scenes[0]);
    const keys = scenes.flatMap(({marks, source}) => [marks, source.only]);
    // A plot of every row spans the world square.
    const bounds =
      isMap || scenes[0].source.only
        ? this.#bounds(keys, () =>
            scenes.reduce(
              (all, {marks = {}, source}) => (source.part ? all.addBox(source.part.box) : all.add(marks, source.only)),
              new Bounds()
            )
          )
        : undefined;
    const fittedTo = [...keys, ...size];
    if (!this.camera || (this.#fitted && !same(fittedTo, this.#fittedTo))) {
      this.camera = fitCamera(bounds, isMap, size);
    }
    this.#fittedTo = this.#fitted ? fittedTo : undefined;
    this.copies = isMap && bounds?.wraps ? [0, -WORLD, WORLD] : [0];
    return this.camera;
  }
}
