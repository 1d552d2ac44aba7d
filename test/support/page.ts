import {createServer} from 'node:http';
import {fileURLToPath} from 'node:url';
import {type Table, tableToIPC} from 'apache-arrow';
import {build} from 'esbuild';
import {PNG} from 'pngjs';
import {launchChromium, poseAsGpu} from '../../scripts/chromium.js';

const ENTRY = `
import * as core from './src/index.ts';
import * as deck from './src/deck.ts';
import {explore, layer} from './src/explorer/index.ts';
import {Table} from './src/columns/table.ts';
import {bind} from './src/binder/bind.ts';
import {settled} from './src/cpu/aggregates.ts';
import {makePlan} from './src/plan/planner.ts';
import {explainPlan} from './src/plan/explain.ts';
import {runPlan} from './src/cpu/run.ts';
import {storedSource} from './widget/src/wire/stored-source.ts';
import * as layers from '@deck.gl/layers';
import {Deck} from '@deck.gl/core';
import {webgl2Adapter} from '@luma.gl/core/webgl';
import * as arrow from 'apache-arrow';
globalThis.wd = {...core, ...deck, explore, layer, layers, Table, bind, settled, makePlan, explainPlan, runPlan, storedSource, Deck, webgl2Adapter, arrow};
globalThis.bytesAt = async path => new Uint8Array(await (await fetch(path)).arrayBuffer());
`;

/** Counts the real calls, under whatever luma.gl wraps around them. */
export function countGlCalls() {
  const calls = {compiles: 0, columnUploads: 0, bufferBytes: 0, points: []};
  const spies = {
    compileShader: () => calls.compiles++,
    texSubImage2D: args => args[6] === WebGL2RenderingContext.RGBA_INTEGER && calls.columnUploads++,
    bufferData: ([target, data]) => {
      if (target === WebGL2RenderingContext.ARRAY_BUFFER) calls.bufferBytes += data.byteLength ?? data;
    },
    drawArrays: ([mode, , count]) => mode === 0 && calls.points.push(count),
    drawElements: ([mode, count]) => mode === 0 && calls.points.push(count)
  };
  for (const [name, spy] of Object.entries(spies)) {
    const original = WebGL2RenderingContext.prototype[name];
    WebGL2RenderingContext.prototype[name] = function (...args) {
      spy(args);
      return original.apply(this, args);
    };
  }
  globalThis.takeGlCalls = () => {
    const taken = {...calls};
    Object.assign(calls, {compiles: 0, columnUploads: 0, bufferBytes: 0, points: []});
    return taken;
  };
}

/**
 * `liveGl()` counts what contexts that are not lost still hold. After `starveGl(name, passes)`, the next call of that
 * name to allocate or write, once `passes` have been let through, does nothing and sets the flag, as a full GPU does.
 */
export function watchGlMemory() {
  const {prototype} = WebGL2RenderingContext;
  const wrap = (name, wrapper) => {
    const original = prototype[name];
    prototype[name] = function (...args) {
      return wrapper(this, args, () => original.apply(this, args));
    };
  };
  const held = new WeakMap();
  const contexts = [];
  for (const kind of ['Texture', 'Buffer', 'Program', 'Shader']) {
    wrap(`create${kind}`, (gl, _, call) => {
      if (!held.has(gl)) contexts.push(new WeakRef(gl));
      const object = call();
      held.set(gl, (held.get(gl) ?? new Map()).set(object, kind));
      return object;
    });
    wrap(`delete${kind}`, (gl, [object], call) => {
      held.get(gl)?.delete(object);
      call();
    });
  }
  globalThis.liveGl = () => {
    const live = contexts.map(each => each.deref()).filter(gl => gl && !gl.isContextLost());
    const counts = {contexts: live.length, Texture: 0, Buffer: 0, Program: 0, Shader: 0};
    for (const gl of live) for (const kind of held.get(gl).values()) counts[kind]++;
    return counts;
  };

  const flagged = new WeakSet();
  let starved;
  for (const name of ['texStorage2D', 'texSubImage2D', 'bufferData']) {
    wrap(name, (gl, _, call) => {
      if (starved?.name !== name || starved.passes-- > 0) return call();
      starved = undefined;
      flagged.add(gl);
    });
  }
  wrap('getError', (gl, _, call) => (flagged.delete(gl) ? gl.OUT_OF_MEMORY : call()));
  /** Gives whether the last call's failure is still to come. */
  globalThis.starveGl = (name, passes = 0) => {
    const wasWaiting = starved !== undefined;
    starved = name && {name, passes};
    return wasWaiting;
  };
}

/** Bytes of JavaScript objects and array buffers that a collection leaves. */
export async function heapOf(page): Promise<number> {
  const session = await page.context().newCDPSession(page);
  for (let round = 0; round < 3; round++) await session.send('HeapProfiler.collectGarbage');
  const {usedSize, backingStorageSize} = await session.send('Runtime.getHeapUsage');
  await session.detach();
  return usedSize + backingStorageSize;
}

/** A page in Chromium where `wd` holds the library. `serve` gives a path for `bytesAt` to fetch there. */
export async function openPage(entry = ENTRY) {
  const bundle = await build({
    stdin: {contents: entry, resolveDir: fileURLToPath(new URL('../..', import.meta.url))},
    bundle: true,
    write: false,
    alias: {
      'wheredeck/explorer': './src/explorer/entry.ts',
      'wheredeck/deck': './src/deck.ts',
      'wheredeck/observable': './src/observable/index.ts'
    },
    conditions: ['visgl:webgl-only']
  });
  const files = new Map<string, string | Uint8Array>([
    ['/', '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><script src="/wd.js"></script><body>'],
    ['/wd.js', bundle.outputFiles[0].contents]
  ]);
  const server = createServer((request, response) => response.end(files.get(request.url)));
  await new Promise(resolve => server.listen(0, '127.0.0.1', resolve));
  const origin = `http://127.0.0.1:${server.address().port}`;

  const browser = await launchChromium();
  const page = await browser.newPage({viewport: {width: 800, height: 640}});
  /** Errors, warnings and requests to other hosts. */
  const complaints: string[] = [];
  page.on('pageerror', error => complaints.push(error.stack));
  page.on('console', message => {
    const isAdvice = /GPU stall|performance warning|CONTEXT_LOST_WEBGL/i.test(message.text());
    if (['error', 'warning'].includes(message.type()) && !isAdvice) complaints.push(message.text());
  });
  page.on('request', request => new URL(request.url()).origin === origin || complaints.push(request.url()));
  await page.addInitScript(countGlCalls);
  await page.addInitScript(watchGlMemory);
  await poseAsGpu(page);
  await page.goto(origin);

  return {
    page,
    complaints,
    /** Forgets the complaints that a test has provoked. */
    excuse(pattern: RegExp) {
      complaints.push(...complaints.splice(0).filter(complaint => !pattern.test(complaint)));
    },
    serve(data: Table | Uint8Array): string {
      const path = `/${files.size}.arrow`;
      files.set(path, data instanceof Uint8Array ? data : tableToIPC(data));
      return path;
    },
    async close() {
      await browser.close();
      server.close();
    }
  };
}

/** The centre and colour of each patch of strongly coloured pixels in a screenshot. Greys are the backdrop. */
export function blobsIn(screenshot: Buffer): {x: number; y: number; color: number[]; area: number}[] {
  const {width, height, data} = PNG.sync.read(screenshot);
  const colorAt = (pixel: number) => [...data.subarray(pixel * 4, pixel * 4 + 3)];
  const open = new Set<number>();
  for (let pixel = 0; pixel < width * height; pixel++) {
    const color = colorAt(pixel);
    if (Math.max(...color) - Math.min(...color) > 60) open.add(pixel);
  }
  const blobs = [];
  for (const first of open) {
    const patch = [first];
    open.delete(first);
    for (const pixel of patch)
      patch.push(...[1, -1, width, -width].map(step => pixel + step).filter(next => open.delete(next)));
    const mean = (of: (pixel: number) => number) => patch.reduce((sum, pixel) => sum + of(pixel), 0) / patch.length;
    const [x, y] = [mean(pixel => pixel % width), mean(pixel => Math.floor(pixel / width))];
    blobs.push({x: x + 0.5, y: y + 0.5, color: colorAt(Math.round(y) * width + Math.round(x)), area: patch.length});
  }
  return blobs.sort((a, b) => a.x - b.x);
}
