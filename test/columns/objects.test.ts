import * as arrow from 'apache-arrow';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {Table} from '../../src/columns/table.js';
import {DataFrame} from '../../src/index.js';

test('later changes to an array of objects do not reach a frame', () => {
  const rows = [
    {n: 1, name: 'a', day: new Date(0)},
    {n: 2, name: 'b', day: new Date(1000)}
  ];
  const kept = DataFrame.from(rows).filter('n > 1');
  expect(kept.count()).toBe(1);
  rows[1].day.setTime(5);
  Object.assign(rows[1], {n: 0, name: 7});
  rows.reverse();
  expect(kept.toArray()).toEqual([{n: 2, name: 'b', day: new Date(1000)}]);
});

test("Arrow's UUIDs are tested as text, and given back as they came", () => {
  const type = new arrow.FixedSizeBinary(16);
  const values = [new Uint8Array(16), null, new Uint8Array(16).map((_, i) => 0xa0 + i)];
  const table = new arrow.Table({u: arrow.vectorFromArray(values, type)});
  table.schema.fields[0].metadata.set('ARROW:extension:name', 'arrow.uuid');
  const kept = DataFrame.from(table).filter("u LIKE 'a0%'");
  expect(kept.toArray()).toEqual([{u: 'a0a1a2a3-a4a5-a6a7-a8a9-aaabacadaeaf'}]);
  expect(DataFrame.from(table).filter("u = 'A0A1A2A3A4A5A6A7A8A9AAABACADAEAF'").count()).toBe(1);
  expect([...kept.toArrow().getChild('u')]).toEqual([values[2]]);
  const nested = new arrow.Table({s: arrow.makeVector(table.data[0].clone(new arrow.Struct(table.schema.fields)))});
  expect([...DataFrame.from(nested).filter("s.u LIKE 'a0%'").indices()]).toEqual([2]);
});

test('text, dates and numbers come back as they were given, with a gap wherever one is missing', () => {
  const text = fc.oneof(fc.string({size: 'medium'}), fc.string({unit: 'binary', size: 'medium'}));
  const rows = fc.array(fc.record({text, at: fc.date(), n: fc.double()}, {requiredKeys: []}), {size: 'medium'});
  const holds = fc.property(rows, given => {
    const all = [{text: 'x'.repeat(60), at: new Date(-1), n: -0}, ...given];
    const table = Table.from(all);
    const values = name => table.column(name).values(0, all.length);
    expect(values('text')).toEqual(all.map(({text}) => text ?? null));
    expect(values('n')).toEqual(all.map(({n}) => n ?? null));
    expect(values('at')).toEqual(all.map(({at}) => (Number.isNaN(Number(at)) ? null : Number(at))));
  });
  fc.assert(holds, {seed: 1, numRuns: 100});
});
