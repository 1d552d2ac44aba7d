import {bitsIn, type Selection} from '../selection/selection.js';

const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** `count` of the kept rows, one from each equal run of them. The place in each run varies, or periodic data would alias. */
export function spread(kept: Selection, count: number): Uint32Array {
  const {words} = kept;
  const rows = new Uint32Array(count);
  const run = kept.count / count;
  let word = -1;
  let before = 0;
  let through = 0;
  for (let i = 0; i < count; i++) {
    const start = Math.floor(i * run);
    const end = Math.min(Math.floor((i + 1) * run), kept.count);
    const rank = start + Math.floor((i * GOLDEN - Math.floor(i * GOLDEN)) * (end - start));
    while (through <= rank) {
      before = through;
      word++;
      through += bitsIn(words[word]);
    }
    let bits = words[word];
    for (let skip = rank - before; skip > 0; skip--) bits &= (bits - 1) | 0;
    rows[i] = word * 32 + 31 - Math.clz32(bits & ~(bits - 1));
  }
  return rows;
}

/** The rows to draw, or undefined if so many of the `span` rows are kept that the shader should test each bit. */
export function drawList(kept: Selection, span: number, limit: number): Uint32Array | undefined {
  if (kept.count > limit) return spread(kept, limit);
  return kept.count < span * 0.75 ? kept.indices() : undefined;
}

/** The rows by descending size code, and otherwise in the order that they have. */
export function largestFirst(rows: Uint32Array, sizeCodes: Uint8Array): Uint32Array {
  const starts = new Uint32Array(257);
  for (const row of rows) starts[256 - sizeCodes[row]]++;
  for (let rank = 1; rank < 256; rank++) starts[rank] += starts[rank - 1];
  const sorted = new Uint32Array(rows.length);
  for (const row of rows) sorted[starts[255 - sizeCodes[row]]++] = row;
  return sorted;
}
