import {scaleSqrt} from 'd3-scale';
import type {Column} from '../columns/column.js';
import type {Selection} from '../selection/selection.js';
import {type Colors, colorsOf, oneColor} from './colors.js';
import type {Settings, Slice} from './options.js';
import {type Points, toPoints} from './points.js';
import {same} from './same.js';
import {domainOf, quantise, sampleOf} from './scales.js';
import type {Loaded, Source} from './source.js';

/** All that a picture shows. */
export interface Scene {
  source: Source;
  settings: Settings;
  rows: number;
  /** It has every row of the source. */
  complete: boolean;
  /** Before the slice. */
  selection: Selection;
  slice?: Slice;
  /** After it. */
  kept: Selection;
  points?: Points;
  colors: Colors;
  sizeCodes?: Uint8Array;
}

/** Calls `make` only when the keys differ from the last call's. */
function lastOf<Made>(): (keys: readonly unknown[], make: () => Made) => Made {
  let last: {keys: readonly unknown[]; made: Made} | undefined;
  return (keys, make) => {
    if (!last || !same(keys, last.keys)) last = {keys, made: make()};
    return last.made;
  };
}

/** Area goes with the value. */
function sizesOf(column: Column): Uint8Array {
  const [least, greatest] = domainOf(sampleOf(column), 0.001);
  const fromLeast = scaleSqrt([0, greatest - least], [0, 1]).clamp(true);
  const scale = Object.assign((value: number) => fromLeast(value - least), {
    invert: (place: number) => least + fromLeast.invert(place)
  });
  return quantise(column, scale, 255, 0);
}

/** Turns columns into positions, colours and sizes, each only when its columns have changed. */
export class Encoder {
  readonly #points = lastOf<Points>();
  readonly #colors = lastOf<Colors>();
  readonly #sizes = lastOf<Uint8Array | undefined>();

  encode(source: Source, settings: Settings, {exact, drawn}: Loaded): Pick<Scene, 'points' | 'colors' | 'sizeCodes'> {
    const {position, colorColumn, sizeColumn, options} = settings;
    const columns = position ? [drawn.column(position.x), drawn.column(position.y)] : [];
    const [color, size] = [colorColumn, sizeColumn].map(name => (name === undefined ? name : exact.column(name)));
    return {
      points: position && this.#points([position.kind, ...columns], () => toPoints(position, columns, source)),
      colors: this.#colors([color ?? options.color, source.only], () =>
        color ? colorsOf(color, source.only) : oneColor(options.color ?? undefined)
      ),
      sizeCodes: this.#sizes([size], () => size && sizesOf(size))
    };
  }
}
