import type {Texture} from '@luma.gl/core';
import type {WEBGLTexture, WebGLDevice} from '@luma.gl/core/webgl';
import type {Table} from '../columns/table.js';
import type {Analysis, Input, Plan} from '../plan/nodes.js';
import {Selection, wordsFor} from '../selection/selection.js';
import {createWords, keepBitmap, uploadWords} from './bitmap.js';
import {ColumnTextures} from './column-textures.js';
import {GpuUnavailable, validityAt, widthFor} from './columns.js';
import {leafValues} from './leaves.js';
import {Programs} from './programs.js';
import {readWords} from './readback.js';
import {SEAL, type Shader, shadersFor} from './shader.js';

const handleOf = (texture: Texture): WebGLTexture => (texture as WEBGLTexture).handle;

function inputsIn(plan: Plan): Input[] {
  return [...new Map(shadersFor(plan).flatMap(({inputs}) => inputs.map(input => [input.key, input]))).values()];
}

interface Run {
  table: Table;
  analysis?: Analysis;
  onSubmit?: (bitmap: Texture) => void;
  /** Outputs that no later pass has read yet, by their pass. */
  bitmaps: Map<number, Texture>;
}

/** Runs plans on one device. What it holds there is freed with the device. */
export class GpuFilter {
  readonly #columns: ColumnTextures;
  readonly #programs: Programs;
  readonly #framebuffer: WebGLFramebuffer;

  constructor(readonly device: WebGLDevice) {
    this.#columns = new ColumnTextures(device);
    this.#programs = new Programs(device);
    this.#framebuffer = device.gl.createFramebuffer();
  }

  /** Whether a run of `plan` would compile nothing. */
  isCompiled(plan: Plan): boolean {
    return plan.root.kind === 'constant' || shadersFor(plan).every(shader => this.#programs.has(shader));
  }

  /** Does the uploads of a run beforehand, and yields wherever it may be paused. */
  *upload(plan: Plan, table: Table, analysis?: Analysis): Generator<void, void> {
    if (table.numRows === 0) return;
    const inputs = inputsIn(plan);
    this.#columns.checkSize(inputs, table);
    for (const input of inputs) yield* this.#columns.load(input, table, analysis);
  }

  /**
   * Runs may overlap, each with its own result. `bitmapOf` gives the texture that a selection was read from.
   * `onSubmit` gets that texture before the readback, and may use it until the run ends. With it, compiling blocks.
   */
  async run(plan: Plan, table: Table, analysis?: Analysis, onSubmit?: Run['onSubmit']): Promise<Selection> {
    const started = performance.now();
    const {root} = plan;
    const {numRows} = table;
    const selection =
      root.kind === 'constant' || numRows === 0
        ? Selection.all(numRows).within(0, root.kind === 'constant' && root.keep ? numRows : 0)
        : await this.#select(plan, {table, analysis, onSubmit, bitmaps: new Map()});
    analysis?.set(root, {rows: selection.count, ms: performance.now() - started});
    return selection;
  }

  async #select(plan: Plan, run: Run): Promise<Selection> {
    const {device} = this;
    const {numRows} = run.table;
    const shaders = shadersFor(plan);
    try {
      this.#columns.checkSize(inputsIn(plan), run.table);
      if (!run.onSubmit && !this.isCompiled(plan)) await this.#programs.compile(shaders);
      const {failures} = this.#columns;
      const {bitmap, words} = this.#submit(shaders, run);
      run.onSubmit?.(bitmap);
      const sealed = await words;
      this.#columns.check(sealed.at(-1) === SEAL, failures);
      const selection = new Selection(sealed.subarray(0, -1), numRows);
      run.bitmaps.clear();
      keepBitmap(device, selection, bitmap);
      return selection;
    } catch (error) {
      throw device.isLost ? new GpuUnavailable('the WebGL context was lost') : error;
    } finally {
      for (const bitmap of run.bitmaps.values()) bitmap.destroy();
    }
  }

  #submit(shaders: readonly Shader[], run: Run): {bitmap: Texture; words: Promise<Int32Array>} {
    const {device} = this;
    const {gl} = device;
    device.pushState();
    try {
      gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffer);
      gl.bindVertexArray(null);
      for (const feature of [gl.BLEND, gl.DEPTH_TEST, gl.SCISSOR_TEST, gl.CULL_FACE]) gl.disable(feature);
      for (const [pass, shader] of shaders.entries()) run.bitmaps.set(pass, this.#render(shader, run));
      const [bitmap] = run.bitmaps.values();
      return {bitmap, words: readWords(device, bitmap, wordsFor(run.table.numRows) + 1)};
    } finally {
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, null, 0);
      device.popState();
      this.#columns.trim();
    }
  }

  #render(shader: Shader, run: Run): Texture {
    const {device} = this;
    const {gl} = device;
    const {numRows} = run.table;
    const program = this.#programs.get(shader);
    const bitmaps = shader.bitmaps.map(pass => run.bitmaps.get(pass) as Texture);
    const columns = shader.inputs.map(input => this.#columns.get(input, run.table, run.analysis));

    const tableWords = [SEAL];
    const args = new Uint32Array(4 * (shader.leaves.length || 1));
    const flags = new Uint32Array(args.length / 2);
    shader.leaves.forEach((leaf, i) => {
      const values = leafValues(leaf, run.table, tableWords);
      args.set(values.args ?? [], i * 4);
      flags.set([values.flip ? ~0 : 0, values.keepNulls ? ~0 : 0], i * 2);
    });
    const tables = uploadWords(device, tableWords);
    const output = createWords(device, wordsFor(numRows) + 1);

    gl.useProgram(program.handle);
    const samplers: [string, Texture][] = [
      ['tables', tables],
      ...columns.map(({texture}, i): [string, Texture] => [`input${i}`, texture]),
      ...bitmaps.map((texture, i): [string, Texture] => [`bitmap${i}`, texture])
    ];
    samplers.forEach(([name, texture], unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, handleOf(texture));
      gl.bindSampler(unit, null);
      gl.uniform1i(program.uniform(name), unit);
    });
    const width = widthFor(device, numRows);
    const validity = columns.map(({reader}) => validityAt(reader, width));
    if (validity.length > 0) gl.uniform1iv(program.uniform('validity'), validity);
    gl.uniform1i(program.uniform('columnShift'), Math.log2(width));
    gl.uniform1i(program.uniform('words'), wordsFor(numRows));
    gl.uniform4uiv(program.uniform('args'), args);
    gl.uniform2uiv(program.uniform('flags'), flags);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, handleOf(output), 0);
    gl.viewport(0, 0, output.width, output.height);
    gl.drawArrays(gl.TRIANGLES, 0, 3);

    for (const texture of [tables, ...bitmaps]) texture.destroy();
    for (const pass of shader.bitmaps) run.bitmaps.delete(pass);
    return output;
  }
}
