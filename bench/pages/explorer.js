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

/** Resolves when the column panel, if it is open, has finished counting. */
function panelDone() {
  const panel = view.querySelector('.wheredeck-columns');
  if (panel?.ariaBusy !== 'true') return undefined;
  return new Promise(resolve => new MutationObserver(resolve).observe(panel, {attributeFilter: ['aria-busy']}));
}

/** The median time from a new value of `$least` until all that shows is done. The last value is `values[0]`. */
export function timeChanges(values) {
  return medianOf(values.length - 1, async round => {
    await view.update({params: {least: values[round]}});
    await panelDone();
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
      for (const name of ['drawArrays', 'drawElements']) {
        gl[name] = (mode, ...args) => {
          WebGL2RenderingContext.prototype[name].call(gl, mode, ...args);
          if (mode !== gl.POINTS) return;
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
