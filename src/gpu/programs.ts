import type {WebGLDevice} from '@luma.gl/core/webgl';
import {WhereError} from '../predicate/diagnostics.js';
import {GpuUnavailable} from './columns.js';
import {finished} from './readback.js';
import type {Shader} from './shader.js';

const MAX_PROGRAMS = 64;
const POLL_MS = 2;

const COVER_VIEWPORT = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0); }`;

/** Starts to compile on construction. Any WebGL query about it blocks until the compile has finished. */
class Program {
  readonly handle: WebGLProgram;
  isLinked = false;
  readonly #shaders: WebGLShader[];
  readonly #locations = new Map<string, WebGLUniformLocation | null>();

  constructor(
    private readonly gl: WebGL2RenderingContext,
    source: string
  ) {
    this.handle = gl.createProgram();
    this.#shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map(stage => {
      const shader = gl.createShader(stage);
      if (!shader) throw new GpuUnavailable('the WebGL context was lost');
      gl.shaderSource(shader, stage === gl.VERTEX_SHADER ? COVER_VIEWPORT : source);
      gl.compileShader(shader);
      gl.attachShader(this.handle, shader);
      return shader;
    });
    gl.linkProgram(this.handle);
  }

  /** Why it does not link, if it does not. */
  fault(): string | undefined {
    const {gl, handle} = this;
    this.isLinked ||= gl.getProgramParameter(handle, gl.LINK_STATUS);
    if (this.isLinked) return undefined;
    const log = gl.getShaderInfoLog(this.#shaders[1]) || gl.getProgramInfoLog(handle) || '';
    return log.split('\n')[0].replace(/^ERROR: \d+:\d+: /, '');
  }

  uniform(name: string): WebGLUniformLocation | null {
    if (!this.#locations.has(name)) this.#locations.set(name, this.gl.getUniformLocation(this.handle, name));
    return this.#locations.get(name) ?? null;
  }

  destroy(): void {
    for (const shader of this.#shaders) this.gl.deleteShader(shader);
    this.gl.deleteProgram(this.handle);
  }
}

/** The most recently used programs, by their source. */
export class Programs {
  readonly #bySource = new Map<string, Program>();

  constructor(private readonly device: WebGLDevice) {}

  has({source}: Shader): boolean {
    return this.#bySource.get(source)?.isLinked === true;
  }

  /** Resolves when `get` will not block for any of them. */
  async compile(shaders: readonly Shader[]): Promise<void> {
    const {device} = this;
    const {gl} = device;
    for (const shader of shaders) this.#start(shader);
    await finished(device);
    // With this extension the driver goes on past a link that is under way, so the fence proves nothing.
    const parallel = gl.getExtension('KHR_parallel_shader_compile');
    const isLinking = ({source}: Shader): boolean => {
      const program = this.#bySource.get(source);
      return !!parallel && !!program && !gl.getProgramParameter(program.handle, parallel.COMPLETION_STATUS_KHR);
    };
    while (!device.isLost && shaders.some(isLinking)) await new Promise(resolve => setTimeout(resolve, POLL_MS));
  }

  get(shader: Shader): Program {
    const program = this.#start(shader);
    const reason = program.fault();
    if (reason === undefined) return program;
    if (!shader.hasUserCode) throw new GpuUnavailable(`the driver refused the shader: ${reason}`);
    const rule = 'It must be one boolean expression over its columns, which are floats (write 1.0, not 1) or bools.';
    throw new WhereError('syntax', `The GLSL predicate does not compile: ${reason}. ${rule}`);
  }

  #start({source}: Shader): Program {
    const program = this.#bySource.get(source) ?? new Program(this.device.gl, source);
    this.#bySource.delete(source);
    this.#bySource.set(source, program);
    for (const [key, oldest] of this.#bySource) {
      if (this.#bySource.size <= MAX_PROGRAMS) break;
      oldest.destroy();
      this.#bySource.delete(key);
    }
    return program;
  }
}
