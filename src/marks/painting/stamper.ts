/** Blends stamps into a picture, four pixels at a time, in WebAssembly. */
import {type Code, doWhile, i32, i32x4, integers, simd, v128} from '../../wasm/instructions.js';
import {countUp, increase, instantiate, type Kernel, type Locals, V128} from '../../wasm/kernel.js';
import {HEADER_BYTES, RUN_BYTES} from './stamps.js';

/** The list of points starts at address 0. Each has the address of its centre's pixel, that of its stamp, and its colour. */
export const POINT_BYTES = 12;
const PAGE_BYTES = 1 << 16;

const i16x8 = {...integers(16), q15mulr_sat_s: simd(130), extend_high_u: simd(138), mul: simd(149)};
const narrow_u = simd(102);

/** It takes the end of the list, and the bytes in a row of the picture. */
function stamping(locals: Locals, isOutlined: boolean): Code {
  const [end, stride] = locals.parameters;
  const [point, stamp, row, rows, at, rowBytes] = Array.from({length: 6}, () => locals.add());
  const [color, alpha, pixels, under] = Array.from({length: 4}, () => locals.add(V128));
  const towards = (paint: Code, weights: Code): Code => i16x8.q15mulr_sat_s(i16x8.sub(paint, under), weights);
  const blended = (half: number): Code => {
    const part = (index: number): Code => v128.load(HEADER_BYTES + index * RUN_BYTES + half * 16, stamp);
    const own = i16x8.add(under, towards(color, i16x8.mul(part(0), alpha)));
    return [
      under.set((half ? i16x8.extend_high_u : i16x8.extend_low_u)(pixels)),
      isOutlined ? i16x8.add(own, towards(part(1), part(2))) : own
    ];
  };
  const run = [
    pixels.set(v128.load(0, at)),
    v128.store(0, at, narrow_u(blended(0), blended(1))),
    increase(stamp, RUN_BYTES * (isOutlined ? 3 : 1)),
    increase(at, 16)
  ];
  const oneRow = [
    at.set(row),
    doWhile(run, i32.lt_u(i32.sub(at, row), rowBytes)),
    increase(row, stride),
    increase(rows, -1)
  ];
  const onePoint = [
    stamp.set(i32.load(4, point)),
    color.set(i16x8.extend_low_u(i32x4.splat(i32.or(i32.load(8, point), 0xff << 24)))),
    alpha.set(i16x8.splat(i32.shr_u(i32.load(8, point), 25))),
    row.set(i32.add(i32.load(0, point), i32.load(0, stamp))),
    rows.set(i32.load(4, stamp)),
    rowBytes.set(i32.shl(i32.load(8, stamp), 2)),
    doWhile(oneRow, rows)
  ];
  return [countUp(point, end, POINT_BYTES, onePoint), point];
}

let spare: Stamper | undefined;

/** A memory and the kernels that work on it. A picture keeps one until it is done, and the next then takes it over. */
export class Stamper {
  readonly #kernels: Kernel[] = [];

  private constructor(readonly memory: WebAssembly.Memory) {}

  /** Its first `bytes` are blank. */
  static take(bytes: number): Stamper {
    const [last, room] = [spare, spare?.memory.buffer.byteLength ?? 0];
    spare = undefined;
    if (!last || room < bytes || room > 16 * bytes)
      return new Stamper(new WebAssembly.Memory({initial: Math.ceil((2 * bytes) / PAGE_BYTES)}));
    new Uint8Array(last.memory.buffer, 0, bytes).fill(0);
    return last;
  }

  release(): void {
    spare = this;
  }

  kernel(isOutlined: boolean): Kernel {
    this.#kernels[Number(isOutlined)] ??= instantiate(locals => stamping(locals, isOutlined), this.memory);
    return this.#kernels[Number(isOutlined)];
  }
}
