import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import {View} from '../../src/camera/view.js';
import {DataFrame} from '../../src/frame/data-frame.js';
import {outerBoundary} from '../../src/geometry/outer-boundary.js';
import {degreesAt} from '../../src/layers/mercator.js';
import {call, col} from '../../src/predicate/expr.js';
import {regionsFor} from '../../src/store/regions.js';
import {placeNear} from '../../src/ui/pointer/placing.js';
import {generator} from '../support/random.js';

const line = (text: string) => text.split(', ').map(point => point.split(' ').map(Number));
const edgesOf = ring => ring.map((point, i) => [point, ring[(i + 1) % ring.length]]);
const cross = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
/** Positive if the ring runs anticlockwise on a screen. */
const areaOf = ring => edgesOf(ring).reduce((sum, [a, b]) => sum - cross([0, 0], a, b) / 2, 0);
const windings = (ring, point) =>
  edgesOf(ring)
    .filter(([a, b]) => a[1] > point[1] !== b[1] > point[1] && cross(a, b, point) > 0 === b[1] > a[1])
    .reduce((sum, [a, b]) => sum + Math.sign(b[1] - a[1]), 0);

test.each([
  ['a square', '0 0, 4 0, 4 4, 0 4', [16]],
  ['a square drawn the other way', '0 4, 4 4, 4 0, 0 0', [16]],
  ['a square drawn twice', '0 0, 4 0, 4 4, 0 4, 0 0, 4 0, 4 4, 0 4', [16]],
  ['a loop inside a loop', '0 0, 9 0, 9 9, 0 9, 0 0, 6 3, 6 6, 3 6', [81]],
  ['a loop drawn backwards inside a loop', '0 0, 9 0, 9 9, 0 9, 0 0, 3 6, 6 6, 6 3', [81]],
  ['a figure of eight', '0 0, 4 4, 4 0, 0 4', [4, 4]],
  ['a bay', '0 0, 6 0, 6 6, 4 6, 4 2, 2 2, 2 6, 0 6', [28]],
  ['a square with a tail', '-3 0, 4 0, 4 4, 0 4, 0 0', [16]],
  ['a stroke there and back', '0 0, 5 5, 9 9, 2 2', []],
  ['a dot', '1 1, 1.2 1, 1 1.2', []]
])('the outer boundary of %s', (_, text, areas) => {
  expect(outerBoundary(line(text)).map(areaOf)).toEqual(areas);
});

test('the outer boundary of a scribble is simple, follows it, and holds all that it winds round', () => {
  for (let seed = 0; seed < 300; seed++) {
    const {next, below, pick} = generator(seed);
    // On a small grid, edges often overlap and pass through corners.
    const size = pick([4, 8, 2000]);
    const scribble = Array.from({length: 3 + below(14)}, () => [below(size), below(size)]);
    const rings = outerBoundary(scribble);
    const edges = rings.flatMap(edgesOf);
    const parts = ([a, b], [c, d]) => cross(a, b, c) * cross(a, b, d) < -1e-3;
    const follows = edge => edgesOf(scribble).some(([a, b]) => edge.every(end => Math.abs(cross(a, b, end)) < 1e-6));
    const isHeld = point => {
      const holders = rings.filter(ring => windings(ring, point) !== 0).length;
      return holders === 1 || (holders === 0 && windings(scribble, point) === 0);
    };
    const found = {
      crosses: edges.some(one => edges.some(other => parts(one, other) && parts(other, one))),
      follows: edges.every(follows),
      isAnticlockwise: rings.every(ring => areaOf(ring) > 0),
      holds: Array.from({length: 60}, () => [next() * size, next() * size]).every(isHeld)
    };
    expect(found, `seed ${seed}`).toEqual({crosses: false, follows: true, isAnticlockwise: true, holds: true});
  }
});

const view = new View(true, {center: [256, 256], zoom: [0, 0]}, [512, 512]);
const layer = (clause = '', longitudes = [-180, 180]) => ({
  clause,
  backdrop: {view, map: {geometry: call('st_point', col('lon'), col('lat')), longitudes: () => longitudes}}
});
const TRIANGLE = line('50 50, 250 50, 250 250');
const inShape = (name: string) => `ST_Intersects(ST_Point(lon, lat), $${name})`;
function rowsIn({change, params}, places) {
  const [lon, lat] = [0, 1].map(axis => Float64Array.from(places, place => place[axis]));
  return [
    ...DataFrame.from(arrow.makeTable({lon, lat}))
      .filter(change({clause: '', params: {}}).clause, params)
      .indices()
  ];
}

test("a lasso's long edge keeps the rows on its side of the line on the screen", () => {
  const [region] = regionsFor([layer()], TRIANGLE, false, {});
  expect(rowsIn(region, [degreesAt([152, 512 - 150]), degreesAt([148, 512 - 150])])).toEqual([0]);
});

test('one shape serves layers whose longitudes run over different ranges', () => {
  const regions = regionsFor([layer('', [0, 360]), layer()], TRIANGLE, false, {});
  expect(regions.map(region => rowsIn(region, line('340 70, -20 70, 20 70')))).toEqual(line('0 1, 0 1'));
});

test.each([
  [['', ''], {shape: 1}, [inShape('shape2'), inShape('shape2')]],
  [['', inShape('shape')], {shape: 1}, [inShape('shape'), inShape('shape')]],
  [[inShape('shape'), `${inShape('shape2')} AND a`], {}, [inShape('shape'), `${inShape('shape')} AND a`]],
  [['', 'a = $shape'], {}, [inShape('shape2'), `a = $shape AND ${inShape('shape2')}`]]
])('layers with the clauses %j get one parameter between them', (clauses, taken, expected) => {
  const layers = clauses.map(clause => layer(clause));
  expect(
    regionsFor(layers, TRIANGLE, false, taken).map(({change}, i) => change({clause: clauses[i], params: {}}).clause)
  ).toEqual(expected);
});

test('a lasso that encloses nothing changes nothing', () => {
  expect(regionsFor([layer()], line('10 10, 50 50, 90 90'), false, {})).toEqual([]);
});

test('a tooltip is inside the picture, clear of the pointer, and above a finger if it fits there', () => {
  const {below} = generator(1);
  for (let i = 0; i < 2000; i++) {
    const room = [240 + below(600), 150 + below(400)];
    const [x, y, width, height] = [...room.map(below), 40 + below(200), 30 + below(500)];
    const isFinger = i % 2 === 0;
    const box = placeNear([x, y], [width, height], room, isFinger);
    const [right, bottom] = [box.left + width, box.top + box.height];
    expect(Math.min(box.left, box.top, room[0] - right, room[1] - bottom)).toBeGreaterThanOrEqual(0);
    expect(Math.max(box.left - x, x - right, box.top - y, y - bottom)).toBeGreaterThanOrEqual(isFinger ? 28 : 12);
    if (isFinger && y >= height + 28) expect([bottom, box.height]).toEqual([y - 28, height]);
  }
});
