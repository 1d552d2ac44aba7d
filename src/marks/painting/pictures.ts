/** Where WebGL runs in software, many small marks are painted into a picture, and only that is drawn. */
import type {Layer} from '@deck.gl/core';
import {atOnce, type Work} from '../../cpu/work.js';
import type {Box} from '../../geometry/measures.js';
import {CellLayer} from '../../layers/cell-layer.js';
import {lastOf} from '../../types/same.js';
import type {DrawContext} from '../mark.js';

/** What one copy of the world is painted on. */
export interface Canvas {
  /** From `View.groundMatrix`. */
  matrix: readonly number[];
  /** Across and up. */
  pixels: readonly number[];
}

export interface Picture {
  /** Premultiplied RGBA words, by rows from the bottom left. */
  colors: Uint32Array;
  /** How many more pixels it has on each side than its canvas. */
  margin: number;
}

/** What to paint. It is painted again only when the camera or one of its `keys` has changed. */
export interface Subject {
  box: Box;
  /** The length on the world square of one unit of its coordinates. */
  step: number;
  keys: readonly unknown[];
  paint(canvas: Canvas): Work<Picture>;
}

const parameters = {
  ...CellLayer.defaultProps.parameters,
  blend: true,
  blendColorSrcFactor: 'one',
  blendColorDstFactor: 'one-minus-src-alpha',
  blendAlphaSrcFactor: 'one',
  blendAlphaDstFactor: 'one-minus-src-alpha'
} as const;

function* untilAborted(work: Work<void>, abort?: AbortSignal): Work<void> {
  while (!work.next().done) yield abort?.throwIfAborted();
}

function* paintCopies(
  {id, view, pixels}: DrawContext,
  {box, step, paint}: Subject,
  layers: (() => Layer)[]
): Work<void> {
  for (const [i, copy] of view.copiesOf(box).entries()) {
    const {colors, margin} = yield* paint({matrix: view.groundMatrix(copy, step), pixels});
    const cells = pixels.map(length => length + 2 * margin);
    const [x, y] = cells.map((length, axis) => length / pixels[axis]);
    layers.push(() => new CellLayer({id: `${id}-picture${i}`, box: [-x, -y, x, y], cells, colors, copy, parameters}));
  }
}

/** One layer's latest pictures, one for each copy of the world. */
export class Pictures {
  readonly #last = lastOf<{work: Work<void>; layers: (() => Layer)[]}>();

  /** The painting is done in short tasks. That of an aborted frame goes on, if the next has the same subject. */
  async layers(context: DrawContext, subject: Subject): Promise<Layer[]> {
    const {work, layers} = this.#last([context.view, ...context.pixels, ...subject.keys], () => {
      const layers: (() => Layer)[] = [];
      return {layers, work: paintCopies(context, subject, layers)};
    });
    await atOnce(untilAborted(work, context.abort));
    return layers.map(make => make());
  }
}
