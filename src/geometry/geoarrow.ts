/** GeoArrow's native encodings: nested lists of separated or interleaved coordinates. */
import type {Data, Union} from 'apache-arrow';
import {offsetsOf} from '../columns/variable-width.js';
import type {ShapeBuilder} from './builder.js';
import {COLLECTION, GEOMETRY_TYPES, POINT, POLYGON} from './shapes.js';

/** Adds the geometry at an index of some chunk to a builder, and gives its type. */
export type RowReader = (index: number) => number;

type Visit = (index: number) => void;

function eachItem(list: Data, visitor: (items: Data) => Visit): Visit {
  if (!list.valueOffsets) throw new Error('a list was expected');
  const offsets = offsetsOf(list, 0, list.length);
  const visit = visitor(list.children[0]);
  return index => {
    for (let item = offsets[index]; item < offsets[index + 1]; item++) visit(item);
  };
}

const childNames = (chunk: Data): string[] => chunk.type.children.map(field => field.name);

function vertexReader(coordinates: Data, builder: ShapeBuilder): Visit {
  const {children, stride} = coordinates;
  const interleaved = children.length === 1;
  if (coordinates.valueOffsets || (interleaved ? stride : children.length) < 2)
    throw new Error('coordinates were expected');
  const names = childNames(coordinates).join('');
  const axes = !interleaved || /^xyz?m?$/.test(names) ? names : 'xyzm'.slice(0, stride);
  const [x, y, z, m] = [...'xyzm'].map((axis): Float64Array | undefined => {
    const at = axes.indexOf(axis);
    return at < 0 ? undefined : interleaved ? children[0].values.subarray(at) : children[at].values;
  });
  if (!x || !y) throw new Error('the coordinates have no x and y');
  const step = interleaved ? stride : 1;
  return index => {
    const vertex = builder.add(x[index * step], y[index * step]);
    if (z) builder.set('z', vertex, z[index * step]);
    if (m) builder.set('m', vertex, m[index * step]);
  };
}

function partReader(chunk: Data, kind: number, builder: ShapeBuilder): Visit {
  const vertices = (items: Data): Visit => vertexReader(items, builder);
  const ring = (items: Data): Visit => {
    const read = kind === POINT ? vertices(items) : eachItem(items, vertices);
    return index => {
      read(index);
      builder.endRing(kind);
    };
  };
  const read = kind === POLYGON ? eachItem(chunk, ring) : ring(chunk);
  return index => {
    read(index);
    builder.endPart(kind);
  };
}

function typedReader(chunk: Data, type: number, builder: ShapeBuilder): RowReader {
  const read =
    type <= POLYGON
      ? partReader(chunk, type, builder)
      : eachItem(chunk, items =>
          type === COLLECTION ? mixedReader(items, builder) : partReader(items, type - 3, builder)
        );
  return index => {
    read(index);
    return type;
  };
}

/** A dense union, whose type ids end in the digit of their WKB code. */
function mixedReader(chunk: Data, builder: ShapeBuilder): RowReader {
  const {typeIds, typeIdToChildIndex} = chunk.type as Union;
  const readers = chunk.children.map((child, i) => typedReader(child, typeIds[i] % 10, builder));
  return index => readers[typeIdToChildIndex[chunk.typeIds[index]]](chunk.valueOffsets[index]);
}

/** A box whose west lies east of its east crosses the antimeridian, and becomes two. */
function boxReader(chunk: Data, builder: ShapeBuilder): RowReader {
  const sides = ['xmin', 'ymin', 'xmax', 'ymax'].map(name => chunk.children[childNames(chunk).indexOf(name)].values);
  return index => {
    const [west, south, east, north] = sides.map(values => values[index]);
    if (!(south <= north)) return POLYGON;
    builder.addBox(west, south, west <= east ? east : 180, north);
    if (west > east) builder.addBox(-180, south, east, north);
    return west > east ? POLYGON + 3 : POLYGON;
  };
}

export function nativeReader(chunk: Data, encoding: string, builder: ShapeBuilder): RowReader {
  if (encoding === 'box') return boxReader(chunk, builder);
  if (encoding === 'geometry') return mixedReader(chunk, builder);
  const type = (GEOMETRY_TYPES as readonly string[]).indexOf(encoding.toUpperCase());
  if (type < POINT) throw new Error(`geoarrow.${encoding} is not a known encoding`);
  return typedReader(chunk, type, builder);
}
