/** Functions that take text apart, pad it, and compare its spelling. */
import {checkLimit} from '../predicate/limits.js';
import type {Exact} from '../types/exact.js';
import {OnDemand} from '../types/on-demand.js';
import {BIGINT, DOUBLE, INTEGER, TEXT, type Type} from '../types/type.js';
import type {Run} from './bound.js';
import {cast} from './cast.js';
import {characters, joined} from './characters.js';
import {type Operator, sqlCall} from './operator.js';
import {defined, scalar} from './scalar.js';
import {coerce} from './unify.js';

type Similarity = typeof import('./similarity.js');
export const SIMILARITY = new OnDemand<Similarity>('comparing spellings', () => import('./similarity.js'));

export const TEXT_LIST: Type = {kind: 'list', item: TEXT};
const TWO = [TEXT, TEXT];

const split = (text: string, separator: string | null): string[] =>
  separator === null ? [text] : separator === '' ? [...text] : text.split(separator);

function splitPart(text: string, separator: string, n: Exact): string {
  if (n <= 0 || separator === '') return n === 0 ? '' : (split(text, separator).at(Number(n) - Number(n > 0)) ?? '');
  // Counting from the start needs no list of the parts.
  let start = 0;
  for (let part = 1; part < n; part++) {
    const at = text.indexOf(separator, start);
    if (at < 0) return '';
    start = at + separator.length;
  }
  const end = text.indexOf(separator, start);
  return text.slice(start, end < 0 ? undefined : end);
}

function padder(atStart: boolean): Run {
  return (text: string, size: Exact, fill: string) => {
    const [all, wanted] = [characters(text), Math.max(0, Number(size))];
    if (wanted <= all.length) return joined(all.slice(0, wanted));
    if (fill === '') return null;
    const missing = wanted - all.length;
    checkLimit('growth', missing);
    const padding = joined(characters(fill.repeat(Math.ceil(missing / characters(fill).length))).slice(0, missing));
    return atStart ? padding + text : text + padding;
  };
}

function repeat(text: string, count: Exact): string {
  const times = text === '' ? 0 : Math.max(0, Number(count));
  checkLimit('growth', text.length * times);
  return text.repeat(times);
}

function position(text: string, part: string): number {
  const at = text.indexOf(part);
  return at < 0 ? 0 : characters(text.slice(0, at)).length + 1;
}

function translate(text: string, from: string, to: string): string {
  const [olds, fresh] = [characters(from), characters(to)];
  return Array.from(text, old => (olds.includes(old) ? (fresh[olds.indexOf(old)] ?? '') : old)).join('');
}

const character = (code: Exact): string | null =>
  code < 0 || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? null : String.fromCodePoint(Number(code));

function reverser(): Run {
  const segmenter = new Intl.Segmenter();
  return (text: string) =>
    (/[^ -~]/.test(text) ? Array.from(segmenter.segment(text), ({segment}) => segment) : [...text]).reverse().join('');
}

const alike = (syntax: string, doc: string, type: Type, name: keyof Similarity, aliases?: string[]): Operator =>
  scalar(syntax, doc, TWO, type, {library: SIMILARITY, from: library => library[name]}, aliases);

export const TEXT_PARTS: Operator[] = [
  scalar(
    'strpos(text, part)',
    'Where the part first occurs, from 1, or 0; also `position(part IN text)`.',
    TWO,
    BIGINT,
    position,
    ['instr', 'position']
  ),
  scalar(
    'split_part(text, separator, n)',
    "The nth part. The first is 1 and the last is -1. '' past either end.",
    [...TWO, BIGINT],
    TEXT,
    splitPart
  ),
  defined(
    'string_split(text, separator)',
    'The list of its parts.',
    (args, site) =>
      site.make({
        type: TEXT_LIST,
        args: args.map(arg => coerce(arg, TEXT, site)),
        seesNulls: true,
        compile: () => (text, separator) => (text === null ? null : split(text, separator)),
        sql: sqlCall('string_split')
      }),
    ['split', 'str_split', 'string_to_array']
  ),
  {
    name: 'concat_ws',
    syntax: 'concat_ws(separator, a, b, …)',
    doc: 'Joins values as text with the separator between them, passing over NULLs.',
    arity: [2, Infinity],
    bind: (args, site) =>
      site.make({
        type: TEXT,
        args: args.map(arg => cast(arg, TEXT)),
        seesNulls: true,
        compile:
          () =>
          (separator, ...parts) =>
            separator === null ? null : parts.filter(part => part !== null).join(separator),
        sql: sqlCall('concat_ws')
      })
  },
  scalar(
    'lpad(text, length, fill)',
    'Filled at the start, or cut, to that length.',
    [TEXT, INTEGER, TEXT],
    TEXT,
    padder(true)
  ),
  scalar(
    'rpad(text, length, fill)',
    'Filled at the end, or cut, to that length.',
    [TEXT, INTEGER, TEXT],
    TEXT,
    padder(false)
  ),
  scalar('repeat(text, count)', 'That many times over.', [TEXT, BIGINT], TEXT, repeat),
  defined('reverse(text)', 'Backwards. An accent stays on its letter.', ([text], site) =>
    site.make({type: TEXT, args: [coerce(text, TEXT, site)], compile: reverser, sql: sqlCall('reverse')})
  ),
  scalar(
    'translate(text, from, to)',
    'Swaps each character of `from` for the one at its place in `to`.',
    [...TWO, TEXT],
    TEXT,
    translate
  ),
  scalar('nfc_normalize(text)', 'With each letter and its accents composed.', [TEXT], TEXT, text =>
    text.normalize('NFC')
  ),
  scalar('strlen(text)', 'The number of bytes in UTF-8.', [TEXT], BIGINT, text =>
    Array.from(text as string, one => one.codePointAt(0) as number).reduce(
      (sum, code) => sum + 1 + Number(code > 0x7f) + Number(code > 0x7ff) + Number(code > 0xffff),
      0
    )
  ),
  scalar('ascii(text)', "Its first code point, or 0 for ''.", [TEXT], BIGINT, text => text.codePointAt(0) ?? 0),
  scalar('unicode(text)', "Its first code point, or -1 for ''.", [TEXT], BIGINT, text => text.codePointAt(0) ?? -1, [
    'ord'
  ]),
  scalar('chr(code)', 'The character with that code point.', [INTEGER], TEXT, character),
  alike('levenshtein(a, b)', 'How many characters must be added, dropped or changed.', BIGINT, 'levenshtein', [
    'editdist3'
  ]),
  alike(
    'damerau_levenshtein(a, b)',
    'The same, where swapping two neighbours counts as one. For texts of up to some 5,000 characters.',
    BIGINT,
    'damerau'
  ),
  alike('hamming(a, b)', 'In how many places they differ. NULL unless they are equally long.', BIGINT, 'hamming', [
    'mismatches'
  ]),
  alike('jaccard(a, b)', 'The share of their distinct characters that both have.', DOUBLE, 'jaccard'),
  alike('jaro_similarity(a, b)', 'From 0 for nothing shared to 1 for the same.', DOUBLE, 'jaro'),
  alike('jaro_winkler_similarity(a, b)', 'The same, with more weight on a shared start.', DOUBLE, 'jaroWinkler')
];
