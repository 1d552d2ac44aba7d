/** One explorer, as `view`, on a table that the page fetches. */

import {PageProvider} from '../../dist/data/page-provider.js';
import {tableSource} from '../../dist/data/source.js';
import {explore} from '../../dist/explorer/index.js';
import {resolveLayer} from '../../dist/spec/resolve.js';
import {chartKeys} from '../../dist/store/column-chart.js';
import {medianOf} from '../support/timing.js';

/** Gives the time from the call until the whole picture is done. */
export async function show(path, options) {
  const bytes = await (await fetch(path)).arrayBuffer();
  globalThis.view?.dispose();
  document.body.replaceChildren();
  const began = performance.now();
  globalThis.view = document.body.appendChild(explore(bytes, options));
  await view.update({});
  return performance.now() - began;
}

/** The charts' counts that have been asked for. The figures under a chart wait for a pause, and are not timed. */
const counting = [];
const {aggregate} = PageProvider.prototype;
PageProvider.prototype.aggregate = function (...args) {
  counting.push(aggregate.apply(this, args));
  return counting.at(-1);
};

/** The median time from a new value of `$least` until the picture and any charts' bars are done. The last value is `values[0]`. */
export function timeChanges(values) {
  return medianOf(values.length - 1, async round => {
    await view.update({params: {least: values[round]}});
    await Promise.all(counting.splice(0));
  });
}

/** What the column panel shows: each histogram's edges, and the kept rows in each bin. */
export function histograms(names) {
  const provider = new PageProvider(tableSource(view.value.table));
  const matches = {rows: provider.rows(resolveLayer(provider.source.fields, {})), kept: view.value.selection()};
  return Promise.all(
    names.map(async name => {
      const {keys, counts} = await provider.aggregate(await chartKeys(provider, name), matches);
      return {edges: keys.edges, counts: [...counts.subarray(0, keys.edges.length + 1)]};
    })
  );
}

/** Sets `keyTimed`: the time from the next key until the frame that it causes has passed its fence. */
export function timeNextKey() {
  const gl = view.querySelector('canvas').getContext('webgl2');
  globalThis.keyTimed = new Promise(resolve => {
    const onKey = ({timeStamp}) => {
      for (const name of ['drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced']) {
        gl[name] = (...args) => {
          WebGL2RenderingContext.prototype[name].apply(gl, args);
          if (gl.getParameter(gl.DRAW_FRAMEBUFFER_BINDING)) return;
          const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
          const poll = () =>
            gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.SIGNALED
              ? resolve(performance.now() - timeStamp)
              : setTimeout(poll);
          poll();
        };
      }
    };
    addEventListener('keydown', onKey, {once: true, capture: true});
  });
}
