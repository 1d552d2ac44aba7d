// A layer's groups, for Python. They are those that a page would draw, by the questions that a page puts to an engine.
import {bindValue} from '../../../src/binder/bind.js';
import {fitCamera} from '../../../src/camera/camera.js';
import {cameraFrom} from '../../../src/camera/camera-option.js';
import {fitToGroups, groupColormaps} from '../../../src/data/groups/group-scales.js';
import {type GroupKeys, keysFor, latitudeFor, UNSEEN_SIZE} from '../../../src/data/groups/keys.js';
import {endsOf, ringOf} from '../../../src/data/groups/outlines.js';
import {describeScale} from '../../../src/scales/palette.js';
import type {Category} from '../../../src/scales/sample.js';
import type {Scaled} from '../../../src/scales/scale.js';
import {COUNT, isMeasure, MEASURED, reducedType, reducersIn} from '../../../src/spec/measures.js';
import type {Options} from '../../../src/spec/options.js';
import {isContinuous, type Position} from '../../../src/spec/positions.js';
import type {ResolvedLayer} from '../../../src/spec/resolve.js';
import {DOUBLE, isNumeric} from '../../../src/types/type.js';
import {askExtent} from '../engine/extent.js';
import {groupsFrom, groupsQuestion} from '../engine/grouping.js';
import type {Placing} from '../engine/questions.js';
import type {Inquiry} from '../engine/sampling.js';
import {type Print, runnable} from './runnable.js';

/** As with scales, Python sends all its answers so far. It adds the clause to a question about groups. */
export interface CellRequest {
  rows: number;
  answers: unknown[][][];
  /** The layer that has the regions. */
  regions?: number;
  /** Asks only for the `cell` option that gives these same cells on some of the rows. */
  pinning?: boolean;
  /** Asks for each group's shape too. */
  outlining?: boolean;
}

/** As the bytes of doubles, in base64. Printing each as JSON, and parsing it, would take ten times as long. */
function packed(numbers: Float64Array): string {
  return (new Uint8Array(numbers.buffer) as Uint8Array & {toBase64(): string}).toBase64();
}

function cornersOf(shapes: readonly (readonly number[])[][]): {counts: number[]; xy: string} {
  const counts = shapes.map(shape => shape.length);
  const xy = new Float64Array(2 * counts.reduce((total, count) => total + count, 0));
  let at = 0;
  for (const shape of shapes) {
    for (const corner of shape) {
      xy[at++] = corner[0];
      xy[at++] = corner[1];
    }
  }
  return {counts, xy: packed(xy)};
}

function* cellsOf(
  layer: ResolvedLayer,
  {camera, height}: Options,
  request: CellRequest,
  print: Print
): Inquiry<object> {
  const {values} = layer;
  const position = layer.position as Position;
  const {bounds, placing, axes} = yield* askExtent(position, request.rows);
  const [isMap, size] = [!axes, [UNSEEN_SIZE[0], height ?? UNSEEN_SIZE[1]]];
  const extents = bounds.extents(isMap);
  const fitted = fitCamera(extents, isMap, size);
  const {zoom} = camera && isMap ? cameraFrom(camera, fitted, size) : fitted;
  const keys: GroupKeys =
    request.regions == null ? keysFor(values, {isMap, extents, zoom}) : {kind: 'regions', layer: request.regions};
  if (request.pinning) {
    const {cell} = values;
    if (cell && 'meters' in cell) return {cell: `${cell.meters} m at ${cell.latitude ?? latitudeFor({extents})}`};
    return {cell: keys.kind === 'h3' ? keys.resolution : (layer.options.cell ?? null)};
  }
  const reducers = reducersIn(values);
  const groups = groupsFrom(yield groupsQuestion(keys, reducers, placing as Placing), keys, reducers);
  const shown = [...groups.counts.keys()].filter(group => groups.counts[group] > 0);
  const fields = [
    {name: COUNT, type: DOUBLE},
    ...reducers.map(each => ({name: each.name, type: each.op === 'mode' ? reducedType(each) : DOUBLE}))
  ];
  const measures = MEASURED.flatMap(option => {
    const measure = values[option];
    if (!isMeasure(measure)) return [];
    const isTime = isContinuous(measure.type) && !isNumeric(measure.type);
    return {
      option,
      type: isTime ? measure.type : null,
      formula: runnable(bindValue(measure.expr, fields, measure.params).root, print)
    };
  });
  const column = <Item>(all: ArrayLike<Item>): Item[] => shown.map(group => all[group]);
  const outlined = request.outlining && keys.kind !== 'regions' ? shown : [];
  return {
    kind: keys.kind,
    ids: shown.map(group => groups.ids[0][group]),
    corners: cornersOf(
      outlined.map(group => (keys.kind === 'ends' ? endsOf(groups, group) : ringOf(groups, group, axes)))
    ),
    numbers: Object.fromEntries(
      [[COUNT, groups.counts] as const, ...groups.reduced].flatMap(([name, all]) =>
        all instanceof Float64Array ? [[name, packed(Float64Array.from(column(all)))]] : []
      )
    ),
    labels: Object.fromEntries(
      [...groups.reduced].flatMap(([name, all]) => (Array.isArray(all) ? [[name, column(all)]] : []))
    ),
    measures
  };
}

export function findCells(layer: ResolvedLayer, options: Options, request: CellRequest, print: Print): object {
  const finding = cellsOf(layer, options, request, print);
  const step = request.answers.reduce((_, answer) => finding.next(answer), finding.next());
  return step.done ? step.value : {needed: step.value};
}

/** `found` has a value for each group, or null. */
export function describeGroupScale({values}: ResolvedLayer, option: Scaled, found: (Category | null)[]): object {
  const measure = values[option];
  const areNumbers = !isMeasure(measure) || isContinuous(measure.type);
  const scale = fitToGroups(
    option,
    areNumbers ? Float64Array.from(found.filter(value => value !== null) as number[]) : found,
    values
  );
  const {cmap, fallback} = groupColormaps(values);
  return describeScale(option, scale, cmap, fallback);
}
