import {type Device, Texture} from '@luma.gl/core';
import type {Selection} from '../selection/selection.js';
import {TextureCache} from './texture-cache.js';

const SHIFT = 11;
const WIDTH = 1 << SHIFT;

/** Reads a texture made by this module. */
export const WORDS_GLSL = `const int WORDS_SHIFT = ${SHIFT};
uint wordAt(highp usampler2D words, int index) {
  return texelFetch(words, ivec2(index & ${WIDTH - 1}, index >> WORDS_SHIFT), 0).x;
}`;

export const NEAREST = {minFilter: 'nearest', magFilter: 'nearest'} as const;

/** An R32UI texture of at least `length` words. */
export function createWords(device: Device, length: number): Texture {
  return device.createTexture({
    format: 'r32uint',
    width: Math.max(1, Math.min(length, WIDTH)),
    height: Math.max(1, Math.ceil(length / WIDTH)),
    usage: Texture.SAMPLE | Texture.RENDER | Texture.COPY_DST | Texture.COPY_SRC,
    sampler: NEAREST
  });
}

export function uploadWords(device: Device, words: ArrayLike<number>): Texture {
  const texture = createWords(device, words.length);
  const padded = new Uint32Array(texture.width * texture.height);
  padded.set(words);
  texture.writeData(padded);
  return texture;
}

const caches = new WeakMap<Device, TextureCache<Selection>>();

function cacheOf(device: Device): TextureCache<Selection> {
  const cache = caches.get(device) ?? new TextureCache(32 << 20, 16);
  caches.set(device, cache);
  return cache;
}

/** Hands over the texture that `selection` was read from, so that drawing it uploads nothing. */
export function keepBitmap(device: Device, selection: Selection, texture: Texture): Texture {
  const cache = cacheOf(device);
  cache.set(selection, texture, selection.words.byteLength);
  cache.trim();
  return texture;
}

/** A selection as an R32UI texture. A cache owns it, so ask again for each draw. Bits past the last row are undefined. */
export function bitmapOf(device: Device, selection: Selection): Texture {
  return cacheOf(device).get(selection) ?? keepBitmap(device, selection, uploadWords(device, selection.words));
}
