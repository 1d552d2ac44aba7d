/** Paints points into pixels, in the order and with the blending that sprites have. */
import type {Work} from '../../cpu/work.js';
import {NO_POSITION} from '../../layers/fixed-point.js';
import {listRows, type Selection} from '../../selection/selection.js';
import type {Canvas, Picture} from './pictures.js';
import {POINT_BYTES, Stamper} from './stamper.js';
import {type Look, Stamps} from './stamps.js';

export interface Dots {
  positions: Uint32Array;
  colorCodes: Uint8Array | Uint32Array | undefined;
  palette: Uint8Array;
  sizeCodes: Uint8Array | undefined;
}

/** A batch is about this many pixels, and at most this many rows. */
const [BATCH_PIXELS, BATCH_ROWS] = [1 << 20, 8192];

/** Where things lie in the stamper's memory. */
interface Layout {
  memory: ArrayBuffer;
  stamps: Stamps;
  /** The address of the picture, and its width with a margin on each side. */
  first: number;
  stride: number;
  margin: number;
}

/** A batch's positions, side by side. */
const gathered = new Uint32Array(BATCH_ROWS * 2);

/** In a loop that does nothing else, the processor fetches many scattered rows at once. */
function gather(rows: Uint32Array, positions: Uint32Array): void {
  for (let i = 0; i < rows.length; i++) {
    gathered[i * 2] = positions[rows[i] * 2];
    gathered[i * 2 + 1] = positions[rows[i] * 2 + 1];
  }
}

/** The rows, in order, in batches of at most `size`. */
function* batchesOf(rows: Selection | Uint32Array, size: number): Generator<Uint32Array> {
  if (rows instanceof Uint32Array) {
    for (let from = 0; from < rows.length; from += size) yield rows.subarray(from, from + size);
    return;
  }
  const batch = new Uint32Array(size);
  for (let word = 0; word < rows.words.length; ) {
    let count = 0;
    while (count < size / 2 && word < rows.words.length) {
      const room = (size - count) >> 5;
      count += listRows(rows.words, word, word + room, batch.subarray(count));
      word += room;
    }
    yield batch.subarray(0, count);
  }
}

/** Lists those of some rows that are in the picture, for the stamper. Gives the end of the list. */
function place(rows: Uint32Array, dots: Dots, {matrix, pixels}: Canvas, layout: Layout): number {
  const {positions, colorCodes, sizeCodes} = dots;
  const {memory, stamps, first, stride, margin} = layout;
  const {shift, reach, sizes, addresses} = stamps;
  const [list, palette] = [new Int32Array(memory), new Int32Array(dots.palette.buffer)];
  // In parts of a pixel, from the corner of the margin.
  const side = 1 << shift;
  const [width, height] = [pixels[0] * side, pixels[1] * side];
  const [xx, xy, x1, yx, yy, y1, wx, wy, w1] = matrix;
  const [start, least] = [margin * side, (margin - reach) * side];
  const [right, top] = [start + width + reach * side, start + height + reach * side];
  const hasOwnColors = colorCodes instanceof Uint32Array;
  gather(rows, positions);
  let length = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const east = gathered[i * 2];
    const north = gathered[i * 2 + 1];
    const perW = 1 / (wx * east + wy * north + w1);
    const x = (xx * east + xy * north + x1) * perW * width + start;
    const y = (yx * east + yy * north + y1) * perW * height + start;
    if (!(x >= least && x < right && y >= least && y < top && perW > 0) || east === NO_POSITION) continue;
    const across = x | 0;
    const up = y | 0;
    const size = sizeCodes ? sizes[sizeCodes[row]] : 0;
    const stamp = (((size << shift) | (up & (side - 1))) << shift) | (across & (side - 1));
    const code = colorCodes ? colorCodes[row] : 0;
    list[length] = first + ((Math.imul(up >> shift, stride) + (across >> shift)) << 2);
    list[length + 1] = addresses[stamp] || stamps.make(stamp, memory, stride);
    list[length + 2] = hasOwnColors ? code : palette[code];
    length += 3;
  }
  return length * 4;
}

export function* paintPoints(rows: Selection | Uint32Array, dots: Dots, look: Look, canvas: Canvas): Work<Picture> {
  const stamps = new Stamps(look, BATCH_ROWS * POINT_BYTES);
  // The margin spares a stamp from testing for the picture's edge.
  const margin = 2 * stamps.reach;
  const [stride, height] = canvas.pixels.map(length => length + 2 * margin);
  const first = BATCH_ROWS * POINT_BYTES + stamps.byteLength;
  const stamper = Stamper.take(first + stride * height * 4);
  const stamp = stamper.kernel(look.outline !== null);
  const layout = {memory: stamper.memory.buffer, stamps, first, stride, margin};
  for (const listed of batchesOf(rows, Math.max(64, Math.min(BATCH_ROWS, Math.ceil(BATCH_PIXELS / margin ** 2))))) {
    stamp(place(listed, dots, canvas, layout), stride * 4);
    yield;
  }
  const colors = new Uint32Array(layout.memory, first, stride * height).slice();
  stamper.release();
  return {colors, margin};
}
