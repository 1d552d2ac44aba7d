// Fits scales as a page does, so that an export of some rows keeps the colours and sizes of the whole table.
import {bindValue} from '../../../src/binder/bind.js';
import {type Classing, type OrderStatistics, ranksFor} from '../../../src/scales/classes.js';
import {type Basis, fitScale} from '../../../src/scales/fit.js';
import {describeScale, type ScaleDescription} from '../../../src/scales/palette.js';
import {type Category, isFlat, type Sample, sampleRows, toSample} from '../../../src/scales/sample.js';
import {classingOf, SCALED, type Scale, type Scaled, scaledChannel, scaleKey} from '../../../src/scales/scale.js';
import type {Channel} from '../../../src/spec/channels.js';
import {isContinuous} from '../../../src/spec/positions.js';
import type {ResolvedLayer} from '../../../src/spec/resolve.js';
import type {Field} from '../../../src/types/type.js';
import type {Question} from '../engine/questions.js';
import {askBasis} from '../engine/sampling.js';
import {asDouble} from './places.js';
import {type Print, type Runnable, runnable} from './runnable.js';

/** The kernel keeps nothing between calls, so Python sends all its answers so far, until no more is needed. */
export interface ScaleRequest {
  rows: number;
  /** How many there were before any were appended. Null if the rows stay in an engine. */
  firstRows: number | null;
  answers: unknown[][][];
}

/**
 * A question to an engine, some rows' values, or the first so many distinct values. Or else, of the finite values in
 * the first `among` rows, their count and those at some ranks. Each answer is a list of columns.
 */
type Needed =
  Question | ({values: Runnable} & ({rows: number[]} | {distinct: number} | {ranks: number[]; among: number}));

interface Fitted {
  option: Scaled;
  key: string;
  scale: Scale;
  description: ScaleDescription;
  /** Gives each row's category, by which Python leaves out those that no exported row has. */
  values: Runnable;
}

/** It is of the first of the `counts` of rows whose values are not all alike. */
function* basisInKernel(
  {type}: Channel,
  values: Runnable,
  unit: number,
  counts: number[],
  classing?: Classing
): Generator<Needed, Basis, unknown[][]> {
  let [sample, among]: [Sample, number] = [[], 0];
  for (among of counts) {
    const [read] = yield {values, rows: sampleRows(among)};
    sample = toSample(unit === 1 ? read : read.map(value => (value === null ? null : Number(value) * unit)), type);
    if (!isFlat(sample)) break;
  }
  if (!classing) return sample;
  const [[count]] = (yield {values, ranks: [], among}) as number[][];
  const [, ranked] = (yield {values, ranks: ranksFor(classing, count), among}) as number[][];
  return {count, values: ranked.map(value => value * unit)} satisfies OrderStatistics;
}

function* fitAll(
  fields: readonly Field[],
  layer: ResolvedLayer,
  request: ScaleRequest,
  print: Print
): Generator<Needed, Fitted[], unknown[][]> {
  const {rows, firstRows} = request;
  const fitted: Fitted[] = [];
  for (const option of SCALED) {
    const channel = scaledChannel(layer.values, option);
    if (!channel || channel.type.kind === 'null') continue;
    const {expr, params, type} = channel;
    const {root, unit} = isContinuous(type)
      ? asDouble(expr, fields, params)
      : {...bindValue(expr, fields, params), unit: 1};
    const values = runnable(root, print);
    const classing = classingOf(option, layer.values);
    const basis = yield* firstRows === null
      ? askBasis(channel, rows, classing)
      : basisInKernel(channel, values, unit, [firstRows || rows, rows], classing);
    let scale = fitScale(option, basis, type, layer.values);
    if (scale.type === 'ordinal' && firstRows !== null) {
      // The page gives the colours that are left to the categories that its sample missed, as they come.
      const [first] = yield {values, distinct: 2 * scale.slots};
      scale = {...scale, domain: [...new Set([...scale.domain, ...(first as Category[])])].slice(0, scale.slots)};
    }
    const description = describeScale(option, scale, layer.values.cmap);
    fitted.push({option, key: scaleKey(option, layer.values), scale, description, values});
  }
  return fitted;
}

export function fitScales(
  fields: readonly Field[],
  layer: ResolvedLayer,
  request: ScaleRequest,
  print: Print
): {needed: Needed} | {fitted: Fitted[]} {
  const fitting = fitAll(fields, layer, request, print);
  const step = request.answers.reduce((_, answer) => fitting.next(answer), fitting.next());
  return step.done ? {fitted: step.value} : {needed: step.value};
}
