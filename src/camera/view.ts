import {MapView, OrthographicView, type Viewport} from '@deck.gl/core';
import type {Box} from '../geometry/measures.js';
import {unitsOf} from '../layers/clip.js';
import {type Extent, WORLD} from '../layers/fixed-point.js';
import {degreesAt} from '../layers/mercator.js';
import {MAX_PITCH, MAX_ZOOM, MIN_ZOOM} from '../spec/options/view.js';
import type {Camera} from './camera.js';
import {shiftsInto, wrapped} from './world.js';

/** From the top left of the picture. */
export type Pixel = readonly [number, number];

/** A place on the world square, and the pixels that a step of one unit east and north covers there. */
export interface Probe {
  place: readonly number[];
  east: readonly number[];
  north: readonly number[];
  /** How far the line of sight moves over the ground, as it rises to the view's `tallest` height. */
  rise: readonly number[];
  /** How many pixels a point or a line may be missed by, and still be picked. */
  slack: number;
}

/** A mark whose centre is this far outside the picture may still reach into it. */
const MARGIN_PX = 128;
const TALLEST_SHARE = 0.28;
/** Rounding puts data that was cut at the antimeridian a little past it. */
const OVERHANG = 0.01;

/** Normalising would forbid a view taller than the world, which a fitted one may be. */
const CONTROLLER = {dragRotate: false, touchRotate: false, inertia: false, normalize: false};
const MAP = new MapView({id: 'map', controller: {...CONTROLLER, keyboard: {rotateSpeedX: 0, rotateSpeedY: 0}}});
const TILTING = {...CONTROLLER, dragRotate: true, touchRotate: true};
const TILTED_MAP = new MapView({id: 'map', controller: TILTING});
const PLOT = new OrthographicView({id: 'plot', flipY: false, controller: CONTROLLER});

/**
 * A camera on a picture of some size, through deck.gl's viewport. It alone knows which copies of the world are
 * shown, so everything that draws, picks, outlines or asks an engine goes through it.
 */
export class View {
  readonly camera: Camera;
  /** The box around what is seen. On a map, its sides may lie on other copies of the world. */
  readonly area: Box;
  readonly #viewport: Viewport;
  readonly #repeats: boolean;

  /** `across` is the stretch of the world square that the data spans. */
  constructor(
    readonly isMap: boolean,
    camera: Camera,
    readonly size: readonly number[],
    across: Extent = [0, WORLD]
  ) {
    const [width, height] = size;
    this.camera = isMap ? {...camera, center: [wrapped(camera.center[0]), camera.center[1]]} : camera;
    const {view, state} = this.deckView(0);
    this.#viewport = (view as MapView).makeViewport({width, height, viewState: state as never}) as Viewport;
    this.area = this.#areaWithin(0);
    // Zoomed out so far that the world would be seen twice, one copy is enough if all the data shows on it.
    const [left, right] = [Math.max(this.area[0], -OVERHANG), Math.min(this.area[2], WORLD + OVERHANG)];
    this.#repeats = isMap && !(this.seesWholeWorld && left <= across[0] && across[1] <= right);
  }

  /** Whether a map is zoomed out so far that it is as wide as the world. */
  get seesWholeWorld(): boolean {
    return this.isMap && this.area[2] - this.area[0] >= WORLD;
  }

  /** The height of the tallest thing that `elevation` raises, on the world square. It is the same share of any picture. */
  get tallest(): number {
    return (this.size[1] * TALLEST_SHARE) / 2 ** this.camera.zoom[0];
  }

  /** How far east each copy of `box` that shows has been moved. A plot has one copy. */
  copiesOf(box: Box): number[] {
    if (!this.#repeats) return [0];
    const margin = MARGIN_PX / 2 ** this.camera.zoom[0];
    const [left, bottom, right, top] = this.area;
    return shiftsInto([left - margin, bottom, right + margin, top], box);
  }

  /** What shows of each copy of `box`, and `margin` pixels around that, as areas of the world square itself. */
  areasOn(box: Box, margin: number): Box[] {
    const [left, bottom, right, top] = this.#areaWithin(margin);
    return this.copiesOf(box).map(shift => [left - shift, bottom, right - shift, top]);
  }

  #areaWithin(margin: number): Box {
    const [across, down] = this.size.map(length => [-margin, length + margin]);
    const corners = across.flatMap(x => down.map(y => this.placeAt([x, y])));
    const [xs, ys] = [0, 1].map(axis => corners.map(corner => corner[axis]));
    return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  }

  /**
   * By rows, the 3 x 3 matrix that takes a place on a copy of the world, in steps of `step`, to the picture. That runs
   * from 0 at the bottom left to 1.
   */
  groundMatrix(shift: number, step: number): number[] {
    const m = this.#viewport.viewProjectionMatrix;
    const [perX, perY] = unitsOf(this.#viewport).map(unit => unit * step);
    const [x, y, w] = [0, 1, 3].map(i => [m[i] * perX, m[4 + i] * perY, m[12 + i] + m[i] * shift]);
    return [...[x, y].flatMap(row => row.map((term, i) => (term + w[i]) / 2)), ...w];
  }

  placeAt([x, y]: Pixel): number[] {
    const position = this.#viewport.unproject([x, y]);
    return this.isMap ? this.#viewport.projectFlat(position) : position.slice(0, 2);
  }

  pixelAt([x, y]: readonly number[]): Pixel {
    const [across, down] = this.#viewport.project(this.isMap ? degreesAt([x, y]) : [x, y]);
    return [across, down];
  }

  /** As `pixelAt` on a map, but fast enough for every vertex of an outline. */
  get projector(): (x: number, y: number) => Pixel {
    const m = this.#viewport.pixelProjectionMatrix;
    const depthAt = (x: number, y: number): number => m[3] * x + m[7] * y + m[15];
    const nearest = depthAt(this.camera.center[0], this.camera.center[1]) / 8;
    return (east, north) => {
      // A place behind a pitched camera is brought forward, to just below the picture.
      const behind = Math.max(0, nearest - depthAt(east, north)) / (m[3] ** 2 + m[7] ** 2 || 1);
      const [x, y] = [east + behind * m[3], north + behind * m[7]];
      const depth = depthAt(x, y);
      return [(m[0] * x + m[4] * y + m[12]) / depth, (m[1] * x + m[5] * y + m[13]) / depth];
    };
  }

  /** What is under a pixel, for each copy of `box` that shows. */
  probesAt(pixel: Pixel, box: Box, slack: number): Probe[] {
    const [x, y] = this.placeAt(pixel);
    const [east, north] = this.camera.zoom.map((level, axis) => {
      const step = 2 ** -level;
      return this.pixelAt(axis === 0 ? [x + step, y] : [x, y + step]).map((at, i) => (at - pixel[i]) / step);
    });
    const [eyeX, eyeY, eyeZ] = this.#viewport.cameraPosition;
    const rise = [eyeX - x, eyeY - y].map(away => (away * this.tallest) / eyeZ);
    return this.copiesOf(box).map(shift => ({place: [x - shift, y], east, north, rise, slack}));
  }

  /** deck.gl's view of a copy of the world, whose camera is moved the other way. That of copy 0 takes gestures. */
  deckView(shift: number): {view: MapView | OrthographicView; state: object} {
    const {center, zoom, pitch = 0, bearing = 0} = this.camera;
    if (!this.isMap) {
      return {view: PLOT, state: {target: [...center], zoomX: zoom[0], zoomY: zoom[1], minZoom: -8, maxZoom: 32}};
    }
    const [longitude, latitude] = degreesAt([center[0] - shift, center[1]]);
    return {
      view: shift === 0 ? (pitch || bearing ? TILTED_MAP : MAP) : new MapView({id: `copy ${shift / WORLD}`}),
      state: {
        longitude,
        latitude,
        zoom: zoom[0],
        pitch,
        bearing,
        minZoom: MIN_ZOOM,
        maxZoom: MAX_ZOOM,
        maxPitch: MAX_PITCH
      }
    };
  }
}
