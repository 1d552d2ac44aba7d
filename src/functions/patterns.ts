import {WhereError} from '../predicate/diagnostics.js';
import {BOOLEAN, TEXT} from '../types/type.js';
import {type Automaton, recased} from './automaton.js';
import type {Bound, Run} from './bound.js';
import {likeAutomaton, segmentMatcher, segmentsOf} from './like.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {compileRegex, RE2, regexAutomaton} from './regex.js';
import {lower} from './text.js';
import {coerce} from './unify.js';

type Matcher = (text: string) => boolean;
/** Gives the reason in place of a matcher if the pattern is malformed. */
type Compiler = (pattern: string, option?: string) => Matcher | string;

function likeCompiler(ignoreCase: boolean): Compiler {
  return (pattern, escapeMark) => {
    const segments = segmentsOf(ignoreCase ? lower(pattern) : pattern, escapeMark);
    if (typeof segments === 'string') return segments;
    const matches = segmentMatcher(segments);
    return ignoreCase ? text => matches(lower(text)) : matches;
  };
}

function regexCompiler(whole: boolean): Compiler {
  return (pattern, options) => {
    const regex = compileRegex(pattern, options);
    if (typeof regex === 'string') return regex;
    return whole ? text => regex.testExact(text) : text => regex.test(text);
  };
}

/** The test that an operator makes with these constant arguments, if it is one of a pattern. */
export function patternAutomaton(op: string, [pattern, option]: readonly string[]): Automaton | undefined {
  if (op === 'contains') return likeAutomaton([[], [...pattern], []]);
  if (op === 'ends_with') return likeAutomaton([[], [...pattern]]);
  if (op === 'like' || op === 'ilike') {
    const segments = segmentsOf(op === 'ilike' ? lower(pattern) : pattern, option);
    const automaton = typeof segments === 'string' ? undefined : likeAutomaton(segments);
    return automaton && op === 'ilike' ? recased(automaton, lower) : automaton;
  }
  const regex = (op === 'regexp_matches' || op === 'regexp_full_match') && compileRegex(pattern, option);
  return typeof regex === 'object' ? regexAutomaton(regex, op === 'regexp_full_match') : undefined;
}

/** Unless the compiler `isReady`, a malformed pattern is found only when the clause is about to run. */
function bindPattern(
  given: Bound[],
  site: Site,
  compiler: Compiler,
  sql: (...args: string[]) => string,
  isReady = true
): Bound {
  const args = given.map(arg => coerce(arg, TEXT, site));
  const [, pattern, option] = args;
  if (option && option.kind !== 'constant') throw new WhereError('type', 'This must be constant text.', option.span);
  let matcher: Matcher | string = 'none yet';
  let source: string | undefined;
  const isFixed = pattern.kind === 'constant' && pattern.value !== null && option?.value !== null;
  const prepare = (): void => {
    if (!isFixed) return;
    if (typeof matcher === 'string')
      [source, matcher] = [
        pattern.value as string,
        compiler(pattern.value as string, option?.value as string | undefined)
      ];
    if (typeof matcher === 'string')
      throw new WhereError('literal', `The pattern is malformed: ${matcher}.`, pattern.span);
  };
  const run: Run = (text, wanted, extra) => {
    if (wanted !== source) [source, matcher] = [wanted, compiler(wanted, extra)];
    return typeof matcher === 'string' ? null : matcher(text);
  };
  if (isReady) prepare();
  return site.make({
    type: BOOLEAN,
    args,
    fails: !isFixed,
    compile() {
      prepare();
      return run;
    },
    sql
  });
}

function like(name: 'like' | 'ilike', doc: string): Operator {
  const word = name.toUpperCase();
  const sql = (text: string, pattern: string, mark?: string): string =>
    `${text} ${word} ${pattern}${mark ? ` ESCAPE ${mark}` : ''}`;
  return {
    name,
    syntax: `text [NOT] ${word} pattern [ESCAPE '!']`,
    doc,
    arity: [2, 3],
    bind: (args, site) => bindPattern(args, site, likeCompiler(name === 'ilike'), sql)
  };
}

function regex(name: string, whole: boolean, doc: string): Operator {
  return {
    name,
    syntax: `${name}(text, pattern[, options])`,
    doc,
    arity: [2, 3],
    bind: (args, site) => bindPattern(args, site, regexCompiler(whole), sqlCall(name), RE2.request())
  };
}

export const PATTERNS: Operator[] = [
  like('like', '`%` is any run of characters and `_` any one. There is no escape character by default.'),
  like('ilike', 'LIKE in any letter case.'),
  regex(
    'regexp_matches',
    false,
    "Whether the RE2 pattern occurs anywhere; also `text ~ pattern` and `!~`. The option 'i' ignores case, as do `~*` and `!~*`."
  ),
  regex('regexp_full_match', true, 'Whether the RE2 pattern matches the whole text.')
];
