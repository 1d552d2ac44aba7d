import type {Device, Texture} from '@luma.gl/core';
import {BLOCK_ROWS, bitsOf, type Reader} from '../columns/storage.js';
import {NEAREST} from './bitmap.js';

const TEXEL_BITS = 128;
const NARROW = 2048;

/** The GPU cannot do this run, though the CPU could. */
export class GpuUnavailable extends Error {}

/** The width of every column texture of a table: a power of two, and wide only when it has to be. */
export function widthFor(device: Device, rows: number): number {
  const fitsNarrow = rows * 65 < NARROW * (NARROW - 2) * TEXEL_BITS;
  return fitsNarrow ? NARROW : 2 ** Math.floor(Math.log2(Math.min(device.limits.maxTextureDimension2D, 16_384)));
}

const linesFor = (bits: number, width: number): number => Math.ceil(bits / (width * TEXEL_BITS));

/** The texel at which validity starts, or -1 if no row is NULL. */
export function validityAt(reader: Reader, width: number): number {
  return reader.nullable ? linesFor(reader.length * bitsOf(reader.storage), width) * width : -1;
}

/** Of the texture that holds `reader`. */
export function heightOf({length, storage, nullable}: Omit<Reader, 'block'>, width: number): number {
  return linesFor(length * bitsOf(storage), width) + (nullable ? linesFor(length, width) : 0);
}

export function bytesOf(reader: Reader): number {
  return Math.ceil((reader.length * (bitsOf(reader.storage) + Number(reader.nullable))) / 8);
}

const bytesIn = (view: ArrayBufferView, length: number): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset, length);

/** For raw values in RGBA32UI texels, then their validity from the next line on. */
export function createColumn(device: Device, reader: Reader): Texture {
  const width = widthFor(device, reader.length);
  const height = heightOf(reader, width);
  if (height > device.limits.maxTextureDimension2D) throw new GpuUnavailable('a column is larger than a texture');
  return device.createTexture({format: 'rgba32uint', width, height, sampler: NEAREST});
}

/** Yields wherever it may be paused. */
export function* writeColumn(texture: Texture, reader: Reader): Generator<void, void> {
  const {length, nullable} = reader;
  const {width, device} = texture;
  const bits = bitsOf(reader.storage);
  const valueLines = linesFor(length * bits, width);

  // Blocks are gathered into stripes, each one line of validity, since an upload costs more than a small copy.
  const stripeRows = width * TEXEL_BITS;
  const values = new Uint8Array(Math.min(valueLines, bits) * width * 16);
  const valid = new Uint8Array(width * 16);
  for (let stripe = 0; stripe * stripeRows < length; stripe++) {
    const first = stripe * stripeRows;
    const rows = Math.min(stripeRows, length - first);
    valid.fill(255);
    for (let done = 0; done < rows; done += BLOCK_ROWS) {
      const block = reader.block(first + done);
      const count = Math.min(BLOCK_ROWS, rows - done);
      values.set(bytesIn(block.values, Math.ceil((count * bits) / 8)), (done * bits) / 8);
      if (block.valid) valid.set(bytesIn(block.valid, Math.ceil(count / 8)), done / 8);
      yield;
      if (device.isLost) throw new GpuUnavailable('the WebGL context was lost');
    }
    const lines = linesFor(rows * bits, width);
    texture.writeData(new Uint32Array(values.buffer, 0, lines * width * 4), {y: stripe * bits, width, height: lines});
    if (nullable) texture.writeData(new Uint32Array(valid.buffer), {y: valueLines + stripe, width, height: 1});
  }
}
