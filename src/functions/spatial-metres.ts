/** Measures on the spheroid. */
import {LINE, POLYGON, type Shape} from '../geometry/shapes.js';
import {JSTS} from '../geometry/topology.js';
import {WhereError} from '../predicate/diagnostics.js';
import {OnDemand} from '../types/on-demand.js';
import {BOOLEAN, DOUBLE, type Type} from '../types/type.js';
import type {Bound, Run, Variant} from './bound.js';
import type {Operator} from './operator.js';
import {refuseEmpty, spatial, type Takes} from './spatial.js';
import {fixedShape, forSphere, isFixed} from './spatial-systems.js';

export const SPHEROID = new OnDemand('metres on the spheroid', () => import('../geometry/spheroid.js'));

/** In longitude and latitude, with a fixed shape last. */
function inDegrees(given: Bound[]): Bound[] {
  SPHEROID.request();
  JSTS.request();
  const shapes = forSphere(given);
  const tilted = shapes.find(node => fixedShape(node)?.shapes.xy.some((value, i) => i % 2 && Math.abs(value) > 90));
  if (tilted)
    throw new WhereError('literal', 'This shape has a latitude beyond 90. Longitude comes first.', tilted.span);
  return isFixed(shapes[0]) ? shapes.toReversed() : shapes;
}

const measurerFor = ([, second]: readonly Bound[]) =>
  SPHEROID.get().measurerOn(second.kind === 'constant' ? ((second.value as Shape | null) ?? undefined) : undefined);

function distance(args: readonly Bound[]): Run {
  const measure = measurerFor(args);
  return (a, b) => measure(a, b, Infinity);
}

function nearness(args: readonly Bound[]): Run {
  const measure = measurerFor(args);
  return (a, b, limit) => (measure(a, b, limit + 1) ?? Number.NaN) <= limit;
}

function lengthOf(kind: number): Run {
  const {lengthOn} = SPHEROID.get();
  return shape => lengthOn(shape, kind);
}

const onSpheroid = (syntax: string, doc: string, takes: Takes[], type: Type, compile: Variant['compile']): Operator =>
  spatial(syntax, doc, takes, type, compile, shapes => inDegrees(compile === distance ? refuseEmpty(shapes) : shapes));

export const METRES: Operator[] = [
  onSpheroid(
    'ST_Distance_Spheroid(a, b)',
    'The shortest distance in metres between any two shapes, **longitude first**. 0 if they meet, and NULL if either is empty.',
    ['either', 'either'],
    DOUBLE,
    distance
  ),
  onSpheroid(
    'ST_DWithin_Spheroid(a, b, metres)',
    'Whether ST_Distance_Spheroid is at most that.',
    ['either', 'either', 'number'],
    BOOLEAN,
    nearness
  ),
  onSpheroid(
    'ST_Area_Spheroid(shape)',
    'Of its polygons, in square metres.',
    ['either'],
    DOUBLE,
    () => SPHEROID.get().areaOn
  ),
  onSpheroid('ST_Length_Spheroid(shape)', 'Of its lines, in metres.', ['either'], DOUBLE, () => lengthOf(LINE)),
  onSpheroid('ST_Perimeter_Spheroid(shape)', "Of its polygons' rings, in metres.", ['either'], DOUBLE, () =>
    lengthOf(POLYGON)
  )
];
