/** An RE2 program as a table of states, which Spark walks a character at a time, in linear time and no stack. */
import type {Automaton} from '../../functions/automaton.js';
import {cases, characterList, lambda} from './forms.js';
import * as R from './regex-program.js';

const MAX_ENTRIES = 50_000;
const NEWLINE: R.Ranges = [[10, 10]];
const WORD: R.Ranges = [
  [48, 57],
  [65, 90],
  [95, 95],
  [97, 122]
];

const has = (ranges: R.Ranges, code: number): boolean => ranges.some(([first, last]) => first <= code && code <= last);

/** Cuts the code points into runs, and groups the runs that no step tells apart. Each group has one example. */
function alphabet({steps}: R.Program): {starts: number[]; groups: number[]; examples: number[]} {
  const all = [NEWLINE, WORD, ...steps.flatMap(step => (step.kind === 'character' ? [step.ranges] : []))];
  const sets = [...new Map(all.map(ranges => [String(ranges), ranges])).values()];
  const cuts = new Set([0, ...sets.flat().flatMap(([first, last]) => [first, last + 1])]);
  const starts = [...cuts].filter(code => code <= R.LAST_CODE_POINT).sort((a, b) => a - b);
  const keys = starts.map(code => String(sets.map(ranges => Number(has(ranges, code)))));
  const distinct = [...new Set(keys)];
  return {
    starts,
    groups: keys.map(key => distinct.indexOf(key)),
    examples: distinct.map(key => starts[keys.indexOf(key)])
  };
}

/** A row for each state: its successor for each group, then 1 if text may end there. */
function transitions(automaton: Automaton, examples: number[]): number[] | undefined {
  const width = examples.length + 1;
  const rows = new Map([[automaton.start, 0]]);
  const table: number[] = [];
  for (const state of rows.keys()) {
    if (state === undefined || rows.size * width > MAX_ENTRIES) return undefined;
    for (const code of examples) {
      const next = automaton.settled(state) ? state : automaton.step(state, String.fromCodePoint(code));
      if (!rows.has(next)) rows.set(next, rows.size * width);
      table.push(rows.get(next) as number);
    }
    const answer = automaton.answer(state);
    if (answer === undefined) return undefined;
    table.push(Number(answer));
  }
  return table;
}

export function automatonSql(text: string, program: R.Program, automaton: Automaton): string | undefined {
  const {starts, groups, examples} = alphabet(program);
  const table = transitions(automaton, examples);
  if (!table) return undefined;
  const entries = `CAST(split('${table}', ',') AS ARRAY<INT>)`;
  const groupOf = (code: string, low: number, high: number): string => {
    if (high - low === 1) return `${groups[low]}`;
    const middle = (low + high) >> 1;
    return cases([`${code} < ${starts[middle]}`, groupOf(code, low, middle), groupOf(code, middle, high)]);
  };
  const codes = `transform(${characterList(text)}, ${lambda(character => `ascii(${character})`)})`;
  const step = lambda((row, code) => `${entries}[${row} + ${groupOf(code, 0, starts.length)}]`, 2);
  return `(${entries}[aggregate(${codes}, 0, ${step}) + ${examples.length}] = 1)`;
}
