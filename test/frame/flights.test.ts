import {expect, test} from 'vitest';
import {DataFrame} from '../../src/index.js';
import {flights} from '../support/flights.js';

test("a clause on the 3,000,000 flights gives DuckDB's count", async () => {
  const {table, count} = await flights();
  const where = "(delay > 60 OR delay < -15) AND origin NOT IN ('ORD', 'DFW') AND date >= '2001-03-01 12:30'";
  const frame = DataFrame.from(table);
  expect(frame.count()).toBe(3_000_000);
  expect(frame.filter(where).count()).toBe(await count(where));
});
