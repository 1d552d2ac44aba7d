/** Brings the geometries of a call into one coordinate system. docs/geometry.md has the rules. */
import {readCrs} from '../columns/spatial-fields.js';
import {type Box, boundsOf, boxesMeet} from '../geometry/measures.js';
import {isEmptyShape, rowInDegrees, type Shape} from '../geometry/shapes.js';
import {WhereError} from '../predicate/diagnostics.js';
import {quoteText} from '../predicate/quoting.js';
import type {SpatialType} from '../types/type.js';
import {type Bound, fold} from './bound.js';
import {PROJ4, project} from './spatial-projection.js';

/** What the binder also knows of a fixed shape. */
interface ShapeType extends SpatialType {
  /** The same shape in longitude and latitude, if it is in another system. */
  inDegrees?: Shape;
  /** It is in longitude and latitude, and ST_Transform asks for it in this system, which a column must supply. */
  wantedIn?: string;
}

const DEGREES: Box = [-180, -90, 180, 90];
/** Longitudes may run to 360, and a latitude may have been put first. */
const NEAR_DEGREES: Box = [-360, -360, 360, 360];
/** In degrees. Data often spills out of the area that its system is meant for. */
const AREA_MARGIN = 15;
const ONLY_TO_DEGREES =
  "ST_Transform goes to 'EPSG:4326', or takes a fixed shape to the system of the column that it is tested against. " +
  'Reproject the data for any other. For metres, the _Spheroid functions need no projection.';

const typeOf = (node: Bound): ShapeType => node.type as ShapeType;
const statesSystem = (node: Bound): boolean => Boolean(typeOf(node).crs || typeOf(node).isLonLat);
const retyped = (node: Bound, type: ShapeType): Bound => ({...node, type});
const lonLatType = ({kind, hasNoPoints}: SpatialType): SpatialType => ({kind, isLonLat: true, hasNoPoints});

/** A constant, or one that waits for a library to load before it is folded. */
export const isFixed = (node: Bound): boolean =>
  node.kind === 'constant' || (node.kind === 'call' && node.args.every(isFixed));

/** Made from the shapes of rows. Unlike those, it has no form in longitude and latitude that PROJ has worked out. */
const isMade = (node: Bound): boolean =>
  node.kind === 'call' && /^st_(buffer|centroid)$/.test(node.op) && !isFixed(node);

/** The value of a constant that is neither NULL nor empty. */
export function fixedShape(node: Bound): Shape | undefined {
  const shape = node.kind === 'constant' ? (node.value as Shape | null) : null;
  return shape && !isEmptyShape(shape) ? shape : undefined;
}

/** How a message spells the geometry. */
function nameOf(node: Bound): string {
  if (node.kind === 'column') return /^[a-z_]\w*$/i.test(node.path[0]) ? node.path[0] : `"${node.path[0]}"`;
  if (node.kind === 'call' && node.op === 'cast') return nameOf(node.args[0]);
  return 'the shape';
}

const transformSql = (shape: string, from: string, to: string): string =>
  `ST_Transform(${shape}, ${quoteText(from)}, ${quoteText(to)}, true)`;

function fitsDegrees(shape: Shape): boolean {
  const [west, south, east, north] = boundsOf(shape);
  return west >= DEGREES[0] && south >= DEGREES[1] && east <= DEGREES[2] && north <= DEGREES[3];
}

/** As degrees, it would lie where the system is used. The origin is a place that people mean, such as a pole. */
function isPlainlyDegrees(shape: Shape, {system}: SpatialType): boolean {
  const box = boundsOf(shape);
  if (system?.isProjected === false || !fitsDegrees(shape) || box.every(side => side === 0)) return false;
  const [west, south, east, north] = system?.area ?? DEGREES;
  return boxesMeet(box, west < east ? [west, south, east, north] : [-180, south, 180, north], AREA_MARGIN);
}

/** Refuses a fixed shape that states no system, if it is plainly not in that of `other`. */
function checkUnits(bare: Bound, other: Bound): void {
  const [shape, type, name] = [fixedShape(bare), typeOf(other), nameOf(other)];
  if (!shape || statesSystem(bare)) return;
  if (type.crs && isPlainlyDegrees(shape, type)) {
    const remedy = type.system
      ? `Give it as GeoJSON or as ST_SetCRS(shape, 'EPSG:4326'), or test ST_Transform(${name}, 'EPSG:4326'). `
      : `Reproject ${name} to EPSG:4326 first. `;
    const otherwise = `If it is in ${type.crs}, write ST_SetCRS(shape, ${quoteText(type.crs)}).`;
    const message = `This shape looks like longitude and latitude, but ${name} is in ${type.crs}. ${remedy}${otherwise}`;
    throw new WhereError('type', message, bare.span);
  }
  const isInDegrees = type.isLonLat || type.system?.isProjected === false;
  if (isInDegrees && !boxesMeet(boundsOf(shape), NEAR_DEGREES)) {
    const remedy =
      other.kind === 'call' && other.op === 'st_transform'
        ? `Test ${nameOf(other.args[0])} itself, without ST_Transform.`
        : 'Give it in degrees, or as a GeoSeries that has its crs.';
    const message = `This shape's coordinates cannot be degrees, but it is tested against longitude and latitude.`;
    throw new WhereError('type', `${message} ${remedy}`, bare.span);
  }
}

/** A fixed shape, moved into the system of `column` or out of it. */
function projected(node: Bound, column: SpatialType, direction: 'forward' | 'inverse'): Bound {
  const {crs = '', system} = column;
  const [from, to] = direction === 'forward' ? ['OGC:CRS84', crs] : [crs, 'OGC:CRS84'];
  PROJ4.request();
  return fold({
    kind: 'call',
    op: `st_transform ${direction} ${crs}`,
    type: direction === 'forward' ? {kind: 'geometry', crs, system} : lonLatType(typeOf(node)),
    span: node.span,
    args: [node],
    compile: () => shape => project(shape, column, direction),
    sql: shape => transformSql(shape, from, to)
  });
}

/** The geometry in longitude and latitude, which is what one that states no system is taken to be in. */
function inDegrees(node: Bound): Bound {
  const type = typeOf(node);
  const {crs, system} = type;
  if (!crs) return node;
  if (node.kind === 'constant' && (type.inDegrees || !fixedShape(node)))
    return {...node, type: lonLatType(type), value: type.inDegrees ?? node.value};
  if (!system) {
    const message = `This needs longitude and latitude, but ${nameOf(node)} is in ${crs}. Reproject it to EPSG:4326 first.`;
    throw new WhereError('unsupported', message, node.span);
  }
  if (isFixed(node)) return projected(node, type, 'inverse');
  if (isMade(node)) {
    const message = `This needs longitude and latitude, but the shape is made in ${crs}. Make it from ST_Transform(column, 'EPSG:4326').`;
    throw new WhereError('unsupported', message, node.span);
  }
  return {
    kind: 'call',
    op: 'st_transform',
    type: lonLatType(type),
    span: node.span,
    args: [node],
    compile: () => rowInDegrees,
    sql: shape => transformSql(shape, crs, 'OGC:CRS84')
  };
}

/** Gives a fixed shape what is known of the system that it shares with `other`, or that ST_Transform asked for. */
function beside(node: Bound, other?: Bound): Bound {
  const type = typeOf(node);
  const column = other && typeOf(other);
  if (type.wantedIn) {
    if (column?.crs !== type.wantedIn || !column.system)
      throw new WhereError('unsupported', ONLY_TO_DEGREES, node.span);
    return projected(node, column, 'forward');
  }
  const isShared = node.kind === 'constant' && type.crs && type.crs === column?.crs;
  return isShared ? retyped(node, {...type, system: column.system}) : node;
}

/** For a function of one geometry, which works in that geometry's own system. */
export const alone = (node: Bound): Bound => beside(node);

/** The two geometries in one system: their own if they share it, or if one states none. Undefined if they differ. */
function shared(a: Bound, b: Bound): Bound[] | undefined {
  checkUnits(a, b);
  checkUnits(b, a);
  // Only a column lends its system. Rows that state none are in longitude and latitude, whatever shape they meet.
  const follows = (bare: Bound, other: Bound): boolean => !statesSystem(bare) && (isFixed(bare) || !isFixed(other));
  return typeOf(a).crs === typeOf(b).crs || follows(a, b) || follows(b, a) ? [a, b] : undefined;
}

/** For a relation. Geometries in different systems meet in longitude and latitude. */
export function forRelation([first, second]: Bound[]): Bound[] {
  const [a, b] = [beside(first, second), beside(second, first)];
  const made = [a, b].find(node => isMade(node) && typeOf(node).system);
  const moved = (node: Bound): Bound =>
    made && isFixed(node) ? projected(inDegrees(node), typeOf(made), 'forward') : node;
  return shared(a, b) ?? (made && [a, b].some(isFixed) ? [a, b].map(moved) : [a, b].map(inDegrees));
}

/** For a planar distance, which is in the column's units. */
export function forDistance([first, second]: Bound[]): Bound[] {
  const pair = [beside(first, second), beside(second, first)];
  const same = shared(pair[0], pair[1]);
  if (same) return same;
  const column = pair.find(node => !isFixed(node) && typeOf(node).system?.isProjected);
  if (!column) return pair.map(inDegrees);
  if (pair.some(node => node !== column && !isFixed(node))) {
    const message = `A distance needs one unit, but only ${nameOf(column)} is in ${typeOf(column).crs}.`;
    const remedy = `Use ST_Transform(${nameOf(column)}, 'EPSG:4326') for degrees, or reproject the other.`;
    throw new WhereError('type', `${message} ${remedy}`, column.span);
  }
  return pair.map(node => (node === column ? node : projected(inDegrees(node), typeOf(column), 'forward')));
}

/** For a distance on the sphere. A fixed point that states no system is in degrees if it can be. */
export function forSphere(pair: Bound[]): Bound[] {
  return pair.map((node, i) => {
    const [other, shape] = [pair[1 - i] ?? node, fixedShape(node)];
    const {crs, system} = typeOf(other);
    if (!shape || statesSystem(node) || fitsDegrees(shape)) return inDegrees(beside(node, other));
    checkUnits(node, other);
    return system?.isProjected ? inDegrees(retyped(node, {kind: 'geometry', crs, system})) : node;
  });
}

/** States the system of a geometry, and leaves its coordinates alone. `lonLat` is the same fixed shape in degrees. */
export function withCrs(node: Bound, crs: string, lonLat?: Bound): Bound {
  const type = typeOf(alone(node));
  const stated = readCrs(crs);
  if (type.crs && (type.crs === stated.crs || (stated.isLonLat && type.system?.isProjected === false))) return node;
  const inDegrees = lonLat && node.kind === 'constant' ? fixedShape(lonLat) : undefined;
  return retyped(node, {kind: type.kind, hasNoPoints: type.hasNoPoints, ...stated, inDegrees});
}

export function transformed(node: Bound, to: string): Bound {
  const [type, target] = [typeOf(alone(node)), readCrs(to)];
  if (target.crs && target.crs === type.crs) return node;
  const shape = fixedShape(node);
  if (shape && !statesSystem(node) && !fitsDegrees(shape)) {
    const message =
      'This shape states no coordinate system, and is not in degrees. Give it as a GeoSeries with its crs.';
    throw new WhereError('type', message, node.span);
  }
  if (target.isLonLat) return type.crs ? inDegrees(node) : retyped(node, lonLatType(type));
  if (!target.crs || node.kind !== 'constant') throw new WhereError('unsupported', ONLY_TO_DEGREES, node.span);
  return retyped(inDegrees(node), {...lonLatType(type), wantedIn: target.crs});
}
