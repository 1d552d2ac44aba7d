import {ShapeBuilder} from './builder.js';
import {POLYGON, ringsOf, type Shapes} from './shapes.js';

const RADIANS = Math.PI / 180;
export const EARTH_RADIUS = 6_371_000;
const MAX_STEP = RADIANS;

function centralAngle(lon1: number, lat1: number, lon2: number, lat2: number): number {
  const across = Math.cos(lat1 * RADIANS) * Math.cos(lat2 * RADIANS) * Math.sin(((lon2 - lon1) * RADIANS) / 2) ** 2;
  return 2 * Math.asin(Math.sqrt(Math.min(1, Math.sin(((lat2 - lat1) * RADIANS) / 2) ** 2 + across)));
}

/** In metres, on a sphere of the Earth's mean radius. */
export function sphereDistance(lon1: number, lat1: number, lon2: number, lat2: number): number {
  return EARTH_RADIUS * centralAngle(lon1, lat1, lon2, lat2);
}

function direction(lon: number, lat: number): number[] {
  const flat = Math.cos(lat * RADIANS);
  return [flat * Math.cos(lon * RADIANS), flat * Math.sin(lon * RADIANS), Math.sin(lat * RADIANS)];
}

/** A ring that goes round a pole is started at its vertex nearest the pole, so that the cut to it crosses no edge. */
function fromNearestPole(ring: Float64Array): Float64Array {
  let turned = 0;
  let north = 0;
  for (let i = 2; i < ring.length; i += 2) {
    turned += Math.round((ring[i] - ring[i - 2]) / 360);
    north += ring[i + 1];
  }
  if (!turned) return ring;
  let nearest = 0;
  for (let i = 2; i < ring.length; i += 2) if ((ring[i + 1] - ring[nearest + 1]) * north > 0) nearest = i;
  return Float64Array.from([...ring.subarray(nearest), ...ring.subarray(2, nearest + 2)]);
}

function addRing(builder: ShapeBuilder, xy: Float64Array, near: number, closed: boolean): void {
  let last = near;
  const add = (lon: number, lat: number): void => {
    const unwrapped = lon + 360 * Math.round((last - lon) / 360);
    if (!Number.isNaN(unwrapped)) last = unwrapped;
    builder.add(Number.isNaN(unwrapped) ? lon : unwrapped, lat);
  };
  add(xy[0], xy[1]);
  const start = last;
  for (let i = 2; i < xy.length; i += 2) {
    const angle = centralAngle(xy[i - 2], xy[i - 1], xy[i], xy[i + 1]);
    const steps = Math.ceil(angle / MAX_STEP);
    const [from, to] = steps > 1 ? [direction(xy[i - 2], xy[i - 1]), direction(xy[i], xy[i + 1])] : [];
    for (let step = 1; from && to && step < steps; step++) {
      const [a, b] = [steps - step, step].map(share => Math.sin((angle * share) / steps));
      const [x, y, z] = from.map((value, axis) => a * value + b * to[axis]);
      add(Math.atan2(y, x) / RADIANS, Math.atan2(z, Math.hypot(x, y)) / RADIANS);
    }
    add(xy[i], xy[i + 1]);
  }
  if (closed && Math.abs(last - start) > 180) {
    // The ring went round the world, so on a flat map it closes along the nearer pole.
    const pole = xy.reduce((sum, value, i) => sum + (i & 1) * value, 0) < 0 ? -90 : 90;
    builder.add(last, pole);
    builder.add(start, pole);
  }
}

/** For drawing: edges follow great circles in steps of a degree, and longitude runs on past ±180 rather than jumping. */
export function densify(shapes: Shapes): Shapes {
  const {xy, kinds, rowStarts} = shapes;
  const builder = new ShapeBuilder(shapes.length, xy.length / 2);
  for (let row = 0; row < shapes.length; row++) {
    for (let part = rowStarts[row]; part < rowStarts[row + 1]; part++) {
      const rings = ringsOf(shapes, part);
      for (const [first, end] of rings) {
        const closed = kinds[part] === POLYGON;
        const ring = xy.subarray(2 * first, 2 * end);
        addRing(builder, closed ? fromNearestPole(ring) : ring, xy[2 * rings[0][0]], closed);
        builder.endRing(kinds[part]);
      }
      builder.endPart(kinds[part]);
    }
    builder.endRow(shapes.types[row]);
  }
  return builder.finish();
}
