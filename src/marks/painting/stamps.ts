/** The pixels that one point covers, shaded as the fragment shader in src/layers/point-shaders.ts shades them. */
import type {Outline} from '../../layers/round-layer.js';

/** Lengths are in device pixels. */
export interface Look {
  /** For each size code, or just one if the rows have none. */
  diameters: readonly number[];
  opacity: number;
  outline: Outline | null;
}

/** A pixel's weight at full cover. Times a colour's alpha out of 127, it is a fraction of 32,767. */
const FULL = 258;
/**
 * A stamp starts with the offset in bytes of its first pixel, and its height and width in pixels. Then come its rows,
 * in runs of four pixels. A run has 16 bits for each channel of each pixel: first the weights of the row's own colour,
 * and then, if there is an outline, another colour and its weights.
 */
export const [HEADER_BYTES, RUN_BYTES] = [16, 32];

const clamped = (value: number): number => Math.max(0, Math.min(1, value));

/** A stamp for each size, and each place of the centre within its pixel. Each is made when first used. */
export class Stamps {
  /** The places are a square of `1 << shift` on a side. */
  readonly shift: number;
  /** How many whole pixels the largest stamp reaches from its centre's pixel. */
  readonly reach: number;
  /** For each size code, the first that has the same diameter to a quarter of a pixel. */
  readonly sizes: Uint8Array;
  /** Where each stamp is, or 0 until it is made. */
  readonly addresses: Int32Array;
  /** The room that all of them would take. */
  readonly byteLength: number;
  readonly #runBytes: number;
  #used = 0;

  /** They are written from the address `start` on. */
  constructor(
    private readonly look: Look,
    private readonly start: number
  ) {
    const {diameters, outline} = look;
    const largest = Math.max(...diameters);
    const quarters = diameters.map(diameter => Math.round(diameter * 4));
    this.sizes = Uint8Array.from(quarters, each => quarters.indexOf(each));
    this.shift = largest > 8 && diameters.length > 1 ? 2 : 3;
    this.reach = Math.ceil(largest / 2) + 4;
    this.addresses = new Int32Array(diameters.length << (2 * this.shift));
    this.#runBytes = RUN_BYTES * (outline ? 3 : 1);
    const oneOfEach = [...new Set(this.sizes)].reduce((total, size) => total + this.#bytesFor(diameters[size]), 0);
    this.byteLength = oneOfEach << (2 * this.shift);
  }

  #bytesFor(diameter: number): number {
    const side = Math.ceil(Math.max(diameter, 1));
    return HEADER_BYTES + side * Math.ceil(side / 4) * this.#runBytes;
  }

  /** Gives its address. `stride` is the picture's width, and the memory there is blank. */
  make(stamp: number, memory: ArrayBuffer, stride: number): number {
    const {shift, look} = this;
    const diameter = look.diameters[stamp >> (2 * shift)];
    const address = this.start + this.#used;
    this.#used += this.#bytesFor(diameter);
    this.addresses[stamp] = address;
    // A sprite is the pixels whose centres lie in a square, which is at least one pixel wide.
    const half = Math.max(diameter, 1) / 2;
    const side = Math.ceil(2 * half);
    const [x, y] = [stamp, stamp >> shift].map(place => ((place % (1 << shift)) + 0.5) / (1 << shift) - 0.5);
    const [left, bottom] = [Math.ceil(x - half), Math.ceil(y - half)];
    new Int32Array(memory, address).set([(bottom * stride + left) * 4, side, side]);
    const lanes = new Int16Array(memory, address + HEADER_BYTES);
    for (let up = 0; bottom + up < y + half; up++) {
      for (let across = 0; left + across < x + half; across++) {
        const distance = Math.sqrt((left + across - x) ** 2 + (bottom + up - y) ** 2);
        const run = up * Math.ceil(side / 4) + (across >> 2);
        this.#shade(
          lanes,
          (run * this.#runBytes) / 2 + (across & 3) * 4,
          diameter,
          (0.5 - distance / (2 * half)) * diameter
        );
      }
    }
    return address;
  }

  /** Writes the pixel that is some depth `inside` the point's edge. */
  #shade(lanes: Int16Array, at: number, diameter: number, inside: number): void {
    const {opacity, outline} = this.look;
    const cover = opacity * clamped(inside + 0.5);
    let own = cover;
    if (outline) {
      const {width, from = 0, color: stroke, fill} = outline;
      const fading = clamped((diameter - from) / (from + 0.01));
      const strength = Math.min(width, 1) * fading * fading * (3 - 2 * fading) * (stroke?.[3] ?? 1);
      const over = strength * clamped(width - inside + 0.5);
      const [ring, middle] = [cover * over, cover * (1 - over) * (fill?.[3] ?? 1)];
      const ink = (stroke ? ring : 0) + (fill ? middle : 0);
      own = ring + middle - ink;
      for (let i = 0; i < 4; i++) {
        const channel = i === 3 ? 1 : (ring * (stroke?.[i] ?? 0) + middle * (fill?.[i] ?? 0)) / (ink || 1);
        lanes[at + RUN_BYTES / 2 + i] = channel * 255 + 0.5;
        lanes[at + RUN_BYTES + i] = ink * 32767;
      }
    }
    for (let i = 0; i < 4; i++) lanes[at + i] = own * FULL + 0.5;
  }
}
