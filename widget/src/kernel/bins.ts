// The SQL that finds which bin a value is in.
import {SECONDS_PER_DAY, scaleOf, TICKS_PER_SECOND, type Type, type Value} from '../../../src/types/type.js';
import type {Statement} from './statement.js';

/** What is binned. Both are SQL that is cheap to repeat. */
export interface Binned {
  value: string;
  type: Type;
  /** About the same value as a double, in seconds if it is a time. Without it, the bin is found by halving alone. */
  number?: string;
}

/** Some edges that come evenly, one or two at a time. */
interface EvenRun {
  from: number;
  /** How many come at a time, and how many times. */
  period: number;
  count: number;
  spacing: number;
}

/** Halving is as quick among fewer edges than this. */
const SHORTEST_RUN = 8;
/** How far an edge may be from its even place, in spacings. It lets months pass, and days on which the clocks change. */
const SLACK = 0.3;
/** An engine may round a time to this many seconds before it makes a number of it. */
const CLOCK_GRAIN = 1e-6;

function numberOf(edge: Value, type: Type): number {
  if (type.kind === 'date') return Number(edge) * SECONDS_PER_DAY;
  return Number(edge) / ('unit' in type ? TICKS_PER_SECOND[type.unit] : 10 ** scaleOf(type));
}

function runAt(places: readonly number[], from: number, to: number, period: number, grain: number): EvenRun {
  const gapAfter = (group: number): number => places[from + (group + 1) * period] - places[from + group * period];
  let count = 1;
  while (from + (count + 1) * period <= to && Math.abs(gapAfter(count - 1) / gapAfter(0) - 1) < SLACK / 2) count++;
  const spacing = (places[from + (count - 1) * period] - places[from]) / (count - 1);
  const isEven = places.slice(from, from + count * period).every((place, i) => {
    const error = Math.abs(place - places[from] - Math.floor(i / period) * spacing);
    return error + grain + Math.abs(place) * 1e-14 < SLACK * spacing;
  });
  return {from, period, count: isEven && Number.isFinite(spacing + 1 / spacing) ? count : 0, spacing};
}

function longestRun(places: readonly number[], from: number, to: number, grain: number): EvenRun | undefined {
  let best: EvenRun | undefined;
  const length = (run?: EvenRun): number => (run ? run.count * run.period : 0);
  for (let start = from; to - start > length(best); start++) {
    for (const run of [1, 2].map(period => runAt(places, start, to, period, grain)))
      if (run.count >= SHORTEST_RUN && length(run) > length(best)) best = run;
  }
  return best;
}

/**
 * How many of the ascending `edges` are at most the value, which is not NULL. Halving them all would take an engine
 * several times as long as its scan. So among even edges arithmetic finds the nearest, and only that one is compared.
 */
export function binSql({value, type, number}: Binned, edges: readonly Value[], statement: Statement): string {
  const places = number ? edges.map(edge => numberOf(edge, type)) : [];
  const below = (edge: number): string => `${value} < ${statement.constant(type, edges[edge])}`;

  function halving(from: number, to: number): string {
    if (from === to) return String(from);
    const middle = (from + to) >> 1;
    return `CASE WHEN ${below(middle)} THEN ${halving(from, middle)} ELSE ${halving(middle + 1, to)} END`;
  }

  function within({from, period, count, spacing}: EvenRun): string {
    const [origin, scale] = [places[from] - 1.5 * spacing, 1 / spacing].map(each => statement.double(each));
    const nth = `CAST(floor((${number} - ${origin}) * ${scale}) AS INTEGER)`;
    const passed = Array.from({length: period}, (_, offset) => {
      const items = Array.from({length: count}, (_, group) => edges[from + group * period + offset]);
      return `CAST(${value} >= ${statement.itemOf(type, items, nth)} AS INTEGER)`;
    });
    return `${nth} * ${period} + ${passed.join(' + ')} + (${from - period})`;
  }

  function among(from: number, to: number): string {
    const run = number && longestRun(places, from, to, 'unit' in type ? CLOCK_GRAIN : 0);
    if (!run) return halving(from, to);
    const end = run.from + run.count * run.period;
    const [before, after] = [among(from, run.from), among(end, to)];
    return `CASE WHEN ${below(run.from)} THEN ${before} WHEN ${below(end - 1)} THEN ${within(run)} ELSE ${after} END`;
  }
  return among(0, edges.length);
}
