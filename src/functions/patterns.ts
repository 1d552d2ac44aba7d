import {WhereError} from '../predicate/diagnostics.js';
import {OnDemand} from '../types/on-demand.js';
import {BOOLEAN, TEXT} from '../types/type.js';
import type {Bound, Run} from './bound.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {characters, lower} from './text.js';
import {coerce} from './unify.js';

export const RE2 = new OnDemand('regular expressions', () => import('re2js'));

type Matcher = ((text: string) => boolean) & {needs?: string};
/** Gives the reason in place of a matcher if the pattern is malformed. */
type Compiler = (pattern: string, option?: string) => Matcher | string;

/** The characters between two `%`; null stands for `_`. */
type Segment = (string | null)[];

/** Each middle segment is taken at its first fit, which is never worse than a later one, so nothing backtracks. */
function segmentMatcher(segments: Segment[]): Matcher {
  const [first, last] = [segments[0], segments[segments.length - 1]];
  const middle = segments.slice(1, -1);
  const whole = segments.length === 1;
  if (!segments.some(segment => segment.includes(null))) {
    const [head, tail, ...parts] = [first, last, ...middle].map(segment => segment.join(''));
    if (whole) return text => text === head;
    return text => {
      if ((head !== '' && !text.startsWith(head)) || (tail !== '' && !text.endsWith(tail))) return false;
      let at = head.length;
      for (const part of parts) {
        at = text.indexOf(part, at);
        if (at < 0) return false;
        at += part.length;
      }
      return at <= text.length - tail.length;
    };
  }
  return text => {
    const all = characters(text);
    const fits = (segment: Segment, at: number): boolean =>
      segment.every((wanted, i) => wanted === null || wanted === all[at + i]);
    const end = all.length - last.length;
    if (whole) return end === 0 && fits(first, 0);
    let at = first.length;
    for (const segment of middle) {
      while (at <= end && !fits(segment, at)) at++;
      at += segment.length;
    }
    return at <= end && fits(first, 0) && fits(last, end);
  };
}

function likeCompiler(ignoreCase: boolean): Compiler {
  return (pattern, escapeMark = '') => {
    if (escapeMark.length > 1 || escapeMark > '\x7f') return 'ESCAPE takes one ASCII character';
    const segments: Segment[] = [[]];
    let escaped = false;
    for (const character of ignoreCase ? lower(pattern) : pattern) {
      const special: boolean = !escaped;
      escaped = special && character === escapeMark;
      if (escaped) continue;
      if (special && character === '%') segments.push([]);
      else segments[segments.length - 1].push(special && character === '_' ? null : character);
    }
    if (escaped) return 'it ends with the escape character';
    const matches = segmentMatcher(segments);
    if (ignoreCase) return text => matches(lower(text));
    const runs = segments.flatMap(segment =>
      segment
        .map(character => character ?? '\0')
        .join('')
        .split('\0')
    );
    return Object.assign(matches, {needs: runs.reduce((a, b) => (b.length > a.length ? b : a))});
  };
}

function regexCompiler(whole: boolean): Compiler {
  return (pattern, options = '') => {
    if (/[^cilmnps]/.test(options)) return 'the options are c, i, l, m, n, p and s';
    const {RE2JS} = RE2.get();
    const last = (letters: RegExp): string | undefined => options.match(letters)?.pop();
    const flags = (last(/[ci]/g) === 'i' ? RE2JS.CASE_INSENSITIVE : 0) | (last(/[mnps]/g) === 's' ? RE2JS.DOTALL : 0);
    try {
      const regex = RE2JS.compile(options.includes('l') ? RE2JS.quote(pattern) : pattern, flags);
      return whole ? text => regex.testExact(text) : text => regex.test(text);
    } catch (error) {
      return (error as Error).message.replace('error parsing regexp: ', '');
    }
  };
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
  const prepare = (): Matcher | undefined => {
    if (!isFixed) return undefined;
    if (typeof matcher === 'string')
      [source, matcher] = [
        pattern.value as string,
        compiler(pattern.value as string, option?.value as string | undefined)
      ];
    if (typeof matcher === 'string')
      throw new WhereError('literal', `The pattern is malformed: ${matcher}.`, pattern.span);
    return matcher;
  };
  const run: Run = (text, wanted, extra) => {
    if (wanted !== source) [source, matcher] = [wanted, compiler(wanted, extra)];
    return typeof matcher === 'string' ? null : matcher(text);
  };
  return site.make({
    type: BOOLEAN,
    args,
    fails: !isFixed,
    needs: isReady ? prepare()?.needs : undefined,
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
  regex('regexp_matches', false, "Whether the RE2 pattern occurs anywhere. The option 'i' ignores case."),
  regex('regexp_full_match', true, 'Whether the RE2 pattern matches the whole text.')
];
