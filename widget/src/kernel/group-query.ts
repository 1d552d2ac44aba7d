// The SQL that tallies rows by group. It has the arithmetic of src/data/groups/keys.ts and assign.ts, step for step.

import {type GroupKeys, type Lattice, MAX_GROUPS, NUDGE, ROOT_3} from '../../../src/data/groups/keys.js';
import {parse} from '../../../src/dialect/parse.js';
import type {Expr, Params} from '../../../src/predicate/expr.js';
import type {Question} from '../engine/questions.js';
import {drawn, Places} from './places.js';
import type {Statement} from './statement.js';
import type {SteppedQuery} from './stepping.js';

/** Each list is a projection over the one before. The last gives the key. */
function latticeSteps({kind, side, around}: Lattice, places: Places, statement: Statement): string[][] {
  const double = (value: number): string => statement.double(value);
  const [u, v] = places.inCells(side);
  const wrap = (column: string, count: number): string => (around ? `(${column}) % ${around * count}` : column);
  const whole = (value: string): string => `CAST(floor(${value}) AS BIGINT)`;
  if (kind === 'squares') return [[wrap(whole(`${u} + ${double(NUDGE)}`), 1), whole(`${v} + ${double(NUDGE)}`)]];
  const [i, j] = ['hx', 'hy'].map(axis => whole(`${axis} + ${double(0.5)}`));
  const pick = (even: string, odd: string): string =>
    `CASE WHEN abs(hx - ${i}) + 3 * abs(hy - ${j}) < 1 THEN 2 * ${even} ELSE 2 * ${whole(odd)} + 1 END`;
  return [
    [`${u} + ${double(NUDGE)} AS hx`, `${v} / ${double(ROOT_3)} + ${double(NUDGE)} AS hy`],
    [wrap(pick(i, 'hx'), 2), pick(j, 'hy')]
  ];
}

function keySteps(keys: GroupKeys, places: Places, statement: Statement): string[][] {
  const [lon, lat] = ['px', 'py'].map(sql => ({sql, type: 'float'}));
  if (keys.kind === 'ends') return [['px', 'py', 'px2', 'py2']];
  if (keys.kind === 'regions') return [[statement.call({op: `regions of ${keys.layer}`, args: [lon, lat]}, 'text')]];
  if (keys.kind !== 'h3') return latticeSteps(keys, places, statement);
  const resolution = {sql: `CAST(${keys.resolution} AS BIGINT)`, type: 'int'};
  return [[statement.call({op: 'h3_latlng_to_cell_string', args: [lat, lon, resolution]}, 'text')]];
}

/** A projection that gives the subject of this number for `figuresSql`, with NULL for NaN. */
export function measured(statement: Statement, subject: string, number: number, params?: Params): string {
  const {sql, unit} = drawn(statement, parse(subject), params);
  return `CASE WHEN NOT isnan(${sql}) THEN ${sql} * ${unit} END AS m${number}`;
}

/** The answer's columns are any step, the keys, the count of rows, and four figures for each of so many subjects. */
export function figuresSql(keys: readonly string[], subjects: number, rows: string, stepped?: SteppedQuery): string {
  const by = [...(stepped ? [stepped.step] : []), ...keys];
  const figures = Array.from({length: subjects}, (_, i) => ['count', 'sum', 'min', 'max'].map(op => `${op}(m${i})`));
  const columns = [...by, 'count(*)', ...figures.flat()].map((sql, i) => `${sql} AS a${i}`);
  const grouping = by.length > 0 ? ` GROUP BY ${by.map((_, i) => i + 1).join(', ')}` : '';
  const limit = keys.length > 0 ? (stepped?.limit ?? ` LIMIT ${MAX_GROUPS + 1}`) : '';
  return `SELECT ${columns.join(', ')} FROM (${rows}) keyed${grouping}${limit}`;
}

/** `select` gives some values of the matching rows. See `groupsFrom` for the answer. */
export function groupsSql(
  {keys, placing, subjects, category, params}: Question & {kind: 'groups'},
  statement: Statement,
  sqlOf: (expr: Expr) => string,
  select: (values: readonly string[]) => string,
  stepped?: SteppedQuery
): string {
  const places = new Places(statement, placing);
  const values = subjects.map((text, i) => measured(statement, text, i, params));
  const label = category === undefined ? [] : [`${sqlOf(parse(category))} AS label`];
  const ends = keys.kind === 'ends' ? places.farEnds : [];
  const tests = [
    places.placed,
    ...('area' in keys && keys.area ? [places.centredIn(keys.area, ['px', 'py'])] : []),
    ...(ends.length > 0 ? ['abs(px2) <= 360 AND abs(py2) <= 90'] : [])
  ];
  let rows = `SELECT * FROM (${select([places.named, ...ends, ...values, ...label])}) kept WHERE ${tests.join(' AND ')}`;
  const steps = keySteps(keys, places, statement);
  const key = (steps.pop() as string[]).map((sql, i) => `${sql} AS k${i}`);
  for (const [i, step] of [...steps, key].entries()) rows = `SELECT *, ${step.join(', ')} FROM (${rows}) keyed${i}`;
  const by = [...key.map((_, i) => `k${i}`), ...label.map(() => 'label')];
  return figuresSql(by, subjects.length, rows, stepped);
}
