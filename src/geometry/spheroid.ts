/**
 * Metres on the WGS 84 spheroid. widget/wheredeck/geometry/spheroid.py has the same formulas. It loads on demand.
 *
 * GeographicLib takes microseconds for each distance, so it only cuts long edges into short pieces along their
 * geodesics. The rest is in closed form: Lambert's formula for distance, and spherical excess on the sphere of equal
 * area.
 */
import geographicLib from 'geographiclib-geodesic';
import {buildShape} from './builder.js';
import {boundsOf, sumOverRings} from './measures.js';
import {COLLECTION, coordinateOf, isEmptyShape, POLYGON, ringsOf, type Shape, verticesOf} from './shapes.js';
import {relater, type Side, sideOf} from './topology.js';

const RADIANS = Math.PI / 180;
const [RADIUS, FLATTENING] = [6_378_137, 1 / 298.257223563];
const SQUASH = (1 - FLATTENING) ** 2;
const ECCENTRICITY = Math.sqrt(1 - SQUASH);
/** No two points are further apart. Lambert's formula overshoots it between points that are nearly opposite. */
const HALF_MERIDIAN = 20_003_931.4586;
const PIECE_METRES = 5000;
const LEAST_METRES_PER_DEGREE = 110_000;
/** Lambert's distances may break the triangle inequality by far less than this factor. */
const SLACK = 1.01;
/** Beyond the first distance, where points are nearly opposite, they may break it by up to the second. */
const [FAR, FAR_SLACK] = [19_000_000, 50_000];

/** A place as a unit vector, at its reduced latitude. */
type Place = [number, number, number];
type Segment = [Place, Place];

function unit(x: number, y: number, z: number): Place {
  const size = Math.sqrt(x * x + y * y + z * z);
  return [x / size, y / size, z / size];
}

function placeAt(lon: number, lat: number): Place {
  const across = Math.cos(lat * RADIANS);
  return unit(
    across * Math.cos(lon * RADIANS),
    across * Math.sin(lon * RADIANS),
    (1 - FLATTENING) * Math.sin(lat * RADIANS)
  );
}

function metres(p: Place, q: Place): number {
  const apart = (p[0] - q[0]) ** 2 + (p[1] - q[1]) ** 2 + (p[2] - q[2]) ** 2;
  const together = (p[0] + q[0]) ** 2 + (p[1] + q[1]) ** 2 + (p[2] + q[2]) ** 2;
  if (apart === 0 || together === 0) return apart === 0 ? 0 : HALF_MERIDIAN;
  const angle = 2 * Math.atan(Math.sqrt(apart / together));
  const sine = Math.sqrt(apart * together) / 2;
  const lost = ((angle - sine) * (p[2] + q[2]) ** 2) / together + ((angle + sine) * (p[2] - q[2]) ** 2) / apart;
  return Math.min(HALF_MERIDIAN, RADIUS * (angle - (FLATTENING / 2) * lost));
}

function toSegment(p: Place, [a, b]: Segment): number {
  if (a === b) return metres(p, a);
  const [x, y, z] = [b[0] - a[0], b[1] - a[1], b[2] - a[2]];
  const along = ((p[0] - a[0]) * x + (p[1] - a[1]) * y + (p[2] - a[2]) * z * SQUASH) / (x * x + y * y + z * z * SQUASH);
  return metres(p, along >= 1 ? b : along > 0 ? unit(a[0] + along * x, a[1] + along * y, a[2] + along * z) : a);
}

/** For segments that do not cross. */
function between(s: Segment, t: Segment): number {
  if (s[0] === s[1]) return toSegment(s[0], t);
  return Math.min(toSegment(s[0], t), toSegment(s[1], t), toSegment(t[0], s), toSegment(t[1], s));
}

export function isOnEarth({shapes, row}: Shape): boolean {
  const [first, end] = verticesOf(shapes, row);
  for (let i = 2 * first; i < 2 * end; i += 2)
    if (!(Number.isFinite(shapes.xy[i]) && Math.abs(shapes.xy[i + 1]) <= 90)) return false;
  return true;
}

/** Longitude and latitude in turn, with long edges cut up. Longitude runs on past ±180 rather than jumping. */
function alongGeodesics(xy: Float64Array, first: number, end: number, near = 0): number[] {
  const path: number[] = [];
  const add = (lon: number, lat: number): number =>
    path.push(lon - 360 * Math.round((lon - (path.at(-2) ?? near)) / 360), lat);
  add(xy[2 * first], xy[2 * first + 1]);
  for (let i = 2 * first + 2; i < 2 * end; i += 2) {
    const isShort = Math.abs(xy[i] - xy[i - 2]) + Math.abs(xy[i + 1] - xy[i - 1]) < 0.04;
    const pieces = isShort
      ? 1
      : Math.ceil(metres(placeAt(xy[i - 2], xy[i - 1]), placeAt(xy[i], xy[i + 1])) / PIECE_METRES);
    const line =
      pieces > 1 ? geographicLib.Geodesic.WGS84.InverseLine(xy[i - 1], xy[i - 2], xy[i + 1], xy[i]) : undefined;
    for (let piece = 1; line && piece < pieces; piece++) {
      const {lon2, lat2} = line.Position((line.s13 * piece) / pieces);
      add(lon2 as number, lat2 as number);
    }
    add(xy[i], xy[i + 1]);
  }
  return path;
}

const goesRound = (ring: number[]): boolean => Math.abs(ring[ring.length - 2] - ring[0]) > 180;

/** The length of its lines, or of its polygons' rings. */
export function lengthOn(shape: Shape, kind: number): number | null {
  const {xy} = shape.shapes;
  if (!isOnEarth(shape)) return null;
  return sumOverRings(shape, kind, (first, end) => {
    let [length, last] = [0, placeAt(xy[2 * first], xy[2 * first + 1])];
    for (let i = 2 * first + 2; i < 2 * end; i += 2) {
      const next = placeAt(xy[i], xy[i + 1]);
      length += metres(last, next);
      last = next;
    }
    return length;
  });
}

/** In proportion to the area between the equator and the latitude that has this sine. */
const zone = (sine: number): number =>
  SQUASH * (sine / (1 - (ECCENTRICITY * sine) ** 2) + Math.atanh(ECCENTRICITY * sine) / ECCENTRICITY);

/** The tangent of half of the latitude on the sphere of equal area. */
function halfTangent(lat: number): number {
  const sine = zone(Math.sin(lat * RADIANS)) / zone(1);
  return sine / (1 + Math.sqrt(Math.max(0, 1 - sine * sine)));
}

export function areaOn(shape: Shape): number | null {
  if (!isOnEarth(shape)) return null;
  const excess = sumOverRings(shape, POLYGON, (first, end, index) => {
    const ring = alongGeodesics(shape.shapes.xy, first, end);
    let [sum, t] = [0, halfTangent(ring[1])];
    for (let i = 2; i < ring.length; i += 2) {
      const u = halfTangent(ring[i + 1]);
      sum += 2 * Math.atan2(Math.tan(((ring[i] - ring[i - 2]) * RADIANS) / 2) * (t + u), 1 + t * u);
      t = u;
    }
    const inside = Math.abs(goesRound(ring) ? 2 * Math.PI - Math.abs(sum) : sum);
    return Math.min(inside, 4 * Math.PI - inside) * (index === 0 ? 1 : -1);
  });
  return (excess * RADIUS ** 2 * zone(1)) / 2;
}

/** What lies within `radius` of a vertex. */
interface Ball {
  centre: Place;
  radius: number;
  holds: Segment[] | [Ball, Ball];
  isLeaf: boolean;
}

function ballOf(segments: Segment[]): Ball {
  const spans = [0, 1, 2].map(axis => {
    let [low, high] = [1, -1];
    for (const [start] of segments) [low, high] = [Math.min(low, start[axis]), Math.max(high, start[axis])];
    return high - low;
  });
  const [axis, half, isLeaf] = [spans.indexOf(Math.max(...spans)), segments.length >> 1, segments.length <= 2];
  const [centre] = segments.sort((s, t) => s[0][axis] - t[0][axis])[half];
  const radius = SLACK * segments.reduce((most, [a, b]) => Math.max(most, metres(centre, a), metres(centre, b)), 0);
  return {
    centre,
    radius,
    isLeaf,
    holds: isLeaf ? segments : [ballOf(segments.slice(0, half)), ballOf(segments.slice(half))]
  };
}

/** Nothing in the ball is nearer than this. */
function gapTo({centre, radius}: Ball, place: Place): number {
  const distance = metres(place, centre);
  return distance - radius - (distance > FAR ? FAR_SLACK : 0);
}

/** The distance from a segment of this `length` to what the ball holds, if that is below `best`. */
function nearest(ball: Ball, segment: Segment, length: number, best: number): number {
  let least = best;
  if (ball.isLeaf) {
    for (const other of ball.holds as Segment[]) least = Math.min(least, between(segment, other));
    return least;
  }
  const balls = ball.holds as Ball[];
  const gaps = [gapTo(balls[0], segment[0]), gapTo(balls[1], segment[0])];
  for (let turn = 0, at = Number(gaps[1] < gaps[0]); turn < 2; turn++, at ^= 1)
    if (gaps[at] - length * SLACK < least) least = nearest(balls[at], segment, length, least);
  return least;
}

/** A shape that is on the Earth and not empty, ready to be measured from. */
class Outline {
  readonly segments: Segment[] = [];
  /** Its copies on a flat map, one for each turn of the world that it reaches into. */
  readonly flat: Shape[];
  #ball?: Ball;

  constructor(shape: Shape) {
    const {xy, kinds, rowStarts, types} = shape.shapes;
    const paths: number[][][] = [];
    for (let part = rowStarts[shape.row]; part < rowStarts[shape.row + 1]; part++) {
      const rings: number[][] = [];
      for (const [first, end] of ringsOf(shape.shapes, part)) {
        const path = alongGeodesics(xy, first, end, rings[0]?.[0]);
        const places = Array.from({length: path.length / 2}, (_, i) => placeAt(path[2 * i], path[2 * i + 1]));
        for (let i = 0; i < Math.max(1, places.length - 1); i++)
          this.segments.push([places[i], places[i + 1] ?? places[i]]);
        if (kinds[part] === POLYGON && goesRound(path)) {
          const pole = path.reduce((sum, value, i) => sum + (i & 1) * value, 0) < 0 ? -90 : 90;
          path.push(path[path.length - 2], pole, path[0], pole);
        }
        rings.push(path);
      }
      paths.push(rings);
    }
    const shifted = (shift: number): Shape =>
      buildShape(builder => {
        for (const [part, rings] of paths.entries()) {
          const kind = kinds[rowStarts[shape.row] + part];
          for (const path of rings) {
            for (let i = 0; i < path.length; i += 2) builder.add(path[i] + shift, path[i + 1]);
            builder.endRing(kind);
          }
          builder.endPart(kind);
        }
        return types[shape.row];
      });
    this.flat = [shifted(0)];
    const [west, , east] = boundsOf(this.flat[0]);
    if (west < -180) this.flat.push(shifted(360));
    if (east > 180) this.flat.push(shifted(-360));
  }

  get ball(): Ball {
    this.#ball ??= ballOf([...this.segments]);
    return this.#ball;
  }
}

const isMeasurable = (shape: Shape): boolean => !isEmptyShape(shape) && isOnEarth(shape);

/** The least and greatest latitude within so many metres of a shape. */
export function latitudesNear(shape: Shape, limit: number): [number, number] | undefined {
  if (!isMeasurable(shape)) return undefined;
  const [, south, , north] = boundsOf(new Outline(shape).flat[0]);
  const margin = (limit + 10) / LEAST_METRES_PER_DEGREE;
  return [south - margin, north + margin];
}

/** Gives Infinity for a distance that is not below `beyond`, and null if either shape is empty or off the Earth. */
export type Measurer = (a: Shape, b: Shape, beyond: number) => number | null;

/** What is worked out about `fixed`, which is then always the second shape, is kept for every row. */
export function measurerOn(fixed?: Shape): Measurer {
  if (fixed && !isMeasurable(fixed)) return () => null;
  const kept = fixed && new Outline(fixed);
  const keptSides = kept?.flat.map(copy => sideOf(copy));
  const [, south, , north] = kept ? boundsOf(kept.flat[0]) : [0, -90, 0, 90];
  const meet = (side: Side): ReturnType<typeof relater> => relater('intersects', sideOf(), side);
  const keptTests = keptSides?.map(meet);
  const anyTest = meet(sideOf());
  const isArea = fixed?.shapes.kinds.includes(POLYGON);
  const isPlain = fixed && fixed.shapes.types[fixed.row] !== COLLECTION;

  return (a, b, beyond) => {
    if (!isMeasurable(a) || (!kept && !isMeasurable(b))) return null;
    const lon = coordinateOf(a, 0);
    const lat = coordinateOf(a, 1) as number;
    if (lon !== null && kept && keptSides && (isPlain || !isArea)) {
      if (Math.max(south - lat, lat - north) * LEAST_METRES_PER_DEGREE > beyond + 10) return Infinity;
      const x = lon - 360 * Math.round(lon / 360);
      if (isArea && kept.flat.some((copy, i) => keptSides[i].locate(copy, x, lat) >= 0)) return 0;
      const place = placeAt(lon, lat);
      const found = nearest(kept.ball, [place, place], 0, beyond);
      return found < beyond ? found : Infinity;
    }
    const otherLon = coordinateOf(b, 0);
    if (lon !== null && otherLon !== null)
      return metres(placeAt(lon, lat), placeAt(otherLon, coordinateOf(b, 1) as number));
    const [own, other] = [new Outline(a), kept ?? new Outline(b)];
    if (own.flat.some(copy => other.flat.some((each, i) => (keptTests?.[i] ?? anyTest)(copy, each)))) return 0;
    const found = own.segments.reduce(
      (best, segment) => nearest(other.ball, segment, metres(...segment), best),
      beyond
    );
    return found < beyond ? found : Infinity;
  };
}
