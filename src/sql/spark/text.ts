import type {BoundCall} from '../../functions/bound.js';
import {cases, characterList, type Form, type Forms, lambda, named, sharing} from './forms.js';
import {textSql} from './values.js';

/** Unicode's space separators. */
const SPACES = ' \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000';

/** Arguments for `translate` that do to these code points what the CPU form does, where that is not to keep them. */
function translation({compile, args}: BoundCall, ranges: [number, number][]): string {
  const run = compile(args);
  const [changed, dropped] = [['', ''], []] as [string[], string[]];
  for (const [first, last] of ranges) {
    for (let code = first; code <= last; code++) {
      const character = String.fromCodePoint(code);
      const result = run(character) as string;
      if (result === '') dropped.push(character);
      else if (result !== character) [changed[0], changed[1]] = [changed[0] + character, changed[1] + result];
    }
  }
  return `${textSql(changed[0] + dropped.join(''))}, ${textSql(changed[1])}`;
}

/** Spark looks at a letter's neighbours, and may give several letters for one. */
export const lowerSql = (x: string): string => `lower(translate(${x}, 'İΣ', 'iσ'))`;

const upper: Form = (args, node) => {
  const capitals = translation(node, [
    [0xdf, 0xdf],
    [0x1f80, 0x1fff]
  ]);
  const one = (c: string): string => cases([`length(upper(${c})) = 1`, `upper(${c})`, `translate(${c}, ${capitals})`]);
  return sharing(args, x =>
    cases([
      `length(upper(${x})) = length(${x})`,
      `upper(${x})`,
      `array_join(transform(${characterList(x)}, ${lambda(one)}), '')`
    ])
  );
};

const [LEAD, VOWEL, TAIL] = ['[\u1100-\u1112]', '[\u1161-\u1175]', '[\u11a8-\u11c2]'];

/** Once the marks are gone, only Hangul's letters can still join into one character. */
function composedSql(text: string): string {
  const syllable = (run: string): string => {
    const code = (at: number): string => `ascii(substr(${run}, ${at}, 1))`;
    const open = `44032 + (${code(1)} - 4352) * 588 + (${code(2)} - 4449) * 28`;
    const start = cases([`${code(1)} >= 44032`, code(1), open]);
    const tail = `greatest(${code(-1)} - 4519, 0)`;
    const isWhole = `length(${run}) = 1 OR (${code(1)} >= 44032 AND ${code(1)} % 28 <> 16)`;
    return cases([isWhole, run, `decode(unhex(hex(${start} + ${tail})), 'UTF-16BE')`]);
  };
  const runs = `(?s)${LEAD}${VOWEL}${TAIL}?|[가-힣]${TAIL}|.`;
  return sharing([text], x =>
    cases([
      `${x} RLIKE '${VOWEL}|${TAIL}'`,
      `array_join(transform(regexp_extract_all(${x}, '${runs}', 0), ${lambda(syllable)}), '')`,
      x
    ])
  );
}

let accents: string | undefined;

/** Spark cannot normalise text. */
const stripAccents: Form = ([x], node) => {
  accents ??= translation(node, [
    [0x80, 0xd7ff],
    [0xe000, 0x1ffff],
    [0x2f800, 0x2fa1f],
    [0xe0100, 0xe01ef]
  ]);
  return composedSql(`translate(${x}, ${accents})`);
};

/** As JavaScript's `slice` cuts, but with no counting from the end. */
function sliceSql(text: string, start: string, end: string): string {
  const clamp = (x: string): string => `int(least(greatest(${x}, 0L), 2147483646L))`;
  return `substr(left(${text}, ${clamp(end)}), ${clamp(start)} + 1)`;
}

const isKnown = (...values: string[]): string => values.map(value => `${value} IS NOT NULL`).join(' AND ');

function substring(text: string, position: string, size = `${2 ** 32 - 1}L`): string {
  const inRange = [position, size].map(x => `${x} BETWEEN ${-(2 ** 32)}L AND ${2 ** 32 - 1}L`).join(' AND ');
  const from = cases([`${position} < 0`, `length(${text}) + ${position}`, `${position} - 1`]);
  return cases([inRange, sliceSql(text, `${from} + least(${size}, 0L)`, `${from} + greatest(${size}, 0L)`)]);
}

const left = (text: string, count: string): string =>
  cases([isKnown(count), sliceSql(text, '0L', cases([`${count} < 0`, `length(${text}) + ${count}`, count]))]);

function right(text: string, count: string): string {
  const start = cases([`${count} < 0`, `- greatest(${count}, -4294967296L)`, `length(${text}) - ${count}`]);
  return cases([isKnown(count), sliceSql(text, start, `bigint(length(${text}))`)]);
}

const trim =
  (ends: string): Form =>
  ([x, unwanted = `'${SPACES}'`]) =>
    `trim(${ends} ${unwanted} FROM ${x})`;

export const TEXTS: Forms = {
  '||': named('concat'),
  concat: args => `concat_ws('', ${args.join(', ')})`,
  lower: ([x]) => lowerSql(x),
  upper,
  length: ([x]) => `bigint(length(${x}))`,
  trim: trim('BOTH'),
  ltrim: trim('LEADING'),
  rtrim: trim('TRAILING'),
  substr: args => sharing(args, substring),
  left: args => sharing(args, left),
  right: args => sharing(args, right),
  replace: named('replace'),
  contains: named('contains'),
  starts_with: named('startswith'),
  ends_with: named('endswith'),
  strip_accents: stripAccents
};
