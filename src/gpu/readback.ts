import type {Texture} from '@luma.gl/core';
import type {WebGLDevice} from '@luma.gl/core/webgl';
import {GpuUnavailable} from './columns.js';

/** Resolves when the GPU has done all that it was asked so far, or is lost. */
export async function finished(device: WebGLDevice): Promise<void> {
  if (device.isLost) return;
  const fence = device.createFence();
  device.gl.flush();
  await fence.signaled.finally(() => fence.destroy());
}

const formats = new WeakMap<WebGLDevice, number>();

/** Reads the first `length` words of `texture`, which is attached to the bound framebuffer, without blocking. */
export async function readWords(device: WebGLDevice, {width, height}: Texture, length: number): Promise<Int32Array> {
  const {gl} = device;
  if (!formats.has(device)) {
    // Only RGBA is sure to be readable, and it is four times the bytes.
    const narrow =
      gl.getParameter(gl.IMPLEMENTATION_COLOR_READ_FORMAT) === gl.RED_INTEGER &&
      gl.getParameter(gl.IMPLEMENTATION_COLOR_READ_TYPE) === gl.UNSIGNED_INT;
    formats.set(device, narrow ? gl.RED_INTEGER : gl.RGBA_INTEGER);
  }
  const format = formats.get(device) as number;
  const channels = format === gl.RED_INTEGER ? 1 : 4;
  const buffer = gl.createBuffer();
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer);
  gl.bufferData(gl.PIXEL_PACK_BUFFER, width * height * channels * 4, gl.STREAM_READ);
  gl.readPixels(0, 0, width, height, format, gl.UNSIGNED_INT, 0);
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);

  await finished(device);
  const texels = new Int32Array(length * channels);
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer);
  gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, texels);
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
  gl.deleteBuffer(buffer);
  if (device.isLost) throw new GpuUnavailable('the WebGL context was lost');
  return channels === 1 ? texels : new Int32Array(length).map((_, i) => texels[i * 4]);
}
