import {ARITHMETIC} from './arithmetic.js';
import {COMPARISONS} from './comparison.js';
import {H3_CELL} from './h3.js';
import {LISTS} from './lists.js';
import {LOGIC} from './logic.js';
import {MATHS} from './maths.js';
import type {Operator} from './operator.js';
import {PATTERNS} from './patterns.js';
import {SPATIAL} from './spatial.js';
import {TEXTS} from './text.js';
import {TIMES} from './time.js';

/** Every operator, under the headings of the function reference. */
export const GROUPS: Readonly<Record<string, readonly Operator[]>> = {
  Comparison: COMPARISONS,
  'Logic and missing values': LOGIC,
  Arithmetic: ARITHMETIC,
  Maths: MATHS,
  Text: [...TEXTS, ...PATTERNS],
  Time: TIMES,
  Lists: LISTS,
  Geometry: [...SPATIAL, H3_CELL]
};

export const OPERATORS: ReadonlyMap<string, Operator> = new Map(
  Object.values(GROUPS)
    .flat()
    .flatMap(operator => [operator.name, ...(operator.aliases ?? [])].map(name => [name, operator] as const))
);

/** Those that are written as `name(…)`. */
export const FUNCTIONS: readonly Operator[] = [...new Set(OPERATORS.values())].filter(({name, syntax}) =>
  syntax.toLowerCase().startsWith(`${name}(`)
);
