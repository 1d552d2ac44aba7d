import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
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
