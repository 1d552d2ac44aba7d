// Rows that have left the engine: which to ask for, and whether those that are here answer a later clause.

import type {Grid} from '../../../src/data/cells.js';
import {toExpr} from '../../../src/dialect/parse.js';
import {keyOf} from '../../../src/functions/bound.js';
import type {Box} from '../../../src/geometry/measures.js';
import {inferControls} from '../../../src/spec/controls.js';
import type {Settings} from '../../../src/spec/options.js';
import type {Field} from '../../../src/types/type.js';
import {KernelSource} from '../wire/kernel-source.js';
import {LET_GO} from '../wire/protocol.js';
import {type Asking, aggregate, type EngineTable, inquire} from './client.js';
import {areaOf, contains, type Layout} from './layout.js';
import {type Clause, type Scope, termsOf} from './questions.js';

/** Rows this far beyond the view come too if they fit, so that a small pan needs no query. */
const MARGIN = 0.5;

/** Some rows of the table, before they are fetched. */
export interface Choice {
  settings: Settings;
  layout: Layout;
  scope: Scope;
  rows: number;
}

export function clauseOf({options, clause}: Settings): Clause {
  const used = Object.entries(options.params ?? {}).filter(([name]) => clause.params.includes(name));
  return {where: String(options.where ?? ''), params: Object.fromEntries(used), slice: options.slice};
}

const keys = new WeakMap<Settings, string>();

/** Equal for settings that keep the same rows by the same means. */
export function clauseKey(settings: Settings): string {
  const key = keys.get(settings) ?? `${keyOf(settings.clause.root)} ${settings.options.slice ?? ''}`;
  keys.set(settings, key);
  return key;
}

/**
 * The widest set of rows that fits the budget: first with every slider at its whole range, then with those that have
 * just `moved`, and then as they stand; each for the whole table, then around the view, and then in it.
 */
export async function choose(
  table: EngineTable,
  fields: readonly Field[],
  {settings, layout, grid}: {settings: Settings; layout: Layout; grid?: Grid},
  moved: readonly string[],
  count: number,
  how: Asking
): Promise<Choice | undefined> {
  const sliders = inferControls(toExpr(settings.options.where ?? ''), fields)
    .filter(({kind}) => kind === 'slider' || kind === 'range')
    .map(({names}) => names);
  const dragged = sliders.filter(names => names.some(name => moved.includes(name)));
  if (sliders.length === 0 && count <= table.budget) return {settings, layout, scope: {}, rows: count};
  const widenings = [sliders, dragged, []].filter((each, i, all) => each.length !== all[i - 1]?.length);
  const areas = [undefined, ...(grid ? [areaOf(grid, MARGIN), areaOf(grid)] : [])];
  const scopes = widenings.flatMap(each => areas.map(area => ({without: each.flat(), area})));
  const counts = await aggregate(table, {...clauseOf(settings), kind: 'counts', scopes, placing: layout.placing}, how);
  const at = counts.findIndex(([rows]) => rows <= table.budget);
  return at < 0 ? undefined : {settings, layout, scope: scopes[at], rows: counts[at][0]};
}

export class Extract {
  readonly #terms: string[];

  private constructor(
    readonly choice: Choice,
    readonly columns: readonly string[],
    readonly rows: KernelSource,
    /** Lets the kernel free its copy. */
    readonly forget: () => void
  ) {
    this.#terms = termsOf(choice.settings.clause.root, choice.scope.without).map(keyOf);
  }

  /** Undefined if the engine has more rows than it counted, and they no longer fit. */
  static async fetch(table: EngineTable, choice: Choice, columns: readonly string[], how: Asking) {
    const {settings, scope, layout} = choice;
    const question = {...clauseOf(settings), kind: 'rows', columns, scope, placing: layout.placing} as const;
    const {header, bytes, forget} = await inquire(table, question, how);
    if (!header.manifest) return void forget();
    const rows = new KernelSource({...header.manifest, schema: bytes}, table.wire, table.decompress);
    return new Extract(choice, columns, rows, forget);
  }

  /** Whether it has every row that these settings keep, or every one of those in its area. */
  answers(settings: Settings): boolean {
    if (`${settings.options.slice ?? ''}` !== `${this.choice.settings.options.slice ?? ''}`) return false;
    const terms = new Set(this.#terms.length > 0 ? termsOf(settings.clause.root).map(keyOf) : []);
    return this.#terms.every(term => terms.has(term));
  }

  get area(): Box | undefined {
    return this.choice.scope.area;
  }

  /** The kernel has made room for other rows, and a column that is wanted had not left it. */
  get isLetGo(): boolean {
    return this.rows.failure?.endsWith(LET_GO) ?? false;
  }

  fills(grid: Grid | undefined): boolean {
    return !this.area || !grid || contains(this.area, areaOf(grid));
  }

  has(names: readonly string[]): boolean {
    return names.every(name => this.columns.includes(name));
  }
}
