/** Between a shape on the screen and the condition that it stands for. */
import {placeOfValue, valueAt} from '../camera/camera.js';
import type {Pixel, View} from '../camera/view.js';
import {WHOLE_WORLD, wrapped} from '../camera/world.js';
import {conditionsOf, setCondition} from '../dialect/edit.js';
import {format} from '../dialect/format.js';
import {parse} from '../dialect/parse.js';
import {outerBoundary} from '../geometry/outer-boundary.js';
import {type Extent, WORLD} from '../layers/fixed-point.js';
import {degreesAt, placeOfDegrees} from '../layers/mercator.js';
import {call, type Expr, type Params, param} from '../predicate/expr.js';
import type {GeoJson} from '../predicate/geojson.js';
import {drawnExpr, fromDrawn, type PlotAxis} from '../scales/axis.js';
import {isMoment, wallClock} from '../scales/clock.js';
import {paramsIn} from '../spec/controls.js';
import {type Filter, sameExpr} from './column-tests.js';
import {withCategories} from './conditions.js';
import {pickRange} from './ranges.js';

/** How a layer's data lies under the picture. It has `map` or `axes`. */
export interface Backdrop {
  view: View;
  /** `longitudes` gives the range that the data's own run over, such as 0 to 360. */
  map?: {geometry: Expr; longitudes(): Extent};
  axes?: readonly PlotAxis[];
}

export interface Rewrite {
  change(filter: Filter): Filter;
  params?: Params;
}

type Ring = number[][];

const [PIECE_PX, PIECE_DEGREES, MAX_PIECES] = [16, 2, 200];

/** In a point on a plot, a time is its seconds. */
const unitOf = ({type}: PlotAxis): number => (isMoment(type) || type.kind === 'duration' ? 1000 : 1);

function geometryOf({map, axes = []}: Backdrop): Expr {
  const coordinate = (axis: PlotAxis): Expr => {
    if (unitOf(axis) > 1) return call('epoch', axis.expr);
    return axis.type.kind === 'boolean' ? axis.expr.cast('INTEGER') : drawnExpr(axis);
  };
  return map?.geometry ?? call('st_point', ...axes.map(coordinate));
}

/** With no more digits than a pixel tells apart. */
export function coordinatesAt({view, axes}: Backdrop, [x, y]: Pixel): number[] {
  const [here, near] = [0, 1].map(shift => {
    const place = view.placeAt([x + shift, y + shift]);
    return axes ? axes.map((axis, i) => valueAt(axis.extent, place[i]) / unitOf(axis)) : degreesAt(place);
  });
  return here.map((value, i) => {
    const power = Math.floor(Math.log10(Math.abs(near[i] - value)));
    return Number.isFinite(power) ? Number(`${Math.round(value / 10 ** power)}e${power}`) : value;
  });
}

/** The parameter of a term such as `ST_Intersects(geometry, $shape)`. */
function shapeIn({node}: Expr, geometry: Expr): string | undefined {
  if (node.kind !== 'call' || node.op !== 'st_intersects' || !sameExpr(node.args[0], geometry)) return undefined;
  const shape = node.args[1]?.node;
  return shape?.kind === 'param' && /^shape\d*$/.test(shape.name) ? shape.name : undefined;
}

const lastShapeIn = (clause: string, geometry: Expr): string | undefined =>
  conditionsOf(clause)
    .flatMap(({expr}) => shapeIn(expr, geometry) ?? [])
    .at(-1);

/** The clause with a test against the shape `name`, in place of the last one that was drawn. */
function withShape(clause: string, geometry: Expr, name: string): string {
  const last = lastShapeIn(clause, geometry);
  if (last === name) return clause;
  const condition = `ST_Intersects(${format(geometry).replace(/^st_point/, 'ST_Point')}, ${format(param(name))})`;
  return setCondition(clause, term => last !== undefined && shapeIn(term, geometry) === last, condition);
}

/** A plot's axes need not be lengths, so a box there is plainer as two ranges. */
function boxOnPlot(axes: readonly PlotAxis[], ring: Ring): Rewrite {
  const narrow = (filter: Filter, axis: PlotAxis, i: number): Filter => {
    const drawn = ring.map(corner => corner[i]);
    if (axis.bands) {
      const within = (_: unknown, place: number): boolean => place >= Math.min(...drawn) && place <= Math.max(...drawn);
      return withCategories(filter, axis.expr, axis.bands.filter(within));
    }
    const toValue = (place: number): number =>
      axis.scale === 'linear'
        ? wallClock(place * unitOf(axis), axis.type)
        : Number(fromDrawn(axis, place).toPrecision(4));
    const values = drawn.map(toValue);
    const step = axis.type.kind === 'int' ? 1 : axis.type.kind === 'date' ? 86_400_000 : 0;
    const [from, to] = [Math.min(...values), Math.max(...values)].map(value =>
      step ? Math.ceil(value / step) * step : value
    );
    return pickRange(filter, axis.expr, {type: axis.type}, [from, to]);
  };
  return {change: filter => axes.reduce(narrow, filter)};
}

/** A sloping edge that is straight in degrees bends on a map, so it is cut into pieces of at most `longest`. */
function subdivided(ring: readonly (readonly number[])[], longest: number): [number, number][] {
  return ring.flatMap(([x, y], i) => {
    const [toX, toY] = ring[i + 1] ?? [x, y];
    const pieces = toX === x || toY === y ? 1 : Math.min(MAX_PIECES, Math.ceil(Math.hypot(toX - x, toY - y) / longest));
    return Array.from({length: pieces}, (_, k): [number, number] => [
      x + ((toX - x) * k) / pieces,
      y + ((toY - y) * k) / pieces
    ]);
  });
}

/** The rings in the data's own longitudes, once for each way in which they can lie over them. */
function ringsOnData(rings: Ring[], view: View, longitudes: readonly number[]): Ring[] {
  const [west, east] = [Math.min(...longitudes, -180), Math.max(...longitudes, 180)];
  const turns = [0, ...(east > 180 ? [360] : []), ...(west < -180 ? [-360] : [])];
  const shifts = view.copiesOf(WHOLE_WORLD).flatMap(copy => turns.map(turn => turn - (copy / WORLD) * 360));
  const copies = [...new Set(shifts)]
    .flatMap(shift => rings.map(ring => ring.map(([lon, lat]) => [Number((lon + shift).toFixed(10)), lat])))
    .filter(copy => copy.some(([lon]) => lon >= west) && copy.some(([lon]) => lon <= east));
  return copies.length > 0 ? copies : rings;
}

/** A layer that a box or a lasso filters. */
export interface Target {
  backdrop: Backdrop;
  clause: string;
}

/** That of the last shape that was drawn, or else one that is free. */
function nameFor(targets: readonly Target[], taken: Params): string {
  const drawn = targets.flatMap(({backdrop, clause}) => lastShapeIn(clause, geometryOf(backdrop)) ?? []);
  if (drawn.length > 0) return drawn[0];
  const used = [...targets.flatMap(({clause}) => paramsIn(parse(clause))), ...Object.keys(taken)];
  let name = 'shape';
  for (let n = 2; used.includes(name); n++) name = `shape${n}`;
  return name;
}

/**
 * What a box or a lasso does to each of `targets`, which share one view. They share one parameter too, which
 * replaces the last shape that was drawn. `taken` are the parameters that have values. A lasso that encloses
 * nothing gives no rewrites.
 */
export function regionsFor(
  targets: readonly Target[],
  pixels: readonly Pixel[],
  isBox: boolean,
  taken: Params
): Rewrite[] {
  const outlines = isBox ? [pixels] : outerBoundary(pixels);
  if (targets.length === 0 || outlines.length === 0) return [];
  const [{backdrop}] = targets;
  const {axes, view} = backdrop;
  const drawn = outlines.map(ring =>
    subdivided([...ring, ring[0]], PIECE_PX).map(pixel => coordinatesAt(backdrop, pixel))
  );
  if (isBox && axes?.every(({type}) => type.kind !== 'boolean' && type.kind !== 'time'))
    return [boxOnPlot(axes, drawn[0])];
  const longitudes = targets.flatMap(each => each.backdrop.map?.longitudes() ?? []);
  const rings = backdrop.map ? ringsOnData(drawn, view, longitudes) : drawn;
  const shape =
    rings.length > 1
      ? {type: 'MultiPolygon', coordinates: rings.map(ring => [ring])}
      : {type: 'Polygon', coordinates: rings};
  return keepingInside(targets, shape, taken);
}

/** Gives each of `targets` a test against the shape, in place of the last one that was drawn. */
export function keepingInside(targets: readonly Target[], shape: GeoJson, taken: Params): Rewrite[] {
  const name = nameFor(targets, taken);
  return targets.map(each => ({
    change: filter => ({...filter, clause: withShape(filter.clause, geometryOf(each.backdrop), name)}),
    params: {[name]: shape}
  }));
}

const MAX_OUTLINED = 5000;

/** A ring in degrees, on each copy of the world where it shows. */
function ringsOnMap(ring: Ring, view: View): Ring[] {
  const places = subdivided(ring, PIECE_DEGREES).map(placeOfDegrees);
  const xs = places.map(([x]) => x);
  const [left, right] = [xs.reduce((a, b) => Math.min(a, b)), xs.reduce((a, b) => Math.max(a, b))];
  const home = wrapped((left + right) / 2) - (left + right) / 2;
  return view.copiesOf([left + home, 0, right + home, WORLD]).map(copy => places.map(([x, y]) => [x + home + copy, y]));
}

/** The rings of the GeoJSON polygons among `values`, in pixels. */
export function outlinesOf({view, axes}: Backdrop, values: readonly unknown[]): Pixel[][] {
  const rings = values
    .flatMap((value): Ring[] => {
      const {type, coordinates} = Object(value);
      return type === 'Polygon' ? coordinates : type === 'MultiPolygon' ? coordinates.flat() : [];
    })
    .filter(ring => ring.length > 0);
  if (rings.reduce((total, ring) => total + ring.length, 0) > MAX_OUTLINED) return [];
  const onPlot = (corner: number[]): number[] =>
    (axes ?? []).map((axis, i) => placeOfValue(axis.extent, corner[i] * unitOf(axis)));
  const outlines = rings
    .flatMap(ring => (axes ? [ring.map(onPlot)] : ringsOnMap(ring, view)))
    .map(ring => ring.map(place => view.pixelAt(place)));
  // A shape across the antimeridian is held as two copies, which fall on the same pixels.
  return [
    ...new Map(outlines.map(ring => [`${ring.length} ${ring.slice(0, 2).flat().map(Math.round)}`, ring])).values()
  ];
}
