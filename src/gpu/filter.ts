import type {Texture} from '@luma.gl/core';
import type {WEBGLTexture, WebGLDevice} from '@luma.gl/core/webgl';
import type {Reader} from '../columns/storage.js';
import type {Table} from '../columns/table.js';
import {readerFor} from '../cpu/inputs.js';
import type {Analysis, Input, Plan} from '../plan/nodes.js';
import {Selection, wordsFor} from '../selection/selection.js';
import {createWords, keepBitmap, uploadWords} from './bitmap.js';
import {bytesOf, GpuUnavailable, uploadColumn, validityAt, widthFor} from './columns.js';
import {type Pass, splitPasses} from './passes.js';
import {Programs} from './programs.js';
import {readWords} from './readback.js';
import {shaderFor} from './shader.js';
import {testValues} from './tests.js';
import {TextureCache} from './texture-cache.js';

const handleOf = (texture: Texture): WebGLTexture => (texture as WEBGLTexture).handle;

interface Run {
  table: Table;
  analysis?: Analysis;
  onSubmit?: (bitmap: Texture) => void;
  /** Outputs that no later pass has read yet. */
  bitmaps: Set<Texture>;
}

/** Runs plans on one device. What it holds there is freed with the device. */
export class GpuFilter {
  readonly #columns = new TextureCache<Reader>(256 << 20, 1024);
  readonly #programs: Programs;
  readonly #framebuffer: WebGLFramebuffer;
  #uploads = 0;

  constructor(readonly device: WebGLDevice) {
    this.#programs = new Programs(device.gl);
    this.#framebuffer = device.gl.createFramebuffer();
  }

  /**
   * Runs may overlap, each with its own result. `bitmapOf` gives the texture that a selection was read from.
   * If a pass is needed, `onSubmit` is lent that texture at once, until the run ends.
   */
  async run(plan: Plan, table: Table, analysis?: Analysis, onSubmit?: Run['onSubmit']): Promise<Selection> {
    const started = performance.now();
    const {root} = plan;
    const {numRows} = table;
    const selection =
      root.kind === 'constant' || numRows === 0
        ? Selection.all(numRows).within(0, root.kind === 'constant' && root.keep ? numRows : 0)
        : await this.#select(plan, {table, analysis, onSubmit, bitmaps: new Set()});
    analysis?.set(root, {rows: selection.count, ms: performance.now() - started});
    return selection;
  }

  async #select(plan: Plan, run: Run): Promise<Selection> {
    const {device} = this;
    const {numRows} = run.table;
    try {
      const {bitmap, words, uploaded} = this.#submit(plan, run);
      run.onSubmit?.(bitmap);
      const selection = new Selection(await words, numRows);
      // A texture that found no memory reads as zeros, which would pass for an answer.
      if (uploaded && device.gl.getError() === device.gl.OUT_OF_MEMORY) throw new GpuUnavailable('it is out of memory');
      run.bitmaps.delete(bitmap);
      keepBitmap(device, selection, bitmap);
      return selection;
    } catch (error) {
      throw device.isLost ? new GpuUnavailable('the WebGL context was lost') : error;
    } finally {
      for (const bitmap of run.bitmaps) bitmap.destroy();
    }
  }

  #submit(plan: Plan, run: Run): {bitmap: Texture; words: Promise<Int32Array>; uploaded: boolean} {
    const {device} = this;
    const {gl} = device;
    const uploadsBefore = this.#uploads;
    device.pushState();
    try {
      gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffer);
      gl.bindVertexArray(null);
      for (const feature of [gl.BLEND, gl.DEPTH_TEST, gl.SCISSOR_TEST, gl.CULL_FACE]) gl.disable(feature);
      const render = (pass: Pass): Texture => this.#render(pass, run);
      const bitmap = render(splitPasses(plan.root, render));
      const words = readWords(device, bitmap, wordsFor(run.table.numRows));
      return {bitmap, words, uploaded: this.#uploads > uploadsBefore};
    } finally {
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, null, 0);
      device.popState();
      this.#columns.trim();
    }
  }

  #column(input: Input, {table, analysis}: Run): {reader: Reader; texture: Texture} {
    const started = performance.now();
    const reader = readerFor(input, table);
    let texture = this.#columns.get(reader);
    const bytes = texture ? 0 : bytesOf(reader);
    if (!texture) {
      texture = uploadColumn(this.device, reader);
      this.#columns.set(reader, texture, texture.width * texture.height * 16);
      this.#uploads++;
    }
    if (!analysis?.has(input)) analysis?.set(input, {rows: reader.length, bytes, ms: performance.now() - started});
    return {reader, texture};
  }

  #render(pass: Pass, run: Run): Texture {
    const {device} = this;
    const {gl} = device;
    const {numRows} = run.table;
    const shader = shaderFor(pass);
    const {handle, uniform} = this.#programs.get(shader);
    const columns = shader.inputs.map(input => this.#column(input, run));

    const tableWords: number[] = [];
    const args = new Uint32Array(4 * (shader.tests.length || 1));
    const flags = new Uint32Array(args.length / 2);
    shader.tests.forEach((test, i) => {
      const values = testValues(test, run.table, tableWords);
      args.set(values.args ?? [], i * 4);
      flags.set([values.flip ? ~0 : 0, values.keepNulls ? ~0 : 0], i * 2);
    });
    const tables = uploadWords(device, tableWords);
    const output = createWords(device, wordsFor(numRows));
    run.bitmaps.add(output);

    gl.useProgram(handle);
    const samplers: [string, Texture][] = [
      ['tables', tables],
      ...columns.map(({texture}, i): [string, Texture] => [`input${i}`, texture]),
      ...shader.bitmaps.map((texture, i): [string, Texture] => [`bitmap${i}`, texture])
    ];
    samplers.forEach(([name, texture], unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, handleOf(texture));
      gl.bindSampler(unit, null);
      gl.uniform1i(uniform(name), unit);
    });
    const width = widthFor(device, numRows);
    const validity = columns.map(({reader}) => validityAt(reader, width));
    if (validity.length > 0) gl.uniform1iv(uniform('validity'), validity);
    gl.uniform1i(uniform('columnShift'), Math.log2(width));
    gl.uniform1i(uniform('words'), wordsFor(numRows));
    gl.uniform4uiv(uniform('args'), args);
    gl.uniform2uiv(uniform('flags'), flags);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, handleOf(output), 0);
    gl.viewport(0, 0, output.width, output.height);
    gl.drawArrays(gl.TRIANGLES, 0, 3);

    for (const texture of [tables, ...shader.bitmaps]) {
      texture.destroy();
      run.bitmaps.delete(texture);
    }
    return output;
  }
}
