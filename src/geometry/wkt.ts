import {checkNesting, type ShapeBuilder} from './builder.js';
import {COLLECTION, GEOMETRY_TYPES, POINT, POLYGON, ringsOf, type Shape, verticesOf} from './shapes.js';

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(E[+-]?\d+)?$|^NAN$|^[+-]?INF(INITY)?$/;

const numberOf = (token: string): number => Number(token.includes('I') ? token.replace(/I.*/, 'Infinity') : token);

/** Reads WKT or EWKT into a builder, and gives the geometry's type. */
export function readWkt(text: string, builder: ShapeBuilder): number {
  const body = text.toUpperCase().replace(/^\s*SRID=\d+;/, '');
  const tokens = /[(),]|[^\s(),]+|$/g;
  /** Empty at the end. */
  let next = '';
  const take = (): string => {
    const taken = next;
    [next] = tokens.exec(body) as string[];
    return taken;
  };
  const accept = (token: string): boolean => next === token && take() === token;
  const fail = (expected: string): never => {
    throw new Error(`expected ${expected}, but found ${next.slice(0, 40) || 'the end'}`);
  };

  function list(item: () => void): void {
    if (accept('EMPTY')) return;
    if (!accept('(')) fail('( or EMPTY');
    do item();
    while (accept(','));
    if (!accept(')')) fail(', or )');
  }

  function vertex(axes: string): void {
    const numbers: number[] = [];
    while (numbers.length < 4 && NUMBER.test(next)) numbers.push(numberOf(take()));
    if (numbers.length < 2 + axes.length) fail('a number');
    const index = builder.add(numbers[0], numbers[1]);
    for (let i = 2; i < numbers.length; i++) builder.set(i === 3 || axes === 'M' ? 'm' : 'z', index, numbers[i]);
  }

  function part(kind: number, axes: string): void {
    const ring = (): void => {
      const first = builder.vertices;
      // The points of a MULTIPOINT may go without their brackets.
      if (kind === POINT && NUMBER.test(next)) vertex(axes);
      else list(() => vertex(axes));
      if (kind === POINT && builder.vertices > first + 1) throw new Error('a point has more than one position');
      builder.endRing(kind);
    };
    if (kind === POLYGON) list(ring);
    else ring();
    builder.endPart(kind);
  }

  function geometry(depth: number): number {
    checkNesting(depth);
    const [, name, suffix] = /^(.*?)(ZM|Z|M|)$/.exec(next) as string[];
    const type = (GEOMETRY_TYPES as readonly string[]).indexOf(name);
    if (type < POINT) fail('a geometry such as POINT or POLYGON');
    take();
    const axes = suffix || (['ZM', 'Z', 'M'].find(accept) ?? '');
    if (type === COLLECTION) list(() => geometry(depth + 1));
    else if (type > POLYGON) list(() => part(type - 3, axes));
    else part(type, axes);
    return type;
  }

  take();
  const type = geometry(0);
  return next ? fail('the end') : type;
}

/** Every digit is kept. A collection comes out flat, as it is stored. */
export function toWkt({shapes, row}: Shape): string {
  const {types, rowStarts, kinds, xy} = shapes;
  const [first, end] = verticesOf(shapes, row);
  const axes = (['z', 'm'] as const).filter(axis =>
    shapes[axis]?.subarray(first, end).some(value => !Number.isNaN(value))
  );
  const label = (type: number): string => [GEOMETRY_TYPES[type], axes.join('').toUpperCase()].join(' ').trim();
  const vertex = (i: number): string =>
    axes.reduce((text, axis) => `${text} ${shapes[axis]?.[i]}`, `${xy[2 * i]} ${xy[2 * i + 1]}`);
  const parts: string[] = [];
  for (let part = rowStarts[row]; part < rowStarts[row + 1]; part++) {
    const rings = ringsOf(shapes, part).map(
      ([from, to]) => `(${Array.from({length: to - from}, (_, i) => vertex(from + i)).join(', ')})`
    );
    const body = kinds[part] === POLYGON ? `(${rings.join(', ')})` : rings[0];
    parts.push(types[row] === COLLECTION ? `${label(kinds[part])} ${body}` : body);
  }
  return `${label(types[row])} ${parts.length === 0 ? 'EMPTY' : types[row] > POLYGON ? `(${parts.join(', ')})` : parts[0]}`;
}
