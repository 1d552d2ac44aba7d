/** Between a shape on the screen and the condition that it stands for. */
import {conditionsOf, setCondition} from '../dialect/edit.js';
import {format} from '../dialect/format.js';
import {parse} from '../dialect/parse.js';
import {type Extent, WORLD} from '../layers/fixed-point.js';
import {degreesAt, type Pixel, pixelAt, placeOfDegrees} from '../layers/mercator.js';
import {call, col, type Expr, type Params, param} from '../predicate/expr.js';
import {type Camera, placeAt, valueAt} from '../render/camera.js';
import {isMoment, wallClock} from '../scales/clock.js';
import {paramsIn} from '../spec/controls.js';
import {isNumeric, type Type} from '../types/type.js';
import {sameExpr, withRange} from './conditions.js';

export interface PlotAxis {
  name: string;
  type: Type;
  extent: Extent;
}

/** How a picture lies over its data. */
export interface Chart {
  camera: Camera;
  size: readonly number[];
  /** `shifts` take a longitude on each copy of the world that is drawn to one in the data. */
  map?: {geometry: Expr; shifts: number[]; reaches360: boolean};
  axes?: PlotAxis[];
}

export interface Rewrite {
  change(clause: string): string;
  params?: Params;
}

type Ring = number[][];

const [PIECE_PX, PIECE_DEGREES, MAX_PIECES] = [16, 2, 200];

/** A point of a plot has a time as its seconds. */
const unitOf = ({type}: PlotAxis): number => (isMoment(type) || type.kind === 'duration' ? 1000 : 1);

function geometryOf({map, axes = []}: Chart): Expr {
  const coordinate = (axis: PlotAxis): Expr =>
    unitOf(axis) > 1
      ? call('epoch', col(axis.name))
      : isNumeric(axis.type)
        ? col(axis.name)
        : col(axis.name).cast('INTEGER');
  return map?.geometry ?? call('st_point', ...axes.map(coordinate));
}

/** With no more digits than a pixel tells apart. */
function coordinatesAt({camera, size, axes}: Chart, [x, y]: Pixel): number[] {
  const [here, near] = [0, 1].map(shift => {
    const place = placeAt(camera, size, x + shift, y + shift);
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

/** A plot's axes need not be lengths, so a box there is plainer as two ranges. */
function boxOnPlot(axes: PlotAxis[], ring: Ring): Rewrite {
  const narrow = (clause: string, axis: PlotAxis, i: number): string => {
    const values = ring.map(corner => wallClock(corner[i] * unitOf(axis), axis.type));
    const step = axis.type.kind === 'int' ? 1 : axis.type.kind === 'date' ? 86_400_000 : 0;
    const [from, to] = [Math.min(...values), Math.max(...values)].map(value =>
      step ? Math.ceil(value / step) * step : value
    );
    return withRange(clause, col(axis.name), axis.type, [from, to]);
  };
  return {change: clause => axes.reduce(narrow, clause)};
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

function copiesOf(ring: Ring, {shifts, reaches360}: NonNullable<Chart['map']>): Ring[] {
  const east = reaches360 ? 360 : 180;
  return [...new Set([...shifts, ...(reaches360 ? [360] : [])])]
    .map(shift => ring.map(([lon, lat]) => [Number((lon + shift).toFixed(10)), lat]))
    .filter(copy => copy.some(([lon]) => lon >= -180) && copy.some(([lon]) => lon <= east));
}

/** `taken` are the parameters that have values. A new shape replaces the last one that was drawn. */
export function regionFor(
  chart: Chart,
  pixels: readonly Pixel[],
  isBox: boolean,
  clause: string,
  taken: Params
): Rewrite {
  const ring = subdivided([...pixels, pixels[0]], PIECE_PX).map(pixel => coordinatesAt(chart, pixel));
  const {axes, map} = chart;
  if (isBox && axes?.every(({type}) => type.kind !== 'boolean' && type.kind !== 'time')) return boxOnPlot(axes, ring);
  const geometry = geometryOf(chart);
  const drawn = conditionsOf(clause)
    .flatMap(({expr}) => shapeIn(expr, geometry) ?? [])
    .at(-1);
  const used = [...paramsIn(parse(clause)), ...Object.keys(taken)];
  let name = drawn ?? 'shape';
  for (let n = 2; !drawn && used.includes(name); n++) name = `shape${n}`;
  const rings = map ? copiesOf(ring, map) : [ring];
  const shape =
    rings.length > 1
      ? {type: 'MultiPolygon', coordinates: rings.map(each => [each])}
      : {type: 'Polygon', coordinates: [rings[0] ?? ring]};
  const condition = `ST_Intersects(${format(geometry).replace(/^st_point/, 'ST_Point')}, ${format(param(name))})`;
  return {change: text => (drawn ? text : setCondition(text, () => false, condition)), params: {[name]: shape}};
}

const MAX_OUTLINED = 5000;

/** The rings of the GeoJSON polygons among `values`, in pixels. */
export function outlinesOf({camera, size, axes}: Chart, values: readonly unknown[]): Pixel[][] {
  const rings = values.flatMap((value): Ring[] => {
    const {type, coordinates} = Object(value);
    return type === 'Polygon' ? coordinates : type === 'MultiPolygon' ? coordinates.flat() : [];
  });
  if (rings.reduce((total, ring) => total + ring.length, 0) > MAX_OUTLINED) return [];
  const placeOf = (corner: number[]): number[] =>
    axes?.map((axis, i) => ((corner[i] * unitOf(axis) - axis.extent[0]) / (axis.extent[1] - axis.extent[0])) * WORLD) ??
    placeOfDegrees(corner);
  return rings.map(ring =>
    (axes ? ring : subdivided(ring, PIECE_DEGREES)).map(corner => pixelAt(camera, size, placeOf(corner)))
  );
}
