/**
 * `node bench/hardware/record.js <folder>` records the WebGL calls of filter passes and frames, so that replay.py can
 * run them on a GPU whose machine has no browser.
 */
import {createHash} from 'node:crypto';
import {mkdirSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {gzipSync} from 'node:zlib';
import {Table, tableToIPC} from 'apache-arrow';
import {poseAsGpu} from '../../scripts/chromium.js';
import {withPage} from '../support/browser.js';
import {NUMERIC} from '../support/clauses.js';
import {generate} from '../support/columns.js';
import {fromTests} from '../support/from-tests.js';

/** Runs in the page. Draws to the canvas are recorded but not made, so that a slow renderer changes nothing. */
function trace() {
  const [calls, blobs, ids, traced] = [[], [], new Map(), new WeakMap()];
  const idOf = object => ids.get(object) ?? ids.set(object, ids.size + 1).get(object);
  const encode = arg => {
    if (ArrayBuffer.isView(arg)) {
      const bytes = new Uint8Array(arg.buffer, arg.byteOffset, arg.byteLength).toBase64();
      return {blob: blobs.push(bytes) - 1, width: arg.BYTES_PER_ELEMENT};
    }
    return typeof arg === 'object' && arg !== null && !Array.isArray(arg) ? {id: idOf(arg)} : arg;
  };
  const {prototype} = WebGL2RenderingContext;
  const original = {};
  for (const [name, {value}] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (typeof value !== 'function' || name === 'constructor') continue;
    original[name] = value;
    if (/^(is|get(?!UniformLocation|BufferSubData)|clientWait|fenceSync|deleteSync|checkFrame|validate)/.test(name))
      continue;
    prototype[name] = function (...args) {
      if (name === 'bindFramebuffer' && args[0] !== this.READ_FRAMEBUFFER) traced.set(this, args[1]);
      const result = /^draw(Arrays|Elements)/.test(name) && !traced.get(this) ? undefined : value.apply(this, args);
      const given = args.map(encode);
      // Drivers number these as they like, so they go by name.
      if (name === 'uniformBlockBinding') given[1] = original.getActiveUniformBlockName.call(this, args[0], args[1]);
      if (name === 'linkProgram') {
        for (let i = 0; i < original.getProgramParameter.call(this, args[0], this.ACTIVE_ATTRIBUTES); i++) {
          const attribute = original.getActiveAttrib.call(this, args[0], i).name;
          const place = original.getAttribLocation.call(this, args[0], attribute);
          if (place >= 0) calls.push(['bindAttribLocation', [given[0], place, attribute]]);
        }
      }
      calls.push([name, given, encode(result)]);
      return result;
    };
  }
  globalThis.watch = name => calls.push(['watch', [name ?? null]]);
  globalThis.recorded = {calls, blobs};
}

const folder = process.argv[2];
mkdirSync(folder, {recursive: true});

/** Equal blobs are kept once. */
function record(name, pageName, act) {
  const use = async browser => {
    const note = await act(browser);
    const {page} = browser;
    const [blobs, keys] = [{}, []];
    for (let i = 0, count = await page.evaluate(() => recorded.blobs.length); i < count; i += 50) {
      for (const blob of await page.evaluate(i => recorded.blobs.slice(i, i + 50), i)) {
        keys.push(createHash('sha1').update(blob).digest('hex'));
        blobs[keys.at(-1)] = blob;
      }
    }
    const calls = JSON.parse(await page.evaluate(() => JSON.stringify(recorded.calls)));
    writeFileSync(join(folder, `${name}.json.gz`), gzipSync(JSON.stringify({calls, keys, blobs})));
    console.log(name, note ?? '');
  };
  return withPage(pageName, use, {prepare: page => poseAsGpu(page).then(() => page.addInitScript(trace))});
}

const {randomClause} = await fromTests('random-clause');
const {randomTable} = await fromTests('random-table');
await record('clauses', 'pass', async ({call, serve}) => {
  let valid = 0;
  for (let seed = 0; seed < 8; seed++) {
    const clauses = Array.from({length: 100}, (_, i) => randomClause(seed * 1000 + i));
    valid += await call('check', serve(tableToIPC(randomTable(seed))), clauses);
  }
  return `${valid} valid`;
});

// One stripe of rows is repeated, which keeps the recording small. The shader does the same work for any values.
const {table: stripe} = generate(NUMERIC.columns, 2 ** 18);
await record('passes', 'pass', async ({call, serve}) => {
  for (const rows of [1_000_000, 10_000_000]) {
    const table = new Table(Array(Math.ceil(rows / stripe.numRows)).fill(stripe.batches[0])).slice(0, rows);
    const where = 'f > :a / 100000 AND (l >= :b * 100000 OR u IN (1, 5, 9))';
    await call('ours', serve(tableToIPC(table)), where, `${rows} rows, filter pass and readback`);
  }
});

for (const [kind, rows] of Object.entries({points: 1_000_000, lines: 50_000, polygons: 50_000})) {
  for (const side of ['ours', 'stock'])
    await record(`${kind}-${side}`, 'frames', ({call}) => call(side, kind, rows, [0.01, 0.1, 1], 5).then(() => ''));
}
