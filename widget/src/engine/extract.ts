// Rows that have left the engine: which to ask for, and whether those that are here answer a later clause.
import {covers} from '../../../src/camera/world.js';
import {areaOf, type Grid} from '../../../src/data/aggregate.js';
import {format} from '../../../src/dialect/format.js';
import {toExpr} from '../../../src/dialect/parse.js';
import {isAggregate} from '../../../src/functions/aggregates.js';
import {keyOf, walk} from '../../../src/functions/bound.js';
import type {Box} from '../../../src/geometry/measures.js';
import {hasAggregate} from '../../../src/predicate/expr.js';
import {isChannel, pickParams} from '../../../src/spec/channels.js';
import {inferControls} from '../../../src/spec/controls.js';
import type {ResolvedLayer} from '../../../src/spec/resolve.js';
import type {Field} from '../../../src/types/type.js';
import {KernelSource} from '../wire/kernel-source.js';
import {ask, type EngineTable, openQuery, type QueryControl} from './client.js';
import type {Extent} from './extent.js';
import {type Along, type RowFilter, type Scope, termsOf} from './questions.js';

/** Rows this far beyond the view come too if they fit, so that a small pan needs no query. */
const MARGIN = 0.5;

/** Some rows of the table, before they are fetched. */
export interface Choice {
  layer: ResolvedLayer;
  extent: Extent;
  scope: Scope;
  rows: number;
}

export function filterOf({options, params, implicit, clause}: ResolvedLayer): RowFilter {
  return {
    where: String(options.where ?? ''),
    params: pickParams({...params, ...implicit}, clause.params),
    slice: options.slice
  };
}

/** For a layer of tracks. */
export function alongOf({values: {time, track}}: ResolvedLayer): Along | undefined {
  return time && {time: format(time.expr), track: track && format(track.expr)};
}

const keys = new WeakMap<ResolvedLayer, string>();

/** Equal for layers that keep the same rows by the same means. */
export function filterKey(layer: ResolvedLayer): string {
  const key = keys.get(layer) ?? `${keyOf(layer.clause.root)} ${layer.options.slice ?? ''}`;
  keys.set(layer, key);
  return key;
}

const aggregatingChannels = ({values}: ResolvedLayer) =>
  Object.values(values)
    .filter(isChannel)
    .filter(({expr}) => hasAggregate(expr));

/** The keys of what only the engine can work out, since it needs every row. */
function aggregatesOf(layer: ResolvedLayer): string[] {
  const inClause = [...walk(layer.clause.root)].filter(isAggregate).map(keyOf);
  return [...inClause, ...aggregatingChannels(layer).map(({key}) => key)];
}

/**
 * The widest set of rows that fits the budget: first with every slider at its whole range, then with those that have
 * just `moved`, and then as they stand; each for the whole table, then around the view, and then in it.
 */
export async function choose(
  table: EngineTable,
  fields: readonly Field[],
  {layer, extent, grid}: {layer: ResolvedLayer; extent: Extent; grid?: Grid},
  moved: readonly string[],
  count: number,
  control: QueryControl
): Promise<Choice | undefined> {
  const sliders = inferControls(toExpr(layer.options.where ?? ''), fields)
    .filter(({kind}) => kind === 'slider' || kind === 'range')
    .map(({names}) => names);
  const dragged = sliders.filter(names => names.some(name => moved.includes(name)));
  if (sliders.length === 0 && count <= table.budget) return {layer, extent, scope: {}, rows: count};
  const widenings = [sliders, dragged, []].filter((each, i, all) => each.length !== all[i - 1]?.length);
  const areas = [undefined, ...(grid ? [areaOf(grid, MARGIN), areaOf(grid)] : [])];
  const scopes = widenings.flatMap(each => areas.map(area => ({without: each.flat(), area})));
  const counts = await ask(table, {...filterOf(layer), kind: 'counts', scopes, placing: extent.placing}, control);
  const at = counts.findIndex(([rows]) => rows <= table.budget);
  return at < 0 ? undefined : {layer, extent, scope: scopes[at], rows: counts[at][0]};
}

export class Extract {
  readonly #terms: string[];
  readonly #aggregates: string[];

  private constructor(
    readonly choice: Choice,
    readonly columns: readonly string[],
    readonly rows: KernelSource,
    /** Lets the kernel free its copy. */
    readonly forget: () => void
  ) {
    this.#terms = termsOf(choice.layer.clause.root, choice.scope.without).map(keyOf);
    this.#aggregates = aggregatesOf(choice.layer);
  }

  /** Undefined if the engine has more rows than it counted, and they no longer fit. */
  static async fetch(
    table: EngineTable,
    choice: Choice,
    columns: readonly string[],
    control: QueryControl
  ): Promise<Extract | undefined> {
    const {layer, scope, extent} = choice;
    const [filter, channels] = [filterOf(layer), aggregatingChannels(layer)];
    const params = Object.assign({}, filter.params, ...channels.map(channel => channel.params));
    const subjects = channels.map(({expr}) => format(expr));
    const question = {
      ...filter,
      params,
      kind: 'rows',
      columns,
      subjects,
      scope,
      placing: extent.placing,
      along: alongOf(layer)
    } as const;
    const {header, bytes, forget} = await openQuery(table, question, control);
    if (!header.manifest) return void forget();
    const rows = new KernelSource({...header.manifest, schema: bytes}, table.wire, table.decompress);
    return new Extract(choice, columns, rows, forget);
  }

  /** Whether it has every row that the layer keeps, or every one of those in its area. */
  answers(layer: ResolvedLayer): boolean {
    if (alongOf(layer) && JSON.stringify(alongOf(layer)) !== JSON.stringify(alongOf(this.choice.layer))) return false;
    if (`${layer.options.slice ?? ''}` !== `${this.choice.layer.options.slice ?? ''}`) return false;
    if (aggregatesOf(layer).some(key => !this.#aggregates.includes(key))) return false;
    return this.#terms.length === 0 || this.isFilteredOnlyBy(termsOf(layer.clause.root).map(keyOf));
  }

  /** Whether each term with which it was fetched has one of these keys. */
  isFilteredOnlyBy(keys: readonly string[]): boolean {
    const terms = new Set(keys);
    return this.#terms.every(term => terms.has(term));
  }

  /** Undefined if it has rows from everywhere. */
  get area(): Box | undefined {
    return this.choice.scope.area;
  }

  fills(grid: Grid | undefined): boolean {
    return !this.area || !grid || covers(this.area, areaOf(grid), grid.repeats);
  }

  has(names: readonly string[]): boolean {
    return names.every(name => this.columns.includes(name));
  }
}
