import {makeTable} from 'apache-arrow';
import {expect, onTestFinished, test} from 'vitest';
import {explorerPage} from '../support/explorer.js';
import {blobsIn, heapOf, openPage} from '../support/page.js';

const range = (length: number) => Array.from({length}, (_, i) => i);
const counting = (length: number) => Float64Array.from(range(length));
const LINE = makeTable({a: counting(20), b: counting(20), c: counting(20)});
const MB = 1 << 20;
const {show, state, part, button, poll, ready, browser} = explorerPage();

const style = '.wheredeck-frame > :not(canvas), .wheredeck-notices {display: none}';
const blobs = async (index = 0) => blobsIn(await part('frame').nth(index).screenshot({style}));
const update = changes => browser().page.evaluate(changes => view.update(changes), changes);

async function showZoomed() {
  const page = await show(LINE, {where: 'a BETWEEN 8 AND 11'});
  await button('Zoom in').click();
  await update({});
  const before = await blobs();
  expect(before).toHaveLength(4);
  return {page, before};
}

test('a context that is lost, at rest or under a run, comes back with the clause and the camera', async () => {
  const {page, before} = await showZoomed();
  const lose = where =>
    page.evaluate(async where => {
      const gl = view.querySelector('canvas').getContext('webgl2');
      const {readPixels} = gl;
      const lose = () => gl.getExtension('WEBGL_lose_context').loseContext();
      gl.readPixels = (...args) => readPixels.apply(gl, args) ?? lose();
      await (where ? view.update({where}) : lose());
      return gl.isContextLost();
    }, where);
  expect(await lose(null)).toBe(true);
  await poll(() => page.evaluate(() => liveGl().contexts)).toBe(1);
  await poll(blobs).toEqual(before);
  expect(await lose('a BETWEEN 9 AND 11')).toBe(true);
  expect(await state()).toMatchObject({where: 'a BETWEEN 9 AND 11', rows: [9, 10, 11]});
  await poll(blobs).toEqual(before.slice(1));
});

test('a column that finds no GPU memory is counted on the CPU, and goes up with the next clause', async () => {
  const {page, before} = await showZoomed();
  await page.evaluate(() => starveGl('texStorage2D'));
  await update({where: 'c BETWEEN 9 AND 11'});
  expect(await part('status').textContent()).toBe('3 of 20 rows · counted on the CPU: the GPU is out of memory');
  expect(await blobs()).toEqual(before.slice(1));
  await update({where: 'c BETWEEN 10 AND 11'});
  expect([await part('status').textContent(), await blobs()]).toEqual(['2 of 20 rows', before.slice(2)]);
  browser().excuse(/GL_INVALID|WebGL: /);
});

test('a picture whose positions find no GPU memory is drawn again', async () => {
  const {page, before} = await showZoomed();
  await page.evaluate(async path => {
    const bytes = await bytesAt(path);
    // The first buffer takes the filter's result.
    starveGl('bufferData', 1);
    await view.setData(bytes);
  }, browser().serve(LINE));
  expect(await page.evaluate(() => starveGl())).toBe(false);
  await poll(blobs).toEqual(before);
  expect((await state()).rows).toEqual([8, 9, 10, 11]);
  browser().excuse(/GL_INVALID|WebGL: /);
});

test('a lasting lack of GPU memory ends in a message, and other data is tried again', async () => {
  const {page} = browser();
  await page.evaluate(() => {
    const {prototype} = WebGL2RenderingContext;
    const {getError, drawArrays} = prototype;
    const starved = new WeakSet();
    globalThis.contexts = new Set();
    prototype.drawArrays = function (mode, ...rest) {
      if (mode === this.POINTS) contexts.add(this) && starved.add(this);
      drawArrays.call(this, mode, ...rest);
    };
    prototype.getError = function () {
      return starved.delete(this) ? this.OUT_OF_MEMORY : getError.call(this);
    };
    globalThis.feedGl = () => Object.assign(prototype, {getError, drawArrays});
  });
  await show(LINE);
  await expect.poll(() => part('error').textContent(), {timeout: 60_000}).toMatch(/^The GPU has too little memory/);
  await update({where: 'a < 3'});
  expect([await part('status').textContent(), await page.evaluate(() => contexts.size)]).toEqual([
    '3 of 20 rows · counted on the CPU: the GPU is out of memory',
    3
  ]);
  await page.evaluate(async path => feedGl() && view.setData(await bytesAt(path)), browser().serve(LINE));
  await poll(blobs).toHaveLength(3);
  expect(await part('error').textContent()).toBe('');
});

test('a clause of new shape is drawn before its shader is compiled, and ends on the GPU', async () => {
  const page = await show(LINE, {where: 'a < 5'});
  const seen = await page.evaluate(async () => {
    const gl = view.querySelector('canvas').getContext('webgl2');
    const seen = [];
    for (const name of ['drawElements', 'linkProgram', 'fenceSync', 'getProgramParameter', 'readPixels']) {
      const original = gl[name];
      gl[name] = (...args) => seen.push(name) && original.apply(gl, args);
    }
    await view.update({where: 'a < 2 OR b IN (7, 9)'});
    return seen.join(' ');
  });
  expect(seen).toMatch(/^drawElements (fenceSync )?linkProgram fenceSync (getProgramParameter )+readPixels fenceSync$/);
  expect(await page.evaluate(() => view.explain({analyze: true}))).toMatch(/^[^\n]*\[gpu\].*rows=4/);
});

test('each of 30 explorers draws when it is scrolled to', {tags: 'long'}, async () => {
  const {page} = browser();
  await page.evaluate(async path => {
    const bytes = await bytesAt(path);
    globalThis.views = Array.from({length: 30}, (_, i) =>
      document.body.appendChild(wd.explore(bytes, {where: `a <= ${i % 20}`, height: 200}))
    );
    await Promise.all(views.map(view => view.update({})));
  }, browser().serve(LINE));
  expect(await page.evaluate(() => views.map(view => view.count))).toEqual(range(30).map(i => (i % 20) + 1));
  for (const i of [...range(30), 0]) await poll(async () => (await blobs(i)).length).toBe((i % 20) + 1);
  await page.evaluate(() => views.map(view => view.dispose()));
  await poll(() => page.evaluate(() => liveGl().contexts)).toBe(0);
  browser().excuse(/Too many active/);
});

test('50 explorers, each disposed of, leave no context and no rows behind', {tags: 'long'}, async () => {
  const {page} = browser();
  const cycle = times =>
    page.evaluate(async times => {
      for (let i = 0; i < times; i++) {
        const column = () => new Float64Array(100_000).map((_, row) => row);
        const view = wd.explore(wd.arrow.makeTable({a: column(), b: column()}), {where: 'a < 9', height: 60});
        await document.body.appendChild(view).update({});
        view.dispose();
        view.remove();
      }
    }, times);
  await cycle(5);
  const before = await heapOf(page);
  await cycle(45);
  await poll(async () => (await heapOf(page)) - before).toBeLessThan(6 * MB);
  expect(await page.evaluate(() => liveGl().contexts)).toBe(0);
});

test('1,000 distinct clauses leave the heap and the GPU level', {tags: 'long'}, async () => {
  const page = await show(makeTable({a: counting(20_000), b: counting(20_000)}), {where: 'a < 0', height: 60});
  const type = (from, to) =>
    page.evaluate(
      async ([from, to]) => {
        const box = view.querySelector('.wheredeck-clause');
        for (let i = from; i < to; i++) {
          // A new derived column each time, and a new shape every so often.
          const terms = [...(i >> 3).toString(2)].map(bit => (bit === '1' ? `a IN (${i}, 0)` : `b > ${i}e9`));
          const where = [`a * ${i + 1} + b < 0`, ...(i % 8 ? [] : terms)].join(' OR ');
          box.focus();
          document.execCommand('selectAll');
          document.execCommand('insertText', false, where);
          while (view.where !== where) await new Promise(resolve => setTimeout(resolve));
          await view.update({});
        }
        return liveGl();
      },
      [from, to]
    );
  await type(0, 600);
  const [heap, held] = [await heapOf(page), await type(600, 601)];
  await type(601, 999);
  const [heapAfter, heldAfter] = [await heapOf(page), await type(999, 1000)];
  await ready();
  expect(heapAfter - heap).toBeLessThan(4 * MB);
  expect(heldAfter).toEqual({...held, Texture: heldAfter.Texture});
  expect(heldAfter.Texture).toBeLessThan(60);
});

test('with only wheredeck/explorer, a value takes a regular expression and a spatial relation', async () => {
  const alone = await openPage("import {explore} from 'wheredeck/explorer'; globalThis.explore = explore;");
  onTestFinished(() => alone.close());
  const counts = await alone.page.evaluate(async () => {
    const view = explore(['Ayr', 'Bex', 'Dax'].map((name, i) => ({name, lon: i, lat: i})));
    await view.update({});
    const clauses = ["regexp_matches(name, 'x$')", "ST_Touches(ST_Point(lon, lat), 'LINESTRING(0 0, 5 0)')"];
    return clauses.map(where => view.value.filter(where).count());
  });
  expect([counts, alone.complaints]).toEqual([[2, 1], []]);
});
