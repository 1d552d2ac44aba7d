// A question may come from any browser, so nothing in it is taken on trust.
import {WhereError} from '../../../src/predicate/diagnostics.js';
import {MAX_EDGES, type Question} from '../engine/questions.js';

type Test = (value: unknown) => boolean;

/** Enough for a screen of 16,000 by 8,000 pixels. */
const MAX_CELLS = 8_000_000;
const MAX_SCOPES = 16;
const MAX_BINS = 250;
const MAX_STEPPED_ROWS = 16_000_000;

const text: Test = value => typeof value === 'string';
const flag: Test = value => typeof value === 'boolean';
const record: Test = value => typeof value === 'object' && value !== null && !Array.isArray(value);
const maybe =
  (test: Test): Test =>
  value =>
    value == null || test(value);
const list =
  (test: Test, least = 0, most = Infinity): Test =>
  value =>
    Array.isArray(value) && value.length >= least && value.length <= most && value.every(test);
const numbers = (count: number, test: (...values: number[]) => boolean): Test => {
  const isList = list(Number.isFinite, count, count);
  return value => isList(value) && test(...(value as number[]));
};
const failing = (tests: Record<string, Test>, value: unknown): string | undefined =>
  Object.keys(tests).find(name => !tests[name](Object(value)[name]));
const shaped =
  (tests: Record<string, Test>): Test =>
  value =>
    record(value) && failing(tests, value) === undefined;

const area = numbers(4, (left, bottom, right, top) => left < right && bottom < top);
const extent = numbers(2, (from, to) => from < to);
const placing = shaped({
  position: record,
  params: maybe(record),
  extents: maybe(list(extent, 2, 2)),
  wraps: maybe(flag)
});
const scope = shaped({without: maybe(list(text)), area: maybe(area)});
const share: Test = value => typeof value === 'number' && value > 0;
const cells = numbers(
  2,
  (...sides) => sides.every(n => Number.isInteger(n) && n > 0) && sides[0] * sides[1] <= MAX_CELLS
);

const whole =
  (least: number, most: number): Test =>
  value =>
    Number.isInteger(value) && (value as number) >= least && (value as number) <= most;
const lattice = {side: numbers(2, (x, y) => x > 0 && y > 0), around: maybe(whole(1, 2 ** 40)), area: maybe(area)};
const KEYS: Record<string, Record<string, Test>> = {
  squares: lattice,
  hexagons: lattice,
  h3: {resolution: whole(0, 15)},
  regions: {layer: whole(0, 1000)},
  ends: {}
};
const groupKeys: Test = value => Object.hasOwn(KEYS, Object(value).kind) && shaped(KEYS[Object(value).kind])(value);

const steps = maybe(shaped({subject: text, edges: list(text, 0, MAX_EDGES), most: whole(1, MAX_STEPPED_ROWS)}));

const CLAUSE = {
  steps: (value: unknown) => value === undefined,
  where: maybe(text),
  params: maybe(record),
  slice: maybe(numbers(2, (start, end) => [start, end].every(Number.isInteger) && start >= 0 && start <= end))
};

const KINDS: Record<Question['kind'], Record<string, Test>> = {
  counts: {scopes: list(scope, 1, MAX_SCOPES), placing: maybe(placing), steps},
  rows: {
    columns: list(text, 1),
    subjects: maybe(list(text)),
    scope: maybe(scope),
    placing: maybe(placing),
    along: maybe(shaped({time: text, track: maybe(text)})),
    sort: maybe(shaped({column: text, descending: flag}))
  },
  groups: {placing, keys: groupKeys, subjects: list(text, 0, MAX_SCOPES), category: maybe(text), steps},
  filter: {},
  extent: {placing},
  density: {placing, area, cells, onlyInView: maybe(flag), steps},
  range: {subject: text},
  stats: {subject: text, steps},
  sample: {subject: text, share},
  categories: {subject: text, share},
  histogram: {subject: text, limits: list(Number.isFinite, 0, MAX_BINS), steps},
  order: {subject: text, limits: list(Number.isFinite, 0, 4 * MAX_BINS)},
  tally: {subject: text, values: list(value => text(value) || flag(value), 0, MAX_BINS), steps}
};

export function checked(question: unknown): Question {
  const {kind} = Object(question);
  const isKnown = text(kind) && Object.hasOwn(KINDS, kind);
  const bad = isKnown ? failing({...CLAUSE, ...KINDS[kind as Question['kind']]}, question) : 'kind';
  if (bad) throw new WhereError('type', `The request's ${bad} is malformed or out of range.`);
  return question as Question;
}
