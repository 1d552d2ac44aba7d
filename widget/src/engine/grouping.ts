// Has an engine group its rows. Only the tallies travel.

import {type Figures, type Groups, regionIds, toGroups} from '../../../src/data/groups/groups.js';
import {type GroupKeys, MAX_GROUPS, TOO_MANY} from '../../../src/data/groups/keys.js';
import {format} from '../../../src/dialect/format.js';
import {WhereError} from '../../../src/predicate/diagnostics.js';
import type {Category} from '../../../src/scales/sample.js';
import type {Subject} from '../../../src/spec/channels.js';
import type {Reducer} from '../../../src/spec/measures.js';
import type {Placing} from './questions.js';
import type {Columns, Topic} from './topics.js';

const KEY_PARTS = {squares: 2, hexagons: 2, h3: 1, regions: 1, ends: 4};

function subjectsIn(reducers: readonly Reducer[]): {category?: Subject; subjects: Subject[]} {
  const numeric = reducers.filter(({op}) => op !== 'mode');
  return {
    category: reducers.find(({op}) => op === 'mode')?.subject,
    subjects: [...new Map(numeric.map(({subject}) => [subject.key, subject])).values()]
  };
}

export function groupsQuestion(keys: GroupKeys, reducers: readonly Reducer[], placing: Placing): Topic['question'] {
  const {category, subjects} = subjectsIn(reducers);
  const params = Object.assign({}, ...reducers.map(({subject}) => subject.params));
  const texts = {subjects: subjects.map(({expr}) => format(expr)), category: category && format(category.expr)};
  return {kind: 'groups', placing, keys, params, ...texts};
}

/** The answer's columns are the key's parts, any category, the count, and four figures for each subject. */
export function groupsFrom(answer: Columns, keys: GroupKeys, reducers: readonly Reducer[]): Groups {
  const {category, subjects} = subjectsIn(reducers);
  const columns = [...answer];
  if (columns[0].length > MAX_GROUPS) throw new WhereError('limit', TOO_MANY);
  const parts = columns.splice(0, KEY_PARTS[keys.kind]) as (number | string)[][];
  const labels = category && (columns.shift() as (Category | null)[]);
  const [counts, ...rest] = columns.map(column => Float64Array.from(column as number[], Number));
  const figures = new Map<string, Figures>(
    subjects.map(({key}, i) => [
      key,
      {present: rest[4 * i], sum: rest[4 * i + 1], min: rest[4 * i + 2], max: rest[4 * i + 3]}
    ])
  );
  if (keys.kind === 'regions') {
    const sets = (parts[0] as string[]).map(rows => (rows ? rows.split(',').map(Number) : []));
    return toGroups(keys, regionIds(sets), {counts, figures, labels, groupsOf: tally => sets[tally]}, reducers);
  }
  const numbers = new Map<string, number>();
  const ids = parts.map((): (number | string)[] => []);
  const groupOf = parts[0].map((_, tally) => {
    const key = parts.map(part => part[tally]);
    if (!numbers.has(`${key}`)) for (const [i, part] of key.entries()) numbers.set(`${key}`, ids[i].push(part) - 1);
    return [numbers.get(`${key}`) as number];
  });
  return toGroups(keys, ids, {counts, figures, labels, groupsOf: tally => groupOf[tally]}, reducers);
}
