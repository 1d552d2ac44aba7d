/** The loop that reads a fragment's 32 rows, four (a quad) at a time, from column textures of any storage. */
import {bitsOf, type Storage} from '../columns/storage.js';
import {isSigned} from './keys.js';

export const SCAN_GLSL = `uniform int columnShift;
int word;
uvec4 texelAt(usampler2D column, int index) {
  return texelFetch(column, ivec2(index & (1 << columnShift) - 1, index >> columnShift), 0);
}
uint bitsAt(usampler2D column, int start) { return texelAt(column, start + (word >> 2))[word & 3]; }
uint validAt(usampler2D column, int start) { return start < 0 ? ~0u : bitsAt(column, start); }`;

/** GLSL expressions for a quad of one input. */
export interface Quad {
  /** The low 32 bits of each value, sign-extended if it is narrower. */
  low: string;
  high: string;
  /** A `uvec4` up to 32 bits, and `Keys` for 64. */
  keys: string;
}

const quadsPerTexel = (storage: Storage): number => (storage === 'bit' ? 8 : Math.max(1, 32 / bitsOf(storage)));

function fetch(storage: Storage, i: number): string {
  const bits = bitsOf(storage);
  if (bits === 1) return `uint a${i} = bitsAt(column${i}, 0);`;
  const at = `word * ${bits / 4} + first * ${bits} / 32`;
  return `uvec4 a${i} = texelAt(column${i}, ${at})${bits === 64 ? `, b${i} = texelAt(column${i}, ${at} + 1)` : ''};`;
}

function lowWords(storage: Storage, i: number): string {
  const bits = bitsOf(storage);
  if (bits === 1) return `(uvec4(a${i} >> quad * 4) >> uvec4(0, 1, 2, 3) & 1u)`;
  if (bits === 32) return `a${i}`;
  if (bits === 64) return `uvec4(a${i}.xz, b${i}.xz)`;
  const atTop =
    bits === 8
      ? `uvec4(a${i}[quad & 3]) << uvec4(24, 16, 8, 0)`
      : `((quad & 1) == 0 ? a${i}.xxyy : a${i}.zzww) << uvec4(16, 0, 16, 0)`;
  return `uvec4(${isSigned(storage) ? 'ivec4' : ''}(${atTop}) >> ${32 - bits})`;
}

function quadOf(storage: Storage, i: number): Quad {
  const low = `low${i}`;
  const flip = isSigned(storage) ? ' ^ SIGN' : '';
  if (bitsOf(storage) < 64) {
    const high = isSigned(storage) ? `signOf(${low})` : 'uvec4(0)';
    return {low, high, keys: storage === 'f32' ? `floatKeys(${low})` : `(${low}${flip})`};
  }
  const high = `uvec4(a${i}.yw, b${i}.yw)`;
  return {low, high, keys: storage === 'f64' ? `doubleKeys(${high}, ${low})` : `Keys(${high}${flip}, ${low})`};
}

/** A function that gives a bit for each row. `body` sets `pass` to 1 or 0 for each row of a quad. */
export function scanFunction(name: string, storages: readonly Storage[], body: (quads: Quad[]) => string): string {
  const step = Math.min(8, ...storages.map(quadsPerTexel));
  return `uint ${name}(${storages.map((_, i) => `usampler2D column${i}, `).join('')}uvec4 args) {
  uint bits = 0u;
  for (int first = 0; first < 8; first += ${step}) {
    ${storages.map(fetch).join('\n    ')}
    ${step > 1 ? `for (int quad = first; quad < first + ${step}; quad++) {` : '{ int quad = first;'}
      ${storages.map((storage, i) => `uvec4 low${i} = ${lowWords(storage, i)};`).join('\n      ')}
      uvec4 pass = uvec4(0);
      ${body(storages.map(quadOf))}
      bits |= (pass.x | pass.y << 1 | pass.z << 2 | pass.w << 3) << quad * 4;
    }
  }
  return bits;
}`;
}
