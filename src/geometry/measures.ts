import {LINE, POLYGON, partsOf, ringsOf, type Shape, type Shapes, verticesOf} from './shapes.js';

export type Box = [west: number, south: number, east: number, north: number];

/** For an empty geometry, a box that meets no other. */
export const boundsOf = ({shapes, row}: Shape): Box => boundsOfVertices(shapes, ...verticesOf(shapes, row));

/** Gives the parts of the shape whose bounds meet a box. */
export function partsNear(shape: Shape): (box: Box) => number[] {
  const {shapes} = shape;
  const parts = partsOf(shape);
  const vertex = (part: number): number => shapes.ringStarts[shapes.partStarts[part]];
  const boxes = parts.map(part => boundsOfVertices(shapes, vertex(part), vertex(part + 1)));
  return box => parts.filter((_, i) => boxesMeet(boxes[i], box));
}

function boundsOfVertices(shapes: Shapes, first: number, end: number): Box {
  const box: Box = [Infinity, Infinity, -Infinity, -Infinity];
  for (let i = 2 * first; i < 2 * end; i++) {
    const value = shapes.xy[i];
    if (value < box[i & 1]) box[i & 1] = value;
    if (value > box[2 + (i & 1)]) box[2 + (i & 1)] = value;
  }
  return box;
}

export function boxesMeet(a: Box, b: Box, margin = 0): boolean {
  return a[0] - b[2] <= margin && b[0] - a[2] <= margin && a[1] - b[3] <= margin && b[1] - a[3] <= margin;
}

/** The box that the geometry is, if it is one with an area. */
export function asBox(shape: Shape): Box | undefined {
  const {shapes, row} = shape;
  const [first, end] = verticesOf(shapes, row);
  if (shapes.types[row] !== POLYGON || end - first !== 5) return undefined;
  const {xy} = shapes;
  for (let i = 2 * first; i < 2 * end - 2; i += 2)
    if ((xy[i] === xy[i + 2]) === (xy[i + 1] === xy[i + 3])) return undefined;
  return areaOf(shape) > 0 ? boundsOf(shape) : undefined;
}

export function sumOverRings(
  {shapes, row}: Shape,
  kind: number,
  measure: (first: number, end: number, index: number) => number
): number {
  let total = 0;
  for (let part = shapes.rowStarts[row]; part < shapes.rowStarts[row + 1]; part++) {
    if (shapes.kinds[part] === kind)
      total += ringsOf(shapes, part).reduce((sum, [first, end], i) => sum + measure(first, end, i), 0);
  }
  return total;
}

/** The shoelace sum is taken about the first vertex, in the order that GEOS takes it, so that the last digit agrees. */
export function areaOf(shape: Shape): number {
  const {xy} = shape.shapes;
  return sumOverRings(shape, POLYGON, (first, end, index) => {
    let twice = 0;
    for (let i = first + 1; i < end - 1; i++) twice += (xy[2 * i] - xy[2 * first]) * (xy[2 * i - 1] - xy[2 * i + 3]);
    return Math.abs(twice) / (index === 0 ? 2 : -2);
  });
}

/** Of its lines, or of its polygons' rings. */
export function lengthOf(shape: Shape, kind = LINE): number {
  const {xy} = shape.shapes;
  return sumOverRings(shape, kind, (first, end) => {
    let length = 0;
    for (let i = 2 * first + 2; i < 2 * end; i += 2) length += planeDistance(xy[i] - xy[i - 2], xy[i + 1] - xy[i - 1]);
    return length;
  });
}

export const planeDistance = (dx: number, dy: number): number => Math.sqrt(dx * dx + dy * dy);
