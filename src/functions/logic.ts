import {orderOf} from '../types/order.js';
import {BOOLEAN, type Value} from '../types/type.js';
import type {Bound} from './bound.js';
import {type Operator, sqlCall} from './operator.js';
import {defined} from './scalar.js';
import {asCondition, unify} from './unify.js';

function junction(name: 'and' | 'or', doc: string): Operator {
  const decisive = name === 'or';
  const word = name.toUpperCase();
  return {
    name,
    syntax: `a ${word} b`,
    doc,
    arity: [2, Infinity],
    bind: (args, site) =>
      site.make({
        type: BOOLEAN,
        args: args.map(asCondition),
        seesNulls: true,
        compile:
          () =>
          (...terms) =>
            terms.includes(decisive) ? decisive : terms.includes(null) ? null : !decisive,
        sql: (...terms) => terms.join(` ${word} `)
      })
  };
}

function isValue(expected: boolean | null): Operator {
  const word = String(expected).toUpperCase();
  return {
    name: `is ${expected}`,
    syntax: `x IS [NOT] ${word}`,
    doc: `Whether x is ${word}. Never NULL itself.`,
    arity: [1, 1],
    compares: true,
    bind: (args, site) =>
      site.make({
        type: BOOLEAN,
        args: expected === null ? args : args.map(asCondition),
        seesNulls: true,
        compile: () => x => x === expected,
        sql: x => `${x} IS ${word}`
      })
  };
}

const isResult = (index: number, args: readonly unknown[]): boolean => index % 2 === 1 || index === args.length - 1;

/** The arguments of a call that it may give as its result. None unless it chooses among them, as `coalesce` does. */
export function resultsOf(op: string, args: readonly Bound[]): readonly Bound[] {
  if (op === 'case' || op === 'nullif') return args.filter((_, i) => isResult(i, args));
  return op === 'coalesce' || op === 'least' || op === 'greatest' ? args : [];
}

function extreme(name: string, sign: number, doc: string): Operator {
  return {
    name,
    syntax: `${name}(a, b, …)`,
    doc,
    arity: [1, Infinity],
    orders: true,
    bind(given, site) {
      const args = unify(given, given.some(arg => arg.type.kind === 'interval') ? 'order' : 'mix');
      const order = orderOf(args[0].type);
      const pick = (best: Value, x: Value): Value =>
        best === null || (x !== null && order(x, best) * sign > 0) ? x : best;
      return site.make({
        type: args[0].type,
        args,
        seesNulls: true,
        compile:
          () =>
          (...values) =>
            values.reduce(pick),
        sql: sqlCall(name)
      });
    }
  };
}

export const LOGIC: Operator[] = [
  junction('and', 'FALSE if either is FALSE, otherwise NULL if either is NULL.'),
  junction('or', 'TRUE if either is TRUE, otherwise NULL if either is NULL.'),
  {
    name: 'not',
    syntax: 'NOT a',
    doc: 'The opposite. NOT NULL is NULL, so a missing value matches neither a test nor its negation.',
    arity: [1, 1],
    bind: (args, site) =>
      site.make({type: BOOLEAN, args: args.map(asCondition), compile: () => x => !x, sql: x => `NOT ${x}`})
  },
  isValue(null),
  isValue(true),
  isValue(false),
  {
    name: 'case',
    syntax: 'CASE WHEN test THEN a … [ELSE b] END',
    doc: 'The result of the first test that is TRUE.',
    arity: [2, Infinity],
    bind(args, site) {
      const results = unify(
        args.filter((_, i) => isResult(i, args)),
        'mix'
      );
      return site.make({
        type: results[0].type,
        args: args.map((arg, i) => (isResult(i, args) ? results[i >> 1] : asCondition(arg))),
        seesNulls: true,
        compile:
          () =>
          (...values) => {
            let i = 0;
            for (; i + 1 < values.length; i += 2) if (values[i]) return values[i + 1];
            return values[i] ?? null;
          },
        sql: (...parts) =>
          `CASE ${parts.map((part, i) => `${i % 2 ? 'THEN' : isResult(i, parts) ? 'ELSE' : 'WHEN'} ${part}`).join(' ')} END`
      });
    }
  },
  {
    name: 'case of',
    syntax: 'CASE x WHEN value THEN a … [ELSE b] END',
    doc: 'The result of the first value that equals x.',
    arity: [3, Infinity],
    bind: ([subject, ...args], site) =>
      site.call('case', ...args.map((arg, i): Bound => (isResult(i, args) ? arg : site.call('=', subject, arg))))
  },
  {
    name: 'if',
    syntax: 'if(test, a, b)',
    doc: 'a if the test is TRUE, otherwise b.',
    arity: [3, 3],
    bind: (args, site) => site.call('case', ...args)
  },
  {
    name: 'coalesce',
    aliases: ['ifnull'],
    syntax: 'coalesce(a, b, …)',
    doc: 'The first that is not NULL.',
    arity: [1, Infinity],
    bind(given, site) {
      const args = unify(given, 'mix');
      const first = (...values: Value[]): Value => values.find(value => value !== null) ?? null;
      return site.make({type: args[0].type, args, seesNulls: true, compile: () => first, sql: sqlCall('coalesce')});
    }
  },
  {
    name: 'nullif',
    syntax: 'nullif(a, b)',
    doc: 'NULL if a equals b, otherwise a.',
    arity: [2, 2],
    bind: ([a, b], site) =>
      site.make({
        type: a.type,
        args: [site.call('=', a, b), a],
        seesNulls: true,
        compile: () => (equal, x) => (equal ? null : x),
        sql: (equal, x) => `CASE WHEN ${equal} THEN NULL ELSE ${x} END`
      })
  },
  defined('try(x)', 'x itself, since what fails on a row is NULL in any case.', ([x]) => x),
  extreme('least', -1, 'The smallest, ignoring NULLs.'),
  extreme('greatest', 1, 'The largest, ignoring NULLs.')
];
