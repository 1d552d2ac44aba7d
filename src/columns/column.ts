import * as arrow from 'apache-arrow';
import type {Type, Value} from '../types/type.js';
import {BinaryView} from './binary-view.js';
import {bitAt, bitmapOf, validityOf} from './bits.js';
import {withDictionaryOrder} from './categories.js';
import {Chunked, ChunkReader} from './chunked.js';
import {decodeChunk, decodeRows} from './decode.js';
import {repeats, withSharedLabels} from './dictionary.js';
import {arrowTypeFor, encodeChunk} from './encode.js';
import {layoutOf} from './layout.js';
import type {ArrowType} from './schema.js';
import {typeOf} from './schema.js';
import {encodingOf, typeOfField} from './spatial-fields.js';
import type {Layout, Reader} from './storage.js';

interface Scanned {
  layout: Layout;
  reader?: Reader;
  labels?: Column;
}

const sameLayout = (a: Layout, b: Layout): boolean => JSON.stringify(a) === JSON.stringify(b);

/** A field of a struct chunk, NULL wherever the struct is. */
function fieldOf(chunk: arrow.Data, index: number): arrow.Data {
  if (chunk.dictionary) {
    const labels = new arrow.Vector(chunk.dictionary.data.map(part => fieldOf(part, index)));
    const type = new arrow.Dictionary(labels.type, (chunk.type as arrow.Dictionary).indices);
    return new arrow.Data(type, chunk.offset, chunk.length, chunk.nullCount, chunk, [], labels);
  }
  const whole = chunk.children[index];
  const child = whole.length > chunk.length ? whole.slice(0, chunk.length) : whole;
  const outer = validityOf(chunk);
  if (!outer) return child;
  const isValid = (row: number): boolean => row >= 0 && bitAt(outer, chunk.offset + row) && child.getValid(row);
  const valid = bitmapOf(child.offset + child.length, bit => isValid(bit - child.offset));
  return child.clone(child.type, child.offset, child.length, -1, [
    child.valueOffsets,
    child.values,
    valid,
    child.typeIds
  ]);
}

function holdsWkbPoints(chunk: arrow.Data): boolean {
  if (typeOf(chunk.type).kind !== 'binary') return false;
  const bytesAt = BinaryView.cursor(chunk);
  const isPoint = (wkb: BinaryView): boolean =>
    wkb.length > 5 && (wkb.int32(1, wkb.uint8(0) === 1) & 0xffff) % 1000 === 1;
  for (let row = 0; row < chunk.length; row++) if (chunk.getValid(row) && !isPoint(bytesAt(row))) return false;
  return true;
}

/** An immutable column. It views its chunks in place; whatever more a scan needs is made on first use. */
export class Column {
  readonly name: string;
  readonly type: Type;
  #source: readonly arrow.Data[] | (() => readonly arrow.Data[]);
  #rows: Chunked | undefined;
  #scanned: Scanned | undefined;
  readonly #fields = new Map<string, Column>();

  /**
   * Chunks may be stored narrower than `field` declares: in a smaller integer or float, a coarser unit of
   * time, or as dictionary codes. Given as a function, they are computed when first needed.
   */
  constructor(
    readonly field: arrow.Field,
    chunks: readonly arrow.Data[] | (() => readonly arrow.Data[]),
    private readonly isLabels = false
  ) {
    this.name = field.name;
    this.#source = chunks;
    this.type = withDictionaryOrder(typeOfField(field), field, () => this.chunks);
  }

  get rows(): Chunked {
    this.#rows ??= new Chunked(typeof this.#source === 'function' ? this.#source() : this.#source);
    return this.#rows;
  }

  get chunks(): readonly arrow.Data[] {
    return this.rows.chunks;
  }

  get length(): number {
    return this.rows.length;
  }

  get layout(): Layout {
    return this.#scan().layout;
  }

  /** The stored values or dictionary codes. Only for a column whose layout has a storage. */
  get reader(): Reader {
    const {reader} = this.#scan();
    if (!reader) throw new TypeError(`The column ${this.name} has no fixed-width values.`);
    return reader;
  }

  /** What the codes stand for, if the layout is a dictionary. */
  get labels(): Column | undefined {
    return this.#scan().labels;
  }

  get(row: number): Value {
    return this.values(row, row + 1)[0];
  }

  values(start: number, end: number): Value[] {
    const parts: Value[][] = [];
    this.rows.each(start, end, (chunk, from, to) => parts.push(decodeRows(chunk, from, to, this.field.type)));
    return parts.length === 1 ? parts[0] : parts.flat();
  }

  child(name: string): Column {
    let child = this.#fields.get(name);
    if (!child) {
      const fields: arrow.Field[] = (this.field.type.dictionary ?? this.field.type).children;
      const index = fields.findIndex(field => field.name === name);
      child = new Column(
        fields[index],
        this.chunks.map(chunk => fieldOf(chunk, index))
      );
      this.#fields.set(name, child);
    }
    return child;
  }

  /** The same rows in chunks of one Arrow type, which is the declared one unless text was dictionary-coded. */
  restored(): Column {
    const isDeclared = (chunk: arrow.Data): boolean => arrow.util.compareTypes(chunk.type, this.field.type);
    // A nested column is never narrowed, though a dictionary inside it may have another id in each stream.
    if (this.field.type.children?.length || this.chunks.every(isDeclared)) return this;
    return new Column(this.field.clone({type: arrowTypeFor(this.type)}), this.#widened());
  }

  #widened(): arrow.Data[] {
    const type = arrowTypeFor(this.type);
    return this.chunks.map(chunk =>
      arrow.util.compareTypes(chunk.type, type) ? chunk : encodeChunk(type, decodeChunk(chunk, this.field.type))
    );
  }

  #scan(): Scanned {
    this.#scanned ??= this.#isCoded() ? this.#scanCodes() : this.#scanValues();
    return this.#scanned;
  }

  #isCoded(): boolean {
    const {chunks} = this;
    if (this.isLabels || chunks.length === 0) return false;
    if (this.type.kind !== 'text') return chunks.every(chunk => chunk.dictionary);
    return chunks.some(chunk => chunk.dictionary) || repeats(chunks, this.length);
  }

  #scanCodes(): Scanned {
    const {chunks, labels} = withSharedLabels(this.chunks);
    const layout = layoutOf(chunks[0].type);
    return {
      layout,
      reader: layout.storage && new ChunkReader(new Chunked(chunks), layout.storage),
      labels: new Column(this.field.clone({type: this.field.type.dictionary ?? this.field.type}), labels, true)
    };
  }

  #scanValues(): Scanned {
    const encoding = encodingOf(this.field);
    if (encoding)
      return {layout: {points: encoding === 'point' || (encoding === 'wkb' && this.chunks.every(holdsWkbPoints))}};
    const declared: ArrowType = this.field.type.dictionary ?? this.field.type;
    const layouts = this.chunks.map(chunk => layoutOf(chunk.type, declared));
    const uniform = layouts.every(layout => sameLayout(layout, layouts[0]));
    const layout = (uniform && layouts[0]) || layoutOf(declared);
    return {
      layout,
      reader: layout.storage && new ChunkReader(uniform ? this.rows : new Chunked(this.#widened()), layout.storage)
    };
  }
}
