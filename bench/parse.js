/** Parsing, binding and planning a clause of about 200 characters, with new values each time. */
import * as arrow from 'apache-arrow';
import {bind} from '../dist/binder/bind.js';
import {DataFrame, parse} from '../dist/index.js';
import {makePlan} from '../dist/plan/planner.js';
import {median, timed} from './support/timing.js';

export default async function run() {
  const {table} = DataFrame.from(
    arrow.tableFromJSON([{delay: 1n, distance: 2.5, fare: 1.5, tip: 0.5, origin: 'SFO', name: 'x', date: new Date(0)}])
  );
  const clause = i =>
    `(delay BETWEEN ${i} AND ${i + 60.5} OR distance > $far) AND origin NOT IN ('SFO', 'JFK', 'O${i}') AND tip / fare >= 0.${i} ` +
    `AND date < TIMESTAMP '2001-03-01 12:00' + INTERVAL ${i} DAY AND NOT lower(name) LIKE 'san %'`;
  const times = Array.from({length: 200}, (_, i) => {
    const text = clause(i);
    return timed(() => makePlan(bind(parse(text), table.fields, {far: i}).root, table.layoutOf, 'gpu')).ms;
  });
  const work = `Parse, bind and plan ${clause(100).length} characters`;
  return [
    {
      work,
      ours: median(times),
      unit: 'ms',
      note: `target under 1 ms; the very first clause took ${times[0].toFixed(0)} ms`
    }
  ];
}
