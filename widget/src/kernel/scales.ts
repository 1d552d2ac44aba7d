// Fits scales as a page does, so that an export of some rows keeps the colours and sizes of the whole table.
import {bindValue} from '../../../src/binder/bind.js';
import {type Category, isFlat, type Sample, sampleRows, toSample} from '../../../src/scales/sample.js';
import {channelIn, fitScale, MAX_COLORS, SCALED, type Scale, scaleKey} from '../../../src/scales/scale.js';
import type {Channel} from '../../../src/spec/channels.js';
import {isContinuous} from '../../../src/spec/positions.js';
import type {ResolvedLayer} from '../../../src/spec/resolve.js';
import type {Field} from '../../../src/types/type.js';
import type {Question} from '../engine/questions.js';
import {askSample} from '../engine/sampling.js';
import {asDouble} from './places.js';
import {type Print, type Runnable, runnable} from './runnable.js';

/** The kernel keeps nothing between calls, so Python sends all its answers so far, until no more is needed. */
export interface ScaleRequest {
  rows: number;
  /** How many there were before any were appended. Null if the rows stay in an engine. */
  firstRows: number | null;
  answers: unknown[][][];
}

/** A question to an engine, some rows' values, or the first so many distinct values. Each answer is a list of columns. */
type Needed = Question | {values: Runnable; rows: number[]} | {values: Runnable; distinct: number};

interface Fitted {
  key: string;
  scale: Scale;
  /** Gives each row's category, by which Python leaves out those that no exported row has. */
  values: Runnable;
}

function* sampleInKernel(
  {type}: Channel,
  values: Runnable,
  unit: number,
  counts: number[]
): Generator<Needed, Sample, unknown[][]> {
  let sample: Sample = [];
  for (const count of counts) {
    const [read] = yield {values, rows: sampleRows(count)};
    sample = toSample(unit === 1 ? read : read.map(value => (value === null ? null : Number(value) * unit)), type);
    if (!isFlat(sample)) break;
  }
  return sample;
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
    const channel = channelIn(layer.values, option);
    if (!channel || channel.type.kind === 'null') continue;
    const {expr, params, type} = channel;
    const {root, unit} = isContinuous(type)
      ? asDouble(expr, fields, params)
      : {...bindValue(expr, fields, params), unit: 1};
    const values = runnable(root, print);
    const sample = yield* firstRows === null
      ? askSample(channel, rows)
      : sampleInKernel(channel, values, unit, [firstRows || rows, rows]);
    let scale = fitScale(option, sample, layer.values);
    if (scale.type === 'ordinal' && firstRows !== null) {
      // The page gives the colours that are left to the categories that its sample missed, as they come.
      const [first] = yield {values, distinct: 2 * MAX_COLORS};
      scale = {...scale, domain: [...new Set([...scale.domain, ...(first as Category[])])].slice(0, MAX_COLORS)};
    }
    fitted.push({key: scaleKey(option, channel), scale, values});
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
