/** A filter pass with its count, by wheredeck on WebGL2 and by luma.gl's gpu-sql on WebGPU. */
import {webgl2Adapter} from '@luma.gl/core/webgl';
import {webgpuAdapter} from '@luma.gl/core/webgpu';
import {GPUCommandGraph} from '@luma.gl/graph/api';
import {makeGPUAnalyticsTableFromArrowTable} from '@luma.gl/graph/arrow';
import {GPUDataFrame} from '@luma.gl/graph/gpu-dataframe';
import {GPUSQLContext} from '@luma.gl/graph/gpu-sql';
import {tableFromIPC} from 'apache-arrow';
import {bind} from '../../dist/binder/bind.js';
import {Table} from '../../dist/columns/table.js';
import {runPlan} from '../../dist/cpu/run.js';
import {GpuFilter} from '../../dist/deck.js';
import {parse} from '../../dist/index.js';
import {makePlan} from '../../dist/plan/planner.js';
import {checkEqual, medianOf} from '../support/timing.js';

const ROUNDS = 5;
const paramsOf = round => ({a: 30_000 + round, b: 60_000 - round});
const bytesAt = async path => new Uint8Array(await (await fetch(path)).arrayBuffer());

let filter;

/** Throws unless the GPU gives the bits that the CPU gives. */
async function select(table, where, params, name) {
  filter ??= new GpuFilter(await webgl2Adapter.create({createCanvasContext: {canvas: new OffscreenCanvas(1, 1)}}));
  const {root} = bind(parse(where), table.fields, params);
  globalThis.watch?.(name);
  const selection = await filter.run(makePlan(root, table.layoutOf, 'gpu'), table);
  globalThis.watch?.();
  const check = () =>
    checkEqual(`Bits of ${where}`, selection.words, runPlan(makePlan(root, table.layoutOf, 'cpu'), table).words);
  return {count: selection.count, check};
}

export async function ours(path, where, name) {
  const table = Table.from(await bytesAt(path));
  let last;
  const ms = await medianOf(ROUNDS, async round => {
    last = await select(table, where, paramsOf(round), name);
  });
  last.check();
  return {ms, count: last.count};
}

/** Runs each clause that is valid, and gives how many were. */
export async function check(path, clauses) {
  const table = Table.from(await bytesAt(path));
  let valid = 0;
  for (const where of clauses) {
    const result = await select(table, where).catch(error => {
      if (error.name !== 'WhereError') throw error;
    });
    result?.check();
    if (result) valid++;
  }
  return valid;
}

/** The query is compiled once and given new parameters, as its docs advise. */
export async function peer(path, where) {
  const device = await webgpuAdapter.create({});
  const frame = new GPUDataFrame(makeGPUAnalyticsTableFromArrowTable(device, tableFromIPC(await bytesAt(path))));
  const query = new GPUSQLContext({t: frame}).query(`SELECT i1 FROM t WHERE ${where}`, {parameters: paramsOf(0)});
  const compiled = query.compile(new GPUCommandGraph(device));
  let count;
  const ms = await medianOf(ROUNDS, async round => {
    const encoder = device.createCommandEncoder();
    compiled.encode(encoder, paramsOf(round));
    device.submit(encoder.finish());
    const [{buffer, byteOffset}] = compiled.selectedCounts.data;
    [count] = new Uint32Array((await buffer.readAsync(byteOffset, 4)).slice().buffer);
  });
  return {ms, count};
}
