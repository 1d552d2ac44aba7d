import {WhereError} from '../predicate/diagnostics.js';
import type {Params, ParamValue} from '../predicate/expr.js';
import {Parameter, tokenize} from './tokens.js';

/** A clause with the values of its parameters, as the `where` tag gives. */
export interface Template {
  readonly text: string;
  readonly params: Params;
  /** The same, with none of these names given to a value. */
  avoiding(names: readonly string[]): Template;
}

export function isTemplate(value: unknown): value is Template {
  return typeof (value as Partial<Template> | undefined)?.avoiding === 'function';
}

const paramTokens = (text: string) => tokenize(text).tokens.filter(token => token.tokenType === Parameter);

function fill(parts: readonly string[], values: readonly ParamValue[], taken: readonly string[]): Template {
  const used = new Set([...taken, ...paramTokens(parts.join(' ')).map(({image}) => image.slice(1))]);
  const params: Record<string, ParamValue> = {};
  const starts: number[] = [];
  let [text, number] = [parts[0], 1];
  for (const [i, value] of values.entries()) {
    while (used.has(String(number)) || number in params) number++;
    params[number] = value;
    if (/[^\s([]$/.test(text)) text += ' ';
    starts.push(text.length);
    text += `$${number}${/^\d/.test(parts[i + 1]) ? ' ' : ''}${parts[i + 1]}`;
  }
  const found = new Set(paramTokens(text).map(token => token.startOffset));
  if (!starts.every(start => found.has(start))) {
    const remedy = "It needs no quotes, and text is joined with ||, as in '%' || value.";
    throw new WhereError('parameter', `A value cannot go inside quotes or a comment. ${remedy}`);
  }
  return {text, params, avoiding: names => fill(parts, values, names)};
}

/** A template tag. Each value becomes a parameter, `$1` and so on, and never part of the text. Backslashes are kept. */
export function where(strings: TemplateStringsArray, ...values: ParamValue[]): Template {
  if (!strings?.raw) throw new WhereError('type', 'where is a template tag: write where`a > 1`, with no brackets.');
  return fill(strings.raw, values, []);
}
