import {WhereError} from '../predicate/diagnostics.js';
import {checkLimit} from '../predicate/limits.js';
import type {Exact} from '../types/exact.js';
import {BIGINT, BOOLEAN, TEXT} from '../types/type.js';
import {type Bound, type Run, textOf} from './bound.js';
import {cast} from './cast.js';
import {characters, joined} from './characters.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {scalar} from './scalar.js';
import {coerce} from './unify.js';

const NOT_ASCII = /[^\0-\x7f]/;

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
  {
    name: 'collate by',
    syntax: 'text COLLATE NOCASE',
    doc: 'Compared in any letter case; with `NOACCENT`, without accents; with `NOCASE.NOACCENT`, both.',
    arity: [2, 2],
    bind([text, name], site) {
      const collation = textOf(name) ?? '';
      if (!/^(nocase|noaccent)(\.(nocase|noaccent))?$/.test(collation))
        throw new WhereError('unsupported', 'The collations are NOCASE and NOACCENT.', name.span);
      return {...coerce(text, TEXT, site), type: {kind: 'text', collation}};
    }
  },
  scalar('lower(text)', 'In lower case.', [TEXT], TEXT, lower, ['lcase']),
  scalar('upper(text)', 'In upper case.', [TEXT], TEXT, upper, ['ucase']),
  orOnList(
    scalar(
      'length(text)',
      'The number of code points, or of items in a list.',
      [TEXT],
      BIGINT,
      text => characters(text).length,
      ['len', 'char_length', 'character_length']
    ),
    'array_length'
  ),
  scalar(
    'trim(text[, characters])',
    "Without spaces, or these characters, at either end; also `trim(BOTH 'x' FROM text)`.",
    TWO,
    TEXT,
    trimmer(true, true)
  ),
  scalar('ltrim(text[, characters])', 'The same, at the start only.', TWO, TEXT, trimmer(true, false)),
  scalar('rtrim(text[, characters])', 'The same, at the end only.', TWO, TEXT, trimmer(false, true)),
  scalar(
    'substr(text, start[, length])',
    'A part; also `substring(text FROM start FOR length)`. The first character is 1 and the last is -1.',
    [TEXT, BIGINT, BIGINT],
    TEXT,
    substring,
    ['substring']
  ),
  scalar(
    'left(text, count)',
    'The first characters; if negative, all but the last.',
    [TEXT, BIGINT],
    TEXT,
    (text, count) => joined(characters(text).slice(0, Number(count)))
  ),
  scalar(
    'right(text, count)',
    'The last characters; if negative, all but the first.',
    [TEXT, BIGINT],
    TEXT,
    (text, count) => (count === 0 ? '' : joined(characters(text).slice(-Number(count))))
  ),
  scalar('replace(text, old, new)', 'Replaces every occurrence.', [...TWO, TEXT], TEXT, replace),
  orOnList(
    scalar('contains(text, part)', 'Whether the part, or for a list the item, occurs.', TWO, BOOLEAN, (text, part) =>
      text.includes(part)
    ),
    'list_contains'
  ),
  scalar('starts_with(text, part)', 'Whether it begins so.', TWO, BOOLEAN, (text, part) => text.startsWith(part), [
    'prefix',
    '^@'
  ]),
  scalar('ends_with(text, part)', 'Whether it ends so.', TWO, BOOLEAN, (text, part) => text.endsWith(part), ['suffix']),
  scalar('strip_accents(text)', 'Without combining marks: é becomes e, but ø stays.', [TEXT], TEXT, text =>
    NOT_ASCII.test(text) ? text.normalize('NFD').replace(/\p{M}/gu, '').normalize('NFC') : text
  )
];
