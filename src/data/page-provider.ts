import type {ReadonlySignal} from '@preact/signals-core';
import type {Bounds} from '../camera/bounds.js';
import type {Column} from '../columns/column.js';
import type {Table} from '../columns/table.js';
import {inSlices} from '../cpu/work.js';
import {Selection} from '../selection/selection.js';
import {columnsIn, readable} from '../spec/fields.js';
import {whyNoMap} from '../spec/positions.js';
import type {ResolvedLayer} from '../spec/resolve.js';
import {lastOf} from '../types/same.js';
import type {Aggregate, ColumnKeys, Grid, Keys} from './aggregate.js';
import {codesOf, countCodes} from './bins.js';
import {countCells} from './cells.js';
import {ColumnLoader} from './column-loader.js';
import {type Stats, statsOf} from './column-stats.js';
import type {Groups} from './groups/groups.js';
import type {PageGroups} from './groups/page-groups.js';
import {PageSummaries} from './page-summaries.js';
import {boundsOf} from './placement.js';
import type {GroupQuery, Matches, Outcome, Provider, Status} from './provider.js';
import type {Rows} from './rows.js';
import type {Source} from './source.js';
import {countText, percent, statusLine, unplacedText} from './status-text.js';

const NO_POSITION = 'nothing is drawn without geometry or two columns of numbers';

/** A table whose rows all come to the page, at once or column by column. */
export class PageProvider implements Provider {
  readonly loader: ColumnLoader;
  readonly summaries: PageSummaries;
  readonly #codes = new WeakMap<ColumnKeys, {column: Column; codes: Promise<Uint8Array>}>();
  #groups?: Promise<PageGroups>;
  readonly #everyRow = lastOf<Promise<Aggregate<Grid> | undefined>>();

  constructor(readonly source: Source) {
    this.loader = new ColumnLoader(source);
    this.summaries = new PageSummaries(this.loader);
  }

  get revision(): ReadonlySignal<number> {
    return this.loader.revision;
  }

  rows({need, values}: ResolvedLayer): Rows {
    const {source} = this;
    const loaded = this.loader.forPicture(need);
    return {...loaded, source, isComplete: loaded.exact.numRows >= source.numRows, slice: values.slice};
  }

  look(): void {}

  async aggregate<Of extends Keys>(keys: Of, matches?: Matches): Promise<Aggregate<Of> | undefined> {
    const kept = matches?.kept ?? this.source.only ?? Selection.all(this.source.numRows);
    if (keys.kind === 'cells') {
      const fixed = matches?.placement?.points?.fixed;
      return fixed && {keys, counts: await inSlices(countCells(fixed, kept, keys))};
    }
    const [column] = this.columns([keys.column]);
    if (column?.length !== kept.length || (matches && !this.isCurrent(matches.rows))) return undefined;
    const known = this.#codes.get(keys);
    const codes = known?.column === column ? known.codes : inSlices(codesOf(column, keys));
    this.#codes.set(keys, {column, codes});
    return {keys, counts: await inSlices(countCodes(await codes, kept))};
  }

  async groups(query: GroupQuery, matches: Matches): Promise<Groups | undefined> {
    this.#groups ??= import('./groups/page-groups.js').then(({PageGroups}) => new PageGroups());
    return matches.placement?.points && (await this.#groups).groups(query, matches);
  }

  everyRow(grid: Grid, matches: Matches): Promise<Aggregate<Grid> | undefined> {
    const all = (): Selection => this.source.only ?? Selection.all(matches.kept.length);
    return this.#everyRow([JSON.stringify(grid), matches.placement], () =>
      this.aggregate(grid, {...matches, kept: all()})
    );
  }

  async stats(name: string, {rows, kept}: Matches): Promise<Stats | undefined> {
    const [column] = this.columns([name]);
    return column?.length === kept.length && this.isCurrent(rows) ? inSlices(statsOf(column, kept)) : undefined;
  }

  async boundsOf({placement, kept}: Matches): Promise<Bounds> {
    return boundsOf(placement ?? {}, kept);
  }

  isCurrent(rows: Rows | undefined): boolean {
    return rows?.source === this.source;
  }

  columns(names: readonly string[]): Column[] {
    return this.loader.columns(names);
  }

  shortfall(): undefined {
    return undefined;
  }

  /** They are the rows that match now, whatever is typed while the other columns load. */
  async matchingRows(outcome: () => Outcome): Promise<[Table, Selection]> {
    const matches = this.finished(outcome());
    if (!matches) throw new Error('The rows are still loading.');
    const table = await this.loader.table(readable(this.source.fields));
    if (table.numRows !== matches.kept.length) throw new Error('Rows were added meanwhile. Try again.');
    return [table, matches.kept];
  }

  /** The matches, if every row of this source has been tested and no column is awaited. */
  finished({matches}: Outcome): Matches | undefined {
    const {isLoading, numRows} = this.loader;
    return !isLoading && matches?.rows.source === this.source && matches.kept.length === numRows ? matches : undefined;
  }

  status(outcome: Outcome): Status {
    if (this.loader.isLoading) return this.#loadingStatus(outcome);
    const {source} = this;
    const matches = this.finished(outcome);
    if (!matches) return {state: 'ready', text: outcome.hasFailed ? 'No count' : 'Filtering…'};
    const {count} = matches.kept;
    const text = statusLine(
      countText(count, source.only?.count ?? source.numRows),
      unplacedText(matches.unplaced),
      !matches.placement && !source.hasNoSchema && !whyNoMap(source.fields) && NO_POSITION,
      outcome.fallback && `counted on the CPU: ${outcome.fallback}`,
      source.stalled
    );
    return {state: 'ready', count, unplaced: matches.unplaced, text};
  }

  explain(_: Outcome, plan: () => string): string {
    return plan();
  }

  dispose(): void {
    this.loader.dispose();
  }

  #loadingStatus({layer, matches, hasFailed}: Outcome): Status {
    if (hasFailed) return {state: 'loading', text: 'No count'};
    const {source, loader} = this;
    const progress = loader.loadedRows.value / source.numRows;
    const had = matches?.rows.source === source && matches.rows.isComplete && columnsIn(matches.layer.need);
    const awaited = had ? columnsIn(layer.need).filter(name => !had.includes(name)) : [];
    const what = awaited.length > 0 ? `Waiting for ${awaited.join(', ')}` : 'Loading';
    return {state: 'loading', progress, text: statusLine(`${what}…${percent(progress)}`, source.stalled)};
  }
}
