import {textOf} from '../../functions/bound.js';
import {type Segment, segmentsOf} from '../../functions/like.js';
import {compileRegex, regexAutomaton} from '../../functions/regex.js';
import {lower} from '../../functions/text.js';
import {automatonSql} from './automaton.js';
import type {Form, Forms} from './forms.js';
import {javaRegex} from './java-regex.js';
import {javaCharacter, programOf} from './regex-program.js';
import {lowerSql} from './text.js';
import {textSql} from './values.js';

const UNKNOWN = 'CAST(NULL AS BOOLEAN)';

/** Spark's LIKE backtracks. Here each middle segment is taken at its first fit, and kept. */
function likeSql(x: string, pattern: string, mark: string): string {
  const segments = segmentsOf(pattern, mark) as Segment[];
  const shape = segments.map(segment => (segment.includes(null) ? '_' : segment.length > 0 ? 'a' : '')).join('%');
  const text = textSql(segments.flat().join(''));
  if (shape === 'a' || shape === '') return `(${x} = ${text})`;
  const simple = {'a%': 'startswith', '%a': 'endswith', '%a%': 'contains'}[shape];
  if (simple) return `${simple}(${x}, ${text})`;
  const parts = segments
    .map(segment => segment.map(c => (c === null ? '.' : javaCharacter(c.codePointAt(0) as number))).join(''))
    .map((java, i) => (i === 0 ? java : i < segments.length - 1 ? `(?>.*?${java})` : `.*${java}`));
  return `(${x} RLIKE ${textSql(`(?s)^${parts.join('')}\\z`)})`;
}

/** Spark 4.0's own LIKE splits a pattern's characters past U+FFFF in two, and then matches nothing. */
function likeToRegexSql(pattern: string): string {
  const quoted = Object.entries({'\\': '\\\\', '%': '.*', _: '.'}).reduce(
    (sql, [from, to]) => `replace(${sql}, ${textSql(from)}, ${textSql(`\\E${to}\\Q`)})`,
    pattern
  );
  return `concat(${textSql('(?s)^\\Q')}, ${quoted}, ${textSql('\\E\\z')})`;
}

const like: Form = (texts, {op, args}) => {
  if (args.some(arg => arg.kind === 'constant' && arg.value === null)) return UNKNOWN;
  const [x, given] = op === 'ilike' ? texts.map(lowerSql) : texts;
  const [pattern, mark = ''] = args.slice(1).map(textOf);
  if (pattern !== undefined) return likeSql(x, op === 'ilike' ? lower(pattern) : pattern, mark);
  return mark ? undefined : `(${x} RLIKE ${likeToRegexSql(given)})`;
};

const regex =
  (whole: boolean): Form =>
  ([x], node) => {
    if (node.args.some(arg => arg.kind === 'constant' && arg.value === null)) return UNKNOWN;
    const [pattern, options = ''] = node.args.slice(1).map(textOf);
    if (pattern === undefined) return undefined;
    const compiled = compileRegex(pattern, options);
    if (typeof compiled === 'string') return UNKNOWN;
    const program = programOf(compiled);
    const java = javaRegex(program);
    if (java === undefined) return automatonSql(x, program, regexAutomaton(compiled, whole));
    return `(${x} RLIKE ${textSql(whole ? `^${java}\\z` : java)})`;
  };

export const PATTERNS: Forms = {like, ilike: like, regexp_matches: regex(false), regexp_full_match: regex(true)};
