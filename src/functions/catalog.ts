import {AGGREGATES} from './aggregates.js';
import {ARITHMETIC} from './arithmetic.js';
import {COMPARISONS} from './comparison.js';
import {H3_CELL} from './h3.js';
import {INTEGERS} from './integers.js';
import {JSONS} from './json.js';
import {LAMBDAS} from './lambdas.js';
import {LIST_SEARCHES} from './list-searches.js';
import {LISTS} from './lists.js';
import {LOGIC} from './logic.js';
import {MATHS} from './maths.js';
import {NESTED} from './nested.js';
import type {Operator} from './operator.js';
import {PATTERNS} from './patterns.js';
import {QUANTIFIED} from './quantified.js';
import {REGEX_PARTS} from './regex-parts.js';
import {SPATIAL} from './spatial.js';
import {METRES} from './spatial-metres.js';
import {SHAPE_PARTS} from './spatial-parts.js';
import {TEXTS} from './text.js';
import {TEXT_PARTS} from './text-parts.js';
import {TIMES} from './time.js';
import {TIME_MAKING} from './time-making.js';

/** Every operator, under the headings of the function reference. */
export const GROUPS: Readonly<Record<string, readonly Operator[]>> = {
  Comparison: [...COMPARISONS, ...QUANTIFIED],
  'Logic and missing values': LOGIC,
  Arithmetic: [...ARITHMETIC, ...INTEGERS],
  Maths: MATHS,
  Text: [...TEXTS, ...TEXT_PARTS, ...PATTERNS, ...REGEX_PARTS],
  Time: [...TIMES, ...TIME_MAKING],
  Lists: [...LISTS, ...LIST_SEARCHES, ...LAMBDAS],
  'Structs, maps and JSON': [...NESTED, ...JSONS],
  'Aggregates over the whole table': AGGREGATES,
  Geometry: [...SPATIAL, ...SHAPE_PARTS, ...METRES, H3_CELL]
};

export const OPERATORS: ReadonlyMap<string, Operator> = new Map(
  Object.values(GROUPS)
    .flat()
    .flatMap(operator => [operator.name, ...(operator.aliases ?? [])].map(name => [name, operator] as const))
);

export const AGGREGATE_NAMES: ReadonlySet<string> = new Set(
  AGGREGATES.flatMap(({name, aliases = []}) => [name, ...aliases])
);

/** Those that are written as `name(…)`. */
export const FUNCTIONS: readonly Operator[] = [...new Set(OPERATORS.values())].filter(({name, syntax}) =>
  syntax.toLowerCase().startsWith(`${name}(`)
);
