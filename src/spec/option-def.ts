/** What a record in the table of options holds. */
import type {Path} from '../binder/paths.js';
import {WhereError} from '../predicate/diagnostics.js';
import type {Params} from '../predicate/expr.js';
import type {Field} from '../types/type.js';
import type {Subject} from './channels.js';
import type {GeometryKind, MarkChoice, MarkName} from './marks.js';
import type {Position} from './positions.js';

/** What a value is checked against. */
export interface OptionContext {
  fields: readonly Field[];
  params: Params;
  position: Position | undefined;
  /** The `mark` option. */
  mark?: MarkChoice;
}

/** A checked value, with the columns and parameters that are needed to draw with it. */
export interface Resolved<Value> {
  value: Value;
  columns?: readonly string[];
  /** The parts of those columns. By default, the whole of each. */
  paths?: readonly Path[];
  params?: readonly string[];
}

export const using = <Used extends Subject>(value: Used): Resolved<Used> => ({
  value,
  columns: value.columns,
  paths: value.paths,
  params: Object.keys(value.params)
});

/** A layer, as far as it decides which options can take effect. */
export interface Styled {
  /** Its checked options. */
  values: Readonly<Record<string, unknown>>;
  position?: Position;
  /** What its rows are. Undefined for a geometry column that has not been read. */
  kinds: readonly GeometryKind[] | undefined;
}

/** What the Style panel knows of a layer. */
export interface ControlContext {
  fields: readonly Field[];
  position: Position | undefined;
  mark: MarkName | undefined;
  /** The marks that these rows could be drawn as. */
  marks: readonly MarkChoice[];
}

/** A box to type in. Empty text restores the default. */
export interface TextControl {
  kind: 'text';
  label: string;
  placeholder: string;
  suggestions?: readonly string[];
  /** The option's value for some text in the box. By default, the text. */
  parse?(text: string): unknown;
}

/** A list of the columns that fit, and a box for anything else. */
export interface ChannelControl extends Omit<TextControl, 'kind'> {
  kind: 'channel';
  fits(field: Field): boolean;
}

/** A list, which is hidden while it has no choices. */
export interface ListControl {
  kind: 'list';
  label: string;
  choices(context: ControlContext): readonly string[];
  /** What is in force. Without this, the list starts with a choice for the default. */
  chosen?(context: ControlContext): string | undefined;
  /** Other options to set along with it. */
  keeps?(context: ControlContext): object;
}

export interface SwitchControl {
  kind: 'switch';
  label: string;
}

export type Control = TextControl | ChannelControl | ListControl | SwitchControl;

export type Scope = 'view' | 'layer' | 'selection';

export interface OptionDef<Given, Value> {
  /** A view's option stands once for all its layers. One of the selection is a layer's, but nothing is run anew for it. */
  scope: Scope;
  /** For the reference and Python's docstring, in Markdown. */
  doc: string;
  /** What happens without it, in words. */
  byDefault: string;
  /** Its type in Python, and other types that are converted to that one. */
  python: string;
  pythonAlso?: string;
  /** The key that carries it in a widget's state, if its own name means something else there. */
  widgetKey?: string;
  /** Options that place rows in one way. Setting any of them unsets those of the other ways. */
  placing?: 'degrees' | 'geometry' | 'h3' | 'plot';
  control?: Control;
  /** Throws a WhereError for a bad value. It is not called for null or undefined. */
  resolve(given: Given, context: OptionContext): Resolved<Value>;
  /** Why it would have no effect on this layer, as a sentence. The Style panel then hides it. */
  refusal?(layer: Styled): string | false | undefined;
}

export const option = <Given, Value = Given>(def: OptionDef<Given, Value>): OptionDef<Given, Value> => def;

export function check(ok: boolean, rule: string): void {
  if (!ok) throw new WhereError('type', rule);
}

/** The `resolve` of an option that is used as it is given. */
export const checked =
  <Given>(test: (given: Given) => boolean, rule: string) =>
  (given: Given): Resolved<Given> => {
    check(test(given), rule);
    return {value: given};
  };

export const isWithin = (value: unknown, least: number, most: number): value is number =>
  typeof value === 'number' && value >= least && value <= most;

/** Such as `"a", "b" or "c"`. */
export const listed = (words: readonly string[]): string =>
  words
    .map(word => `"${word}"`)
    .join(', ')
    .replace(/, (?!.*,)/, ' or ');

export const pythonLiteral = (words: readonly string[]): string =>
  `Literal[${words.map(word => `"${word}"`).join(', ')}]`;

/** What is typed in a box: a number or a boolean if it reads as one, and otherwise the text. */
export function parseScalar(text: string): string | number | boolean {
  if (/^(true|false|none)$/i.test(text)) return /true/i.test(text);
  return Number.isFinite(Number(text)) ? Number(text) : text;
}
