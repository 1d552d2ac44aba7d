/** Checks options against a schema. It needs no DOM and no rows, so the kernel runs it too. */
import {type bind, NOW} from '../binder/bind.js';
import {WhereError} from '../predicate/diagnostics.js';
import type {Params} from '../predicate/expr.js';
import {type Field, isSpatial} from '../types/type.js';
import {pickParams} from './channels.js';
import {type Need, readable} from './fields.js';
import {isGrouped, type MarkChoice} from './marks.js';
import {type Resolved, using} from './option-def.js';
import {OPTIONS} from './option-table.js';
import {checkParams} from './options/rows.js';
import {inScope, OPTION_NAMES, type OptionName, type Options, type OptionValues, optionDef} from './options.js';
import {choosePosition, columnsOf, mayBeRounded, type Position} from './positions.js';
import {checkInUse, kindsAt} from './refusals.js';

/** One layer's options, checked against its table and the view's parameters. */
export interface ResolvedLayer {
  /** The layer's own, as they were given. */
  options: Options;
  /** The view's parameters that it was checked with. */
  params: Params;
  /** The parameters in use that nobody gave: the time for `now()`, and the shapes of other layers. */
  implicit: Params;
  /** The layer's own, once checked. */
  values: OptionValues;
  clause: ReturnType<typeof bind>;
  position?: Position;
  /** The tooltip's columns. They are not in `need`, since they load only when a tooltip shows. */
  tooltip: string[];
  need: Need;
  /** For each option, the parameters that it uses. */
  paramsUsed: Partial<Record<OptionName, readonly string[]>>;
}

const TOOLTIP_COLUMNS = 10;
const NO_PARAMS: Params = {};

/** Throws if a track has nothing to order it by. */
function timeOf(fields: readonly Field[], {time}: Options): string {
  const found = time ?? fields.find(({type}) => type.kind === 'timestamp' || type.kind === 'date')?.name;
  if (found === undefined)
    throw new WhereError('type', 'The track mark needs time, the column that orders each track.');
  return found;
}

function defaultTooltip(fields: readonly Field[], inUse: readonly string[]): string[] {
  const plain = readable(fields.filter(({type}) => !isSpatial(type)));
  return plain.filter((name, i) => i < TOOLTIP_COLUMNS || inUse.includes(name));
}

/**
 * `options` are the layer's and the view's together, and `layers` has the shapes of the other layers by their names.
 * Throws a WhereError for any option that cannot be shown.
 */
export function resolveLayer(
  fields: readonly Field[],
  options: Options,
  drawsNothing = false,
  layers = NO_PARAMS
): ResolvedLayer {
  const givenParams = checkParams(options.params ?? NO_PARAMS).value;
  const now = OPTIONS.now.resolve(options.now ?? new Date().toISOString(), undefined as never).value;
  const params: Params = {...layers, ...givenParams, [NOW]: now};
  // The clause goes first, since its mistakes are the likeliest.
  const where = OPTIONS.where.resolve(options.where ?? '', {fields, params, position: undefined});
  const position = drawsNothing ? undefined : choosePosition(fields, options, params);
  const resolved: [OptionName, Resolved<unknown>][] = [['where', where]];
  // The table has `mark` before the options that depend on it, so it is checked first.
  const context = {fields, params, position, mark: (options.mark ?? undefined) as MarkChoice | undefined};
  const time = options.mark === 'track' ? timeOf(fields, options) : undefined;
  for (const name of OPTION_NAMES) {
    const given = name === 'time' ? (time ?? options.time) : options[name];
    if (given != null && name !== 'where') resolved.push([name, optionDef(name).resolve(given, context)]);
  }
  const own = resolved.filter(([name]) => optionDef(name).scope === 'layer');
  const values: OptionValues = Object.fromEntries(own.map(([name, {value}]) => [name, value]));
  checkInUse({values, position, kinds: kindsAt(position)});
  const axes = position?.kind === 'plot' ? position.axes : [];
  for (const [i, axis] of axes.entries()) {
    if (!mayBeRounded(axis)) resolved.push([i === 0 ? 'x' : 'y', using(axis)]);
  }
  // A rounded position could fall in the wrong cell.
  const isExact = isGrouped(values) && position !== undefined && position.kind !== 'plot';
  if (isExact) resolved.push(['lon', {value: undefined, columns: columnsOf(position)}]);
  const exact = [...new Set(resolved.flatMap(([, {columns}]) => columns ?? []))];
  const rounded = axes.filter(mayBeRounded).map(({name}) => name);
  const drawn = [
    ...new Set(
      position && position.kind !== 'plot' && !(isExact && position.kind !== 'geometry') ? columnsOf(position) : rounded
    )
  ];
  const used = resolved.flatMap(([, each]) => each.params ?? []);
  const paths = resolved.flatMap(([, each]) => each.paths ?? each.columns?.map(name => [name]) ?? []);
  return {
    options: inScope('layer', used.includes(NOW) ? {...options, now} : options),
    params: givenParams,
    implicit: pickParams(
      params,
      used.filter(name => name === NOW || !Object.hasOwn(givenParams, name))
    ),
    values,
    clause: where.value,
    position,
    tooltip: values.tooltip ?? defaultTooltip(fields, [...exact, ...drawn]),
    need: {exact, paths, drawn},
    paramsUsed: Object.fromEntries(resolved.map(([name, used]) => [name, used.params ?? []]))
  };
}

/** Throws unless this can be one of several layers, which are numbered from 1. */
export function checkOnMap({position}: ResolvedLayer, number: number): void {
  if (position && position.kind !== 'plot') return;
  throw new WhereError('type', `Layers share a map, so layer ${number} needs a geometry column, or lon and lat.`);
}

/** Throws unless a table of so many `rows` has this one. Null is for a table that stays in its engine. */
export function checkSelected(row: number, rows: number | null): void {
  if (rows === null)
    throw new WhereError('unsupported', 'selected is a position, and rows that stay in an engine have none.');
  if (row >= rows) throw new WhereError('type', `selected is ${row}, and the table has ${rows} rows, numbered from 0.`);
}
