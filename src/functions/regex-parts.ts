/** Functions that give what a regular expression matched. */
import type {Matcher, RE2JS} from 're2js';
import {WhereError} from '../predicate/diagnostics.js';
import {checkLimit} from '../predicate/limits.js';
import {INTEGER, TEXT, type Type, type Value} from '../types/type.js';
import {type Bound, constant, literal, type Run, textOf} from './bound.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {compileRegex, RE2} from './regex.js';
import {defined, nameIn} from './scalar.js';
import {TEXT_LIST} from './text-parts.js';
import {coerce} from './unify.js';

const nextCharacter = (text: string, at: number): number => at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);

/** Every match in turn. After an empty one, the search goes on from the next character. */
function* matchesOf(regex: RE2JS, text: string): Generator<Matcher> {
  const matcher = regex.matcher(text);
  for (let from = 0; from <= text.length && matcher.find(from); ) {
    yield matcher;
    const end = matcher.end();
    from = end > matcher.start() ? end : nextCharacter(text, end);
  }
}

function extract(regex: RE2JS, text: string, group: number): string {
  const matcher = regex.matcher(text);
  return (group <= regex.groupCount() && matcher.find() && matcher.group(group)) || '';
}

/** Whether each backslash comes before another, or before the number of a group. */
const isRewrite = (regex: RE2JS, rewrite: string): boolean =>
  !rewrite.includes('\\') ||
  [...rewrite.matchAll(/\\(.?)/gs)].every(
    ([, next]) => next === '\\' || (/\d/.test(next) && +next <= regex.groupCount())
  );

function replace(regex: RE2JS, text: string, rewrite: string, options: string): string | null {
  if (!isRewrite(regex, rewrite)) return null;
  let [result, done, lastEnd] = ['', 0, -1];
  for (const match of matchesOf(regex, text)) {
    if (match.end() === lastEnd) continue;
    result += text.slice(done, match.start());
    result += rewrite.replace(/\\(.)/g, (_, next) => (next === '\\' ? next : (match.group(Number(next)) ?? '')));
    done = lastEnd = match.end();
    checkLimit('growth', result.length - done);
    if (!options.includes('g')) break;
  }
  return result + text.slice(done);
}

function extractAll(regex: RE2JS, text: string, group: number): Value {
  const found = Array.from(matchesOf(regex, text), match => (group > regex.groupCount() ? null : match.group(group)));
  return group > regex.groupCount() && found.length > 0 ? null : found;
}

/** An empty match at the start of a part cuts after its first character. */
function splitAt(regex: RE2JS, text: string): string[] {
  const [matcher, parts] = [regex.matcher(text), [] as string[]];
  let done = 0;
  while (done < text.length && matcher.find(done)) {
    const isStuck = matcher.end() === done;
    const cut = isStuck ? nextCharacter(text, done) : matcher.start();
    if (isStuck && cut === text.length) break;
    parts.push(text.slice(done, cut));
    done = isStuck ? cut : matcher.end();
  }
  return [...parts, text.slice(done)];
}

function fixedText(node: Bound, site: Site): Bound {
  const text = coerce(node, TEXT, site);
  if (textOf(text) === undefined) throw new WhereError('type', 'This must be constant text.', node.span);
  return text;
}

function fixedGroup(node: Bound, site: Site): Bound {
  const group = coerce(node, INTEGER, site);
  if (group.kind === 'constant' && typeof group.value === 'number' && group.value >= 0 && group.value <= 9)
    return group;
  throw new WhereError('type', 'A group is a constant from 0, for the whole match, to 9.', node.span);
}

/** After the text and the pattern come the function's own argument, if it has one, and the options. */
function onMatches(
  syntax: string,
  doc: string,
  type: Type,
  run: (regex: RE2JS, text: string, ...rest: never[]) => Value,
  aliases?: string[]
): Operator {
  const name = nameIn(syntax);
  const isReplacing = name === 'regexp_replace';
  function bind([text, pattern, ...rest]: Bound[], site: Site): Bound {
    if (name.includes('extract') && rest[0]?.type.kind !== 'int') rest.unshift(constant(INTEGER, 0));
    const own = name.includes('split')
      ? []
      : [isReplacing ? coerce(rest.shift() as Bound, TEXT, site) : fixedGroup(rest.shift() as Bound, site)];
    if (rest.length > 1) site.mismatch();
    const options = fixedText(rest[0] ?? literal(TEXT, ''), site);
    const args = [coerce(text, TEXT, site), fixedText(pattern, site), ...own, options];
    const compile = (): Run => {
      const flags = textOf(options) as string;
      const regex = compileRegex(textOf(args[1]) as string, isReplacing ? flags.replaceAll('g', '') : flags);
      if (typeof regex === 'string')
        throw new WhereError('literal', `The pattern is malformed: ${regex}.`, pattern.span);
      if (isReplacing && !isRewrite(regex, textOf(own[0]) ?? '')) {
        const message = String.raw`In a replacement, \1 is the pattern's first group and \\ is a backslash.`;
        throw new WhereError('literal', message, own[0].span);
      }
      return (subject, _, ...others) => run(regex, subject, ...(others as never[]));
    };
    if (RE2.request()) compile();
    const sql = (...texts: string[]): string => sqlCall(name)(...(rest.length > 0 ? texts : texts.slice(0, -1)));
    return site.make({type, args, fails: true, compile, sql});
  }
  return defined(syntax, doc, bind, aliases);
}

/** `*` is any run of characters, `?` any one, and `[!a-c]` a class. */
const globAsRegex = (glob: string): string =>
  glob.replace(/\[(!?)(\]?[^\]]*)\]|\\?./gsu, (part, not, members) => {
    if (members) return `[${not && '^'}${members.replace(/[\\^[\]]/g, '\\$&')}]`;
    return part === '*' ? '.*' : part === '?' ? '.' : part.replace(/^\\/, '').replace(/[!-/:-@[-`{-~]/, '\\$&');
  });

export const REGEX_PARTS: Operator[] = [
  onMatches(
    'regexp_extract(text, pattern[, group][, options])',
    "The first match, or that group of it. '' if there is none.",
    TEXT,
    extract
  ),
  onMatches(
    'regexp_extract_all(text, pattern[, group][, options])',
    'The list of every match, or of that group of each.',
    TEXT_LIST,
    extractAll
  ),
  onMatches(
    'regexp_replace(text, pattern, new[, options])',
    String.raw`Replaces the first match, or with the option 'g' all of them. In new, \1 is the first group.`,
    TEXT,
    replace
  ),
  onMatches(
    'regexp_split_to_array(text, pattern[, options])',
    'The list of the parts between matches.',
    TEXT_LIST,
    splitAt,
    ['string_split_regex', 'str_split_regex']
  ),
  {
    name: 'glob',
    syntax: 'text [NOT] GLOB pattern',
    doc: '`*` is any run of characters, `?` any one, and `[a-c]` one of those.',
    arity: [2, 2],
    bind([text, given], site) {
      const pattern = fixedText(given, site);
      const regex = {...pattern, value: globAsRegex(textOf(pattern) as string)};
      return site.call('regexp_full_match', text, regex, literal(TEXT, 's'));
    }
  }
];
