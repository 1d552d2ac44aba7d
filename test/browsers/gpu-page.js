// The script of the page on which the filter and the layers run without the explorer, which might use the CPU instead.
import {Deck} from '@deck.gl/core';
import {webgl2Adapter} from '@luma.gl/core/webgl';
import {bind} from '../../src/binder/bind.ts';
import {Table} from '../../src/columns/table.ts';
import {settled} from '../../src/cpu/aggregates.ts';
import {runPlan} from '../../src/cpu/run.ts';
import {encodeDegrees, GpuFilter, NO_POSITION, PointLayer} from '../../src/deck.ts';
import {parse} from '../../src/dialect/parse.ts';
import {makePlan} from '../../src/plan/planner.ts';

const device = webgl2Adapter.create({createCanvasContext: {canvas: document.createElement('canvas')}});
const filter = device.then(made => new GpuFilter(made));

/** For each clause, the rows that the GPU and the CPU find in the Arrow file at `path`, or the error. */
globalThis.runClauses = async (path, clauses) => {
  const table = Table.from(new Uint8Array(await (await fetch(path)).arrayBuffer()));
  const results = [];
  for (const where of clauses) {
    const rowsOn = async (target, run) => {
      const plan = makePlan(settled(bind(parse(where), table.fields).root, table), table.layoutOf, target);
      return (await run(plan, table)).indices().join();
    };
    const onGpu = async (...args) => (await filter).run(...args);
    results.push({gpu: await rowsOn('gpu', onGpu).catch(String), cpu: await rowsOn('cpu', runPlan).catch(String)});
  }
  return results;
};

/** Draws `rows` points, of which only the first and the last have a position. */
globalThis.drawEnds = rows => {
  const positions = new Uint32Array(rows * 2).fill(NO_POSITION);
  encodeDegrees([-20], [0], 1, positions);
  encodeDegrees([20], [0], 1, positions, rows - 1);
  return new Promise(onDraw => {
    const layers = [new PointLayer({positions, size: 10, onDraw})];
    const viewState = {longitude: 0, latitude: 0, zoom: 1};
    globalThis.drawn = new Deck({width: 400, height: 300, deviceProps: {type: 'webgl'}, viewState, layers});
  });
};
