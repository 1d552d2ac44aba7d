/** Relations of invalid polygons, whose edges cross or whose parts overlap. JSTS cannot be trusted with them. */
import InteriorPointArea from 'jsts/org/locationtech/jts/algorithm/InteriorPointArea.js';
import SimplePointInAreaLocator from 'jsts/org/locationtech/jts/algorithm/locate/SimplePointInAreaLocator.js';
import IntersectionMatrix from 'jsts/org/locationtech/jts/geom/IntersectionMatrix.js';
import LinearComponentExtracter from 'jsts/org/locationtech/jts/geom/util/LinearComponentExtracter.js';
import FastSegmentSetIntersectionFinder from 'jsts/org/locationtech/jts/noding/FastSegmentSetIntersectionFinder.js';
import SegmentIntersectionDetector from 'jsts/org/locationtech/jts/noding/SegmentIntersectionDetector.js';
import SegmentStringUtil from 'jsts/org/locationtech/jts/noding/SegmentStringUtil.js';
import Polygonizer from 'jsts/org/locationtech/jts/operation/polygonize/Polygonizer.js';
import RelateOp from 'jsts/org/locationtech/jts/operation/relate/RelateOp.js';
import UnaryUnionOp from 'jsts/org/locationtech/jts/operation/union/UnaryUnionOp.js';
import IsValidOp from 'jsts/org/locationtech/jts/operation/valid/IsValidOp.js';

// biome-ignore lint/suspicious/noExplicitAny: JSTS declares no type for a geometry
type Geometry = any;

const EXTERIOR = 2;

function edgesCross(a: Geometry, b: Geometry): boolean {
  const detector = new SegmentIntersectionDetector();
  detector.setFindProper(true);
  const finder = new FastSegmentSetIntersectionFinder(SegmentStringUtil.extractSegmentStrings(a));
  finder.intersects(SegmentStringUtil.extractSegmentStrings(b), detector);
  return detector.hasProperIntersection();
}

/** The valid geometry that covers the same points. */
function mended(geometry: Geometry): Geometry {
  if (geometry.getDimension() < 2) return geometry;
  const edges = UnaryUnionOp.union(LinearComponentExtracter.getGeometry(geometry, true));
  const polygonizer = new Polygonizer();
  polygonizer.add(edges);
  const isCovered = (face: Geometry): boolean =>
    SimplePointInAreaLocator.locate(InteriorPointArea.getInteriorPoint(face), geometry) !== EXTERIOR;
  const faces = polygonizer.getPolygons().toArray().filter(isCovered);
  return faces.length > 0 ? UnaryUnionOp.union(geometry.getFactory().createGeometryCollection(faces)) : edges;
}

const merged = new WeakMap<Geometry, Geometry>();

/** An invalid multipolygon stands for the union of its parts, as in widget/wheredeck/geometry/parts.py. */
export function withPartsMerged(geometry: Geometry): Geometry {
  if (geometry.getGeometryType() !== 'MultiPolygon' || geometry.getNumGeometries() < 2) return geometry;
  if (!merged.has(geometry)) merged.set(geometry, IsValidOp.isValid(geometry) ? geometry : mended(geometry));
  return merged.get(geometry);
}

/** As in GEOS, every edge has the outside on one side, so whatever crosses one is both in and out. */
export function relationOfInvalid(relation: string, a: Geometry, b: Geometry): boolean {
  const matrix = edgesCross(a, b) ? new IntersectionMatrix('212101212') : RelateOp.relate(mended(a), mended(b));
  return matrix[`is${relation[0].toUpperCase()}${relation.slice(1)}`](a.getDimension(), b.getDimension());
}
