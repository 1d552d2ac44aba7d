import fc from 'fast-check';
import {expect, test} from 'vitest';
import {indicesFor} from '../../src/layers/mesh.js';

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
