/** The outer boundary of a closed line that may cross, touch or retrace itself. */

type Point = readonly [number, number];

/** A place where the line bends or meets itself, with the direction in which each of its neighbours lies. */
interface Node {
  point: Point;
  neighbours: Map<Node, number>;
}

const TURN = 2 * Math.PI;

/** Twice the signed area of the triangle. */
const cross = ([ax, ay]: Point, [bx, by]: Point, [cx, cy]: Point): number =>
  (bx - ax) * (cy - ay) - (by - ay) * (cx - ax);

const compare = (a: Point, b: Point): number => a[0] - b[0] || a[1] - b[1];

/**
 * The points at which `ring` meets the edge from `a` to `b`, from left to right. Each is a single division of
 * whole numbers, so every edge through a point finds the same coordinates for it.
 */
function meetings(a: Point, b: Point, ring: readonly Point[]): Point[] {
  const found: Point[] = [];
  let c = ring[ring.length - 1];
  for (const d of ring) {
    const side = cross(a, b, d);
    if (side === 0 && compare(a, d) * compare(d, b) >= 0) found.push(d);
    else if (side * cross(a, b, c) < 0) {
      const [from, to] = [cross(c, d, a), cross(c, d, b)];
      if (from * to < 0) found.push([(b[0] * from - a[0] * to) / (from - to), (b[1] * from - a[1] * to) / (from - to)]);
    }
    c = d;
  }
  return found.sort(compare);
}

/** The line as a planar graph. */
function nodesOf(ring: readonly Point[]): Node[] {
  const nodes = new Map<string, Node>();
  const nodeAt = (point: Point): Node => {
    const node = nodes.get(`${point}`) ?? {point, neighbours: new Map()};
    nodes.set(`${point}`, node);
    return node;
  };
  for (const [i, corner] of ring.entries()) {
    const [a, b] = [corner, ring[(i + 1) % ring.length]].sort(compare);
    const direction = Math.atan2(b[1] - a[1], b[0] - a[0]);
    const along = [...new Set(meetings(a, b, ring).map(nodeAt))];
    for (let k = 1; k < along.length; k++) {
      along[k - 1].neighbours.set(along[k], direction);
      along[k].neighbours.set(along[k - 1], direction + Math.PI);
    }
  }
  return [...nodes.values()];
}

/** The neighbour that keeps the outside at hand, for a walk that came to `node` from `previous`. */
function nextAfter(node: Node, previous?: Node): Node {
  const back = (previous && node.neighbours.get(previous)) ?? Math.PI;
  const turnTo = ([neighbour, direction]: [Node, number]): number =>
    neighbour === previous ? TURN : (back - direction + TURN) % TURN;
  return [...node.neighbours].reduce((best, each) => (turnTo(each) < turnTo(best) ? each : best))[0];
}

/**
 * Simple rings that hold every place which `line` shuts off from the outside. A figure of eight gives two, and
 * a line that encloses nothing gives none. Corners are rounded to whole numbers, which keeps the arithmetic exact.
 * With y downwards, the rings run anticlockwise. They do not repeat their first point.
 */
export function outerBoundary(line: readonly Point[]): Point[][] {
  const nodes = nodesOf(line.map(([x, y]) => [Math.round(x), Math.round(y)]));
  if (nodes.length < 3) return [];
  const start = nodes.reduce((least, node) => (compare(node.point, least.point) < 0 ? node : least));
  const second = nextAfter(start);
  const rings: Point[][] = [];
  const path = [start];
  let [previous, node] = [start, second];
  do {
    // Coming back to a node closes a ring, or ends a spur, which has no area.
    const seen = path.indexOf(node);
    const loop = seen < 0 ? [] : path.splice(seen);
    if (loop.length > 2) rings.push(loop.map(({point}) => point));
    path.push(node);
    [previous, node] = [node, nextAfter(node, previous)];
  } while (previous !== start || node !== second);
  return rings;
}
