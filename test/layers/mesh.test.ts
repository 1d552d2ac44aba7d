import {readFileSync} from 'node:fs';
import {deviation} from 'earcut';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {Table} from '../../src/columns/table.js';
import {densify} from '../../src/geometry/great-circles.js';
import {readShapes} from '../../src/geometry/read.js';
import {POLYGON} from '../../src/geometry/shapes.js';
import {toFigures} from '../../src/layers/figures.js';
import {indicesFor, trianglesOf} from '../../src/layers/mesh.js';
import {hasCorpus} from '../support/corpus.js';

test.skipIf(!hasCorpus).each(['countries_wkb', 'countries-geography'])(
  'covers each polygon of %s exactly once',
  name => {
    const table = Table.from(readFileSync(`../shared/corpus/geoarrow/natural-earth/natural-earth_${name}.arrows`));
    const column = table.column('geometry');
    const figures = toFigures(column.type.kind === 'geography' ? densify(readShapes(column)) : readShapes(column));
    const {partStarts, ringStarts, xy} = figures.shapes;
    const triangles = trianglesOf(figures);
    const errors = [...figures.rows.keys()].map(part => {
      const [first, ...rest] = ringStarts.subarray(partStarts[part], partStarts[part + 1] + 1);
      const end = rest.pop();
      const own = triangles.filter(vertex => vertex >= first && vertex < end).map(vertex => vertex - first);
      return deviation(
        xy.subarray(first * 2, end * 2),
        rest.map(start => start - first),
        2,
        own
      );
    });
    expect(errors.length).toBeGreaterThan(177);
    const names = errors.flatMap((error, part) => (error > 1e-9 ? table.column('name').get(figures.rows[part]) : []));
    // Once projected, Sudan's ring crosses itself.
    expect(names.filter(name => name !== 'Sudan')).toEqual([]);
  }
);

test('cuts an index list down to the wanted rows', () => {
  const rows = fc.array(fc.record({vertices: fc.nat(40), wanted: fc.boolean()}), {size: 'medium'});
  const holds = fc.property(rows, rows => {
    const rowOf = Float32Array.from(rows.flatMap(({vertices}, row) => Array(vertices).fill(row)));
    const indices = Uint32Array.from(rowOf.keys());
    const wanted = Uint32Array.from(rows.keys()).filter(row => rows[row].wanted);
    expect(indicesFor(wanted, indices, rowOf)).toEqual(indices.filter(vertex => rows[rowOf[vertex]].wanted));
  });
  fc.assert(holds, {seed: 1, numRuns: 300});
});

test('covers a small ring exactly once, whichever way it runs and however its corners line up', () => {
  // Corners round a centre, on a coarse grid, so that many are repeated or in line.
  const rings = fc.array(fc.integer({min: 1, max: 4}), {minLength: 8, maxLength: 40});
  const STEPS = [1, 1, 0, -1, -1, -1, 0, 1];
  const holds = fc.property(rings, fc.boolean(), fc.boolean(), (reaches, isClockwise, isOnGrid) => {
    const corners = reaches.slice(0, isOnGrid ? 8 : undefined).map((reach, i, all) => {
      const angle = (2 * Math.PI * i) / all.length;
      const way = isOnGrid ? [STEPS[i], STEPS[(i + 6) % 8]] : [Math.cos(angle), Math.sin(angle)];
      return way.map(part => part * reach);
    });
    if (isOnGrid && reaches[0] === 1) corners.splice(3, 0, corners[3]);
    if (isClockwise) corners.reverse();
    const xy = Float64Array.from([...corners, corners[0]].flat());
    const shapes = {kinds: [POLYGON], partStarts: [0, 1], ringStarts: [0, xy.length / 2], xy};
    expect(deviation(xy, [], 2, trianglesOf({shapes, boxes: [0]}))).toBeLessThan(1e-12);
  });
  fc.assert(holds, {seed: 1, numRuns: 2000});
});
