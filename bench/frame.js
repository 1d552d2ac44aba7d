import {fileURLToPath} from 'node:url';
import {build} from 'esbuild';
import {launchChromium} from '../scripts/chromium.js';

const ENTRY = `
import {Deck, MapView} from '@deck.gl/core';
import {DataFilterExtension} from '@deck.gl/extensions';
import {ScatterplotLayer} from '@deck.gl/layers';
import {makeTable} from 'apache-arrow';
import {explore} from './dist/explorer/index.js';
Object.assign(globalThis, {Deck, MapView, DataFilterExtension, ScatterplotLayer, makeTable, explore});
`;

const SHARES = [
  {share: 0.01, target: 30},
  {share: 0.1, target: 30},
  {share: 1, target: 10}
];

/** Runs in the page. Each side is timed from the new parameter until its GPU fence is passed. */
async function measure(shares) {
  const [ROWS, WIDTH, HEIGHT, DIAMETER] = [200_000, 800, 500, 3];
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const lon = Float64Array.from({length: ROWS}, () => random() * 80 - 40);
  const lat = Float64Array.from({length: ROWS}, () => random() * 44 - 22);
  const value = Float32Array.from({length: ROWS}, () => Math.floor(random() * 10_000));
  const median = times => times.sort((a, b) => a - b)[times.length >> 1];

  // The first change warms up. Each moves the bound, and ends on the same one.
  async function time(change, share, repeats) {
    const times = [];
    for (let left = repeats; left >= 0; left--) {
      await new Promise(resolve => setTimeout(resolve, 200));
      const started = performance.now();
      await change(share * 10_000 - 0.5 + left);
      if (left < repeats) times.push(performance.now() - started);
    }
    return median(times);
  }

  /** How many pixels are mostly covered by points, read in the task that drew them. */
  function coverage(gl) {
    const pixels = new Uint8Array(WIDTH * HEIGHT * 4);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.readPixels(0, 0, WIDTH, HEIGHT, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return pixels.filter((alpha, i) => i % 4 === 3 && alpha > 127).length;
  }
  const getContext = HTMLCanvasElement.prototype.getContext;
  HTMLCanvasElement.prototype.getContext = function (type, attributes) {
    return getContext.call(this, type, {...attributes, antialias: false, preserveDrawingBuffer: true});
  };

  const view = explore(makeTable({lon, lat, value}), {
    where: 'value <= $most',
    params: {most: 0},
    size: DIAMETER,
    height: HEIGHT
  });
  view.style.width = `${WIDTH + 2}px`;
  document.body.append(view);
  await view.update({});
  const results = [];
  for (const share of shares) {
    const ours = await time(most => view.update({params: {most}}), share, 9);
    const expected = value.filter(each => each < share * 10_000).length;
    results.push({
      ours,
      count: view.count,
      expected,
      ourPixels: coverage(view.querySelector('canvas').getContext('webgl2'))
    });
  }
  view.dispose();
  view.remove();

  const positions = new Float32Array(ROWS * 2).map((_, i) => (i % 2 ? lat : lon)[i >> 1]);
  const data = {length: ROWS, attributes: {getPosition: {value: positions, size: 2}, getFilterValue: {value, size: 1}}};
  const extensions = [new DataFilterExtension({filterSize: 1})];
  // As the explorer fits it, with 24 pixels to spare.
  const tall = (512 / Math.PI) * Math.asinh(Math.tan((22 * Math.PI) / 180));
  const zoom = Math.log2(Math.min((WIDTH - 48) / ((512 * 80) / 360), (HEIGHT - 48) / tall));
  let deck;
  await new Promise(onLoad => {
    deck = new Deck({
      width: WIDTH,
      height: HEIGHT,
      viewState: {longitude: 0, latitude: 0, zoom},
      deviceProps: {type: 'webgl'},
      onLoad
    });
  });
  async function change(most) {
    const style = {getFillColor: [66, 105, 208], radiusUnits: 'pixels', getRadius: DIAMETER / 2};
    deck.setProps({
      layers: [new ScatterplotLayer({id: 'points', data, extensions, filterRange: [-1, most], ...style})]
    });
    deck.layerManager.updateLayers();
    deck.redraw('changed');
    const fence = deck.device.createFence();
    deck.device.gl.flush();
    await fence.signaled;
    fence.destroy();
  }
  for (const [i, share] of shares.entries()) {
    results[i].peer = await time(change, share, 3);
    results[i].peerPixels = coverage(deck.device.gl);
  }
  return results;
}

export default async function frame() {
  const bundle = await build({
    stdin: {contents: ENTRY, resolveDir: fileURLToPath(new URL('..', import.meta.url))},
    bundle: true,
    write: false,
    conditions: ['visgl:webgl-only']
  });
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({viewport: {width: 840, height: 640}});
    await page.addScriptTag({content: bundle.outputFiles[0].text});
    const results = await page.evaluate(
      measure,
      SHARES.map(({share}) => share)
    );
    return results.map(({ours, peer, count, expected, ourPixels, peerPixels}, i) => {
      if (count !== expected) throw new Error(`The explorer kept ${count} rows of ${expected}.`);
      if (!(Math.abs(ourPixels / peerPixels - 1) < 0.1))
        throw new Error(`The points cover ${ourPixels} pixels, and the peer's ${peerPixels}.`);
      const {share, target} = SHARES[i];
      return {
        work: `Parameter change to finished frame, 200,000 points, ${share * 100}% kept`,
        ours,
        peer,
        peerName: 'ScatterplotLayer with DataFilterExtension',
        unit: 'ms',
        target,
        note: '800 x 500, 3-pixel points, no multisampling; ours also counts the rows'
      };
    });
  } finally {
    await browser.close();
  }
}
