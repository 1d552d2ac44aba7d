import type {Field as ArrowField} from 'apache-arrow';
import {holds, type Path} from '../../../src/binder/paths.js';
import {typeOfField} from '../../../src/columns/spatial-fields.js';
import {Table} from '../../../src/columns/table.js';
import type {Loaded, Need, Source} from '../../../src/data/source.js';
import {fieldInDegrees, isReprojected, linkDegrees} from '../../../src/geometry/degrees.js';
import type {Field} from '../../../src/types/type.js';
import {ArrivingColumn} from './arriving-column.js';
import {type Decode, fetchChunk} from './chunks.js';
import type {Manifest} from './protocol.js';
import {readSchema} from './schema.js';
import {RowsDropped, type Wire} from './wire.js';

/** Enough to keep the kernel, the server and the page all at work, and few enough that a new need waits little. */
export const IN_FLIGHT = 6;
/** Drawing a part holds up the rest, so views hear of a load that is under way only this often. */
export const PROGRESS_MS = 500;
/** Once all the rest is on its way, the whole is likely to come before a part could be drawn. */
const LAST_PROGRESS_MS = 3 * PROGRESS_MS;
const KEPT_PRUNED = 16;

/** A table in the kernel, whose columns are fetched when a view first needs them. */
export class KernelSource implements Source {
  readonly fields: readonly Field[];
  /** The kernel has freed these rows to make room for others, before a column that was wanted had been sent. */
  wasDropped = false;
  readonly #declared: Map<string, ArrowField>;
  readonly #exact = new Map<string, ArrivingColumn>();
  readonly #drawn = new Map<string, ArrivingColumn>();
  /** Nested columns of which only some parts were needed, the latest last. */
  #pruned: ArrivingColumn[] = [];
  /** The geometry columns that are drawn, and may be tested, in another form than their own. */
  readonly #reprojected: Map<string, Field>;
  readonly #listeners = new Set<() => void>();
  #manifest: Manifest;
  /** The views of one widget share their options, so the latest need is everyone's. */
  #wanted: readonly ArrivingColumn[] = [];
  #inFlight = 0;
  #progress?: ReturnType<typeof setTimeout>;

  constructor(
    manifest: Manifest,
    private readonly wire: Wire,
    private readonly decompress: Decode
  ) {
    const {fields} = readSchema(manifest.schema);
    const problems = new Map(manifest.problems);
    this.#manifest = manifest;
    this.#declared = new Map(fields.map(field => [field.name, field]));
    this.fields = fields.map(field => {
      const {name} = field;
      const reason = problems.get(name);
      return {name, type: reason === undefined ? typeOfField(field) : {kind: 'unsupported', reason}};
    });
    this.#reprojected = new Map(this.fields.filter(({type}) => isReprojected(type)).map(field => [field.name, field]));
  }

  get id(): string {
    return this.#manifest.id;
  }

  get numRows(): number {
    return this.#manifest.rows;
  }

  /** How many rows the table had before any were appended. */
  get firstRows(): number {
    return this.#manifest.firstRows ?? this.numRows;
  }

  get variable(): string | undefined {
    return this.#manifest.variable;
  }

  get stalled(): string | undefined {
    return this.wire.stalled ?? this.failure;
  }

  /** Why a column that is wanted will not come. */
  get failure(): string | undefined {
    return this.#wanted.find(column => column.failure)?.failure;
  }

  /** Takes a later manifest of the same table. */
  grow(manifest: Manifest): void {
    this.#manifest = manifest;
    this.notify();
  }

  load(need: Need): Loaded {
    const exact = need.exact.map(name => this.#partsOf(name, need.paths) ?? this.#exactColumn(name));
    const drawn = need.drawn.map(name => this.#drawnColumn(name));
    const inDegrees = need.exact.filter(name => this.#reprojected.has(name)).map(name => this.#drawnColumn(name));
    this.#wanted = [...drawn, ...exact, ...inDegrees];
    this.#fetchMore();
    const rows = Math.min(this.numRows, ...this.#wanted.map(column => column.rows));
    for (const column of inDegrees) linkDegrees(this.#exactColumn(column.field.name).first(rows), column.first(rows));
    const table = (columns: ArrivingColumn[]): Table =>
      new Table(
        columns.map(column => column.first(rows)),
        rows
      );
    return {exact: table(exact), drawn: table(drawn)};
  }

  extent(name: string): [number, number] | undefined {
    return (this.#drawn.get(name) ?? this.#exact.get(name))?.extent;
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  notify(): void {
    clearTimeout(this.#progress);
    this.#progress = undefined;
    for (const listener of this.#listeners) listener();
  }

  #exactColumn(name: string): ArrivingColumn {
    const column = this.#exact.get(name) ?? new ArrivingColumn(this.#declared.get(name) as ArrowField, false);
    this.#exact.set(name, column);
    return column;
  }

  /** Undefined if the whole column is needed, or is here or on its way in any case. */
  #partsOf(name: string, all: readonly Path[] = []): ArrivingColumn | undefined {
    const paths = all.filter(([column]) => column === name).map(path => path.slice(1));
    if (paths.length === 0 || holds(paths, []) || this.#manifest.whole) return undefined;
    const known = this.#pruned.find(
      each => each.field.name === name && paths.every(path => holds(each.paths ?? [], path))
    );
    if (!known && this.#exact.get(name)?.rows === this.numRows) return undefined;
    const column = known ?? new ArrivingColumn(this.#declared.get(name) as ArrowField, false, paths);
    this.#pruned = [...this.#pruned.filter(each => each !== column), column].slice(-Math.max(KEPT_PRUNED, all.length));
    return column;
  }

  #drawnColumn(name: string): ArrivingColumn {
    const column = this.#drawn.get(name) ?? this.#newDrawnColumn(name);
    this.#drawn.set(name, column);
    return column;
  }

  #newDrawnColumn(name: string): ArrivingColumn {
    const reprojected = this.#reprojected.get(name);
    if (reprojected) return new ArrivingColumn(fieldInDegrees(reprojected), true);
    const mayRound = !this.#manifest.whole && !this.#exact.has(name);
    return mayRound ? new ArrivingColumn(this.#declared.get(name) as ArrowField, true) : this.#exactColumn(name);
  }

  /** The column that is furthest behind, so that all of them fill in together. */
  #next(): ArrivingColumn | undefined {
    const behind = (columns: readonly ArrivingColumn[]): ArrivingColumn | undefined =>
      columns.filter(({asked, failure}) => asked < this.numRows && !failure).sort((a, b) => a.asked - b.asked)[0];
    // A lasso tests the column that is drawn, so its own form follows the picture, before any clause asks for it.
    const ownForms = [...this.#reprojected.keys()].filter(name => this.#drawn.has(name));
    const wanted = behind(this.#wanted) ?? behind(ownForms.map(name => this.#exactColumn(name)));
    if (wanted || !this.#manifest.whole) return wanted;
    return behind(this.fields.filter(({type}) => type.kind !== 'unsupported').map(({name}) => this.#exactColumn(name)));
  }

  #fetchMore(): void {
    while (this.#inFlight < IN_FLIGHT && this.#listeners.size > 0) {
      const column = this.#next();
      if (!column) return;
      this.#fetch(column);
    }
  }

  async #fetch(column: ArrivingColumn): Promise<void> {
    const {name} = column.field;
    const start = column.asked;
    const end = this.#manifest.cuts.find(cut => cut > start) ?? this.numRows;
    column.asked = end;
    this.#inFlight++;
    try {
      const chunk = {table: this.id, column: name, paths: column.paths, drawn: column.drawn, start, end};
      const {header, arrays} = await fetchChunk(this.wire, chunk, this.decompress);
      column.add(start, arrays);
      column.extent = header.extent ?? undefined;
      if (header.exact && !column.paths && !this.#exact.has(name)) this.#exact.set(name, column);
    } catch (error) {
      this.wasDropped ||= error instanceof RowsDropped;
      column.failure = `${name} could not be loaded: ${(error as Error).message}`;
    }
    this.#inFlight--;
    this.#fetchMore();
    // Whoever asked for a column that a later need has pushed aside must hear when the line is free, to ask again.
    if (!this.#wanted.includes(column) && this.#inFlight > 0) return;
    if (column.failure || this.#wanted.every(({rows}) => rows === this.numRows)) this.notify();
    else this.#progress ??= setTimeout(() => this.#showProgress(), PROGRESS_MS);
  }

  #showProgress(): void {
    if (this.#wanted.some(({asked}) => asked < this.numRows)) this.notify();
    else this.#progress = setTimeout(() => this.notify(), LAST_PROGRESS_MS);
  }
}
