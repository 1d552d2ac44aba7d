/** Options as they are given, and how an update changes them. */
import {closest, WhereError} from '../predicate/diagnostics.js';
import type {OptionDef, Scope} from './option-def.js';
import {OPTIONS} from './option-table.js';
import {checkParams} from './options/rows.js';

type Table = typeof OPTIONS;
export type OptionName = keyof Table;

/** See docs/options.md. In an update, null puts an option back to its default, and undefined leaves it alone. */
export type Options = {[Name in OptionName]?: Parameters<Table[Name]['resolve']>[0] | null};

/** The same options once they have been checked. One that was not given is undefined. */
export type OptionValues = {[Name in OptionName]?: ReturnType<Table[Name]['resolve']>['value']};

export const OPTION_NAMES = Object.keys(OPTIONS) as OptionName[];

export const optionDef = (name: OptionName): OptionDef<unknown, unknown> => OPTIONS[name];

/** In Python, options are in snake case. */
export const pythonName = (name: string): string => name.replace(/[A-Z]/g, char => `_${char.toLowerCase()}`);

/** The option that Python calls `name`. Any other name stays as it is. */
const fromPythonName = (name: string): string => OPTION_NAMES.find(each => pythonName(each) === name) ?? name;

export const renamed = (options: object, rename: (name: string) => string): Options =>
  Object.fromEntries(Object.entries(options).map(([name, value]) => [rename(name), value]));

export const optionsFromPython = (options: object): Options => renamed(options, fromPythonName);

/** Those of the options that have one scope. */
export function inScope(scope: Scope, options: Options): Options {
  return Object.fromEntries(Object.entries(options).filter(([name]) => optionDef(name as OptionName).scope === scope));
}

/** Throws a WhereError for a name that is no option. */
export function withChanges(options: Options, changes: Options): Options {
  for (const name of Object.keys(changes)) {
    if (Object.hasOwn(OPTIONS, name)) continue;
    const message = `There is no option ${name}. The options are ${OPTION_NAMES.join(', ')}.`;
    throw new WhereError('unsupported', message, undefined, closest(name, OPTION_NAMES));
  }
  const next: Record<string, unknown> = {...options};
  const placings = OPTION_NAMES.flatMap(name => (changes[name] == null ? [] : (optionDef(name).placing ?? [])));
  for (const name of OPTION_NAMES) {
    const [given, {placing}] = [changes[name], optionDef(name)];
    if (placing && placings.length > 0 && !placings.includes(placing) && next[name] != null) next[name] = null;
    // Lists and parameters are copied, since a caller may change its own object and pass it again.
    if (given !== undefined) next[name] = Array.isArray(given) ? [...given] : given;
  }
  if (next.now && changes.now === undefined && (changes.where ?? options.where) !== options.where) next.now = null;
  if (changes.params) next.params = {...checkParams(changes.params).value};
  const hasMoved = OPTION_NAMES.some(
    name => (optionDef(name).placing || name === 'crs') && (next[name] ?? null) !== (options[name] ?? null)
  );
  if (hasMoved && changes.camera === undefined && next.camera) next.camera = null;
  return next;
}
