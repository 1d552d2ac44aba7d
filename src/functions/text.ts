import {WhereError} from '../predicate/diagnostics.js';
import {checkLimit} from '../predicate/limits.js';
import type {Exact} from '../types/exact.js';
import {BIGINT, BOOLEAN, TEXT, type Type} from '../types/type.js';
import type {Bound, Run} from './bound.js';
import {cast} from './cast.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {coerce} from './unify.js';

const NOT_ASCII = /[^\0-\x7f]/;
const SURROGATE = /[\ud800-\udfff]/;

/** Text as something to index by character, where a character is a code point. */
export const characters = (text: string): string | string[] => (SURROGATE.test(text) ? [...text] : text);

const joined = (part: string | string[]): string => (typeof part === 'string' ? part : part.join(''));

/** DuckDB maps each character by itself, to one character. JavaScript looks at neighbours, and may give several. */
export function lower(text: string): string {
  return (NOT_ASCII.test(text) ? text.replaceAll('İ', 'i').replaceAll('Σ', 'σ') : text).toLowerCase();
}

function upperCharacter(character: string): string {
  const mapped = character.toUpperCase();
  if (mapped.length === character.length) return mapped;
  if (character === 'ß') return 'ẞ';
  // Greek with a subscript iota has a one-character capital 8 or 9 places on.
  const capitals = [8, 9].map(step => String.fromCodePoint((character.codePointAt(0) as number) + step));
  return capitals.find(capital => capital.toLowerCase() === character) ?? character;
}

function upper(text: string): string {
  return NOT_ASCII.test(text) ? Array.from(text, upperCharacter).join('') : text.toUpperCase();
}

function substring(text: string, position: Exact, size: Exact = 2 ** 32 - 1): string | null {
  if ([position, size].some(number => number >= 2 ** 32 || number < -(2 ** 32))) return null;
  const all = characters(text);
  const from = position < 0 ? all.length + Number(position) : Number(position) - 1;
  const ends = [from, from + Number(size)].map(end => Math.max(0, end));
  return joined(all.slice(Math.min(...ends), Math.max(...ends)));
}

/** Nested calls multiply a text's length, so what one may add is limited. */
function replace(text: string, old: string, fresh: string): string {
  if (old === '') return text;
  const parts = text.split(old);
  checkLimit('growth', (parts.length - 1) * (fresh.length - old.length));
  return parts.join(fresh);
}

function trimmer(left: boolean, right: boolean): Run {
  return (text: string, unwanted?: string) => {
    const all = characters(text);
    const drops = (character: string): boolean =>
      unwanted === undefined ? /\p{Zs}/u.test(character) : unwanted.includes(character);
    let [start, end] = [0, all.length];
    while (left && start < end && drops(all[start])) start++;
    while (right && start < end && drops(all[end - 1])) end--;
    return joined(all.slice(start, end));
  };
}

/** `takes` has a type for each argument; those after `[` in `syntax` are optional. */
function onText(syntax: string, doc: string, takes: Type[], type: Type, run: Run, aliases?: string[]): Operator {
  const name = syntax.slice(0, syntax.indexOf('('));
  return {
    name,
    aliases,
    syntax,
    doc,
    arity: [syntax.split('[')[0].split(',').length, takes.length],
    bind: (args, site) =>
      site.make({
        type,
        args: args.map((arg, i) => coerce(arg, takes[i], site)),
        fails: takes.includes(BIGINT),
        compile: () => run,
        sql: sqlCall(name)
      })
  };
}

/** The same name also works on a list. */
function orOnList(operator: Operator, listOp: string): Operator {
  return {
    ...operator,
    bind: (args, site) => (args[0].type.kind === 'list' ? site.call(listOp, ...args) : operator.bind(args, site))
  };
}

function bindJoin(args: Bound[], site: Site): Bound {
  if (args.some(arg => arg.type.kind === 'boolean')) {
    const [start, end] = [args[0].span?.end, args[1].span?.start];
    const span = start === undefined || end === undefined ? undefined : {start, end};
    const [message, suggestion] = ['|| joins text in SQL; it does not mean OR.', span && ' OR '];
    if (!args.some(arg => arg.type.kind === 'text')) throw new WhereError('habit', message, span, suggestion);
    site.hint({code: 'habit', message, span, suggestion});
  }
  if (args.every(arg => arg.kind === 'constant' && arg.literal)) {
    site.hint({
      code: 'habit',
      message: '|| joins text in SQL. For either of two values, write x IN (a, b).',
      span: site.span
    });
  }
  return site.make({
    type: TEXT,
    args: args.map(arg => cast(arg, TEXT)),
    compile: () => (a, b) => a + b,
    sql: (a, b) => `${a} || ${b}`
  });
}

const TWO = [TEXT, TEXT];

export const TEXTS: Operator[] = [
  {name: '||', syntax: 'a || b', doc: 'Joins two values as text. NULL if either is.', arity: [2, 2], bind: bindJoin},
  {
    name: 'concat',
    syntax: 'concat(a, b, …)',
    doc: 'Joins values as text, passing over NULLs.',
    arity: [1, Infinity],
    bind: (args, site) =>
      site.make({
        type: TEXT,
        args: args.map(arg => cast(arg, TEXT)),
        seesNulls: true,
        compile:
          () =>
          (...parts) =>
            parts.join(''),
        sql: sqlCall('concat')
      })
  },
  onText('lower(text)', 'In lower case.', [TEXT], TEXT, lower, ['lcase']),
  onText('upper(text)', 'In upper case.', [TEXT], TEXT, upper, ['ucase']),
  orOnList(
    onText(
      'length(text)',
      'The number of code points, or of items in a list.',
      [TEXT],
      BIGINT,
      text => characters(text).length,
      ['len', 'char_length']
    ),
    'array_length'
  ),
  onText(
    'trim(text[, characters])',
    'Without spaces, or these characters, at either end.',
    TWO,
    TEXT,
    trimmer(true, true)
  ),
  onText('ltrim(text[, characters])', 'The same, at the start only.', TWO, TEXT, trimmer(true, false)),
  onText('rtrim(text[, characters])', 'The same, at the end only.', TWO, TEXT, trimmer(false, true)),
  onText(
    'substr(text, start[, length])',
    'A part. The first character is 1 and the last is -1.',
    [TEXT, BIGINT, BIGINT],
    TEXT,
    substring,
    ['substring']
  ),
  onText(
    'left(text, count)',
    'The first characters; if negative, all but the last.',
    [TEXT, BIGINT],
    TEXT,
    (text, count) => joined(characters(text).slice(0, Number(count)))
  ),
  onText(
    'right(text, count)',
    'The last characters; if negative, all but the first.',
    [TEXT, BIGINT],
    TEXT,
    (text, count) => (count === 0 ? '' : joined(characters(text).slice(-Number(count))))
  ),
  onText('replace(text, old, new)', 'Replaces every occurrence.', [...TWO, TEXT], TEXT, replace),
  orOnList(
    onText('contains(text, part)', 'Whether the part, or for a list the item, occurs.', TWO, BOOLEAN, (text, part) =>
      text.includes(part)
    ),
    'list_contains'
  ),
  onText('starts_with(text, part)', 'Whether it begins so.', TWO, BOOLEAN, (text, part) => text.startsWith(part), [
    'prefix'
  ]),
  onText('ends_with(text, part)', 'Whether it ends so.', TWO, BOOLEAN, (text, part) => text.endsWith(part), ['suffix']),
  onText('strip_accents(text)', 'Without combining marks: é becomes e, but ø stays.', [TEXT], TEXT, text =>
    NOT_ASCII.test(text) ? text.normalize('NFD').replace(/\p{M}/gu, '').normalize('NFC') : text
  )
];
