/** Lines and rings that cross the antimeridian without being cut there, as Russia and Fiji do in many atlases. */
import {POLYGON, type Shapes} from '../geometry/shapes.js';

/** An edge that spans more longitude than this is taken to go the short way, across the antimeridian. */
const JUMP = 270;

/** A rectangle or a triangle that runs anticlockwise as it stands is a wide box, such as a dataset's footprint. */
function isWideBox(ring: Float64Array): boolean {
  let twiceArea = 0;
  for (let i = 0; i + 3 < ring.length; i += 2) twiceArea += ring[i] * ring[i + 3] - ring[i + 2] * ring[i + 1];
  return ring.length <= 10 && twiceArea > 0;
}

/** Takes the jumps out of a run of vertices, in place, unless they are meant. Gives whether it did. */
function unwrapRun(run: Float64Array, isRing: boolean): boolean {
  const longitudes = [run[0]];
  let turns = 0;
  let hasJumped = false;
  for (let i = 2; i < run.length; i += 2) {
    const step = run[i] - run[i - 2];
    if (Math.abs(step) > JUMP) [turns, hasJumped] = [turns - Math.sign(step), true];
    longitudes.push(run[i] + turns * 360);
  }
  // A ring that does not come back goes round a pole. A run with no width left spans the whole world, edge to edge.
  const isMeant = (isRing && (turns !== 0 || isWideBox(run))) || longitudes.every(lon => lon === longitudes[0]);
  if (!hasJumped || isMeant) return false;
  for (const [i, lon] of longitudes.entries()) run[i * 2] = lon;
  return true;
}

/** A part's vertices with longitudes that run on past 180 degrees. Undefined if it does not cross. */
export function unwrapped({kinds, partStarts, ringStarts, xy}: Shapes, part: number): Float64Array | undefined {
  const starts = Array.from(ringStarts.subarray(partStarts[part], partStarts[part + 1] + 1), vertex => vertex * 2);
  const vertices = xy.slice(starts[0], starts.at(-1));
  const [shell, ...holes] = starts.slice(1).map((end, i) => vertices.subarray(starts[i] - starts[0], end - starts[0]));
  if (!unwrapRun(shell, kinds[part] === POLYGON)) return undefined;
  const west = shell.reduce((least, value, i) => (i % 2 === 0 ? Math.min(least, value) : least), Infinity);
  for (const hole of holes) {
    // Every vertex of a hole is within one turn east of its shell's western end.
    for (let i = 0; i < hole.length; i += 2) hole[i] -= Math.floor((hole[i] - west) / 360) * 360;
  }
  return vertices;
}
