import {scaleSqrt} from 'd3-scale';
import type {Column} from '../columns/column.js';
import type {Selection} from '../selection/selection.js';
import {type Colors, colorsOf, oneColor} from './colors.js';
import {type Marks, toMarks} from './marks.js';
import type {Settings, Slice} from './options.js';
import {columnsOf} from './positions.js';
import {lastOf} from './same.js';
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
  /** Nothing if the table has no position. */
  marks?: Marks;
  colors: Colors;
  sizeCodes?: Uint8Array;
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
  readonly #marks = lastOf<Marks>();
  readonly #colors = lastOf<Colors>();
  readonly #sizes = lastOf<Uint8Array | undefined>();

  constructor(private readonly defaultColor?: string) {}

  encode(source: Source, settings: Settings, {exact, drawn}: Loaded): Pick<Scene, 'marks' | 'colors' | 'sizeCodes'> {
    const {position, colorColumn, sizeColumn, options} = settings;
    const columns = position ? columnsOf(position).map(name => drawn.column(name)) : [];
    const [color, size] = [colorColumn, sizeColumn].map(name => (name === undefined ? name : exact.column(name)));
    return {
      marks: position && this.#marks([position.kind, ...columns], () => toMarks(position, columns, source)),
      colors: this.#colors([color ?? options.color, source.only], () =>
        color ? colorsOf(color, source.only) : oneColor(options.color ?? this.defaultColor)
      ),
      sizeCodes: this.#sizes([size], () => size && sizesOf(size))
    };
  }
}
