import {WhereError} from '../predicate/diagnostics.js';
import {GpuUnavailable} from './columns.js';
import type {Shader} from './shader.js';

const MAX_PROGRAMS = 64;

const COVER_VIEWPORT = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0); }`;

export interface Program {
  handle: WebGLProgram;
  uniform(name: string): WebGLUniformLocation | null;
}

function link(gl: WebGL2RenderingContext, {source, tests}: Shader): Program {
  const handle = gl.createProgram();
  const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map(stage => {
    const shader = gl.createShader(stage);
    if (!shader) throw new GpuUnavailable('the WebGL context was lost');
    gl.shaderSource(shader, stage === gl.VERTEX_SHADER ? COVER_VIEWPORT : source);
    gl.compileShader(shader);
    gl.attachShader(handle, shader);
    return shader;
  });
  gl.linkProgram(handle);
  const linked = gl.getProgramParameter(handle, gl.LINK_STATUS);
  const log = linked ? '' : gl.getShaderInfoLog(shaders[1]) || gl.getProgramInfoLog(handle) || '';
  for (const shader of shaders) gl.deleteShader(shader);
  if (!linked) {
    gl.deleteProgram(handle);
    if (gl.isContextLost()) throw new GpuUnavailable('the WebGL context was lost');
    const reason = log.split('\n')[0].replace(/^ERROR: \d+:\d+: /, '');
    if (!tests.some(test => test.kind === 'glsl')) throw new GpuUnavailable(`the driver refused the shader: ${reason}`);
    const rule = 'It must be one boolean expression over its columns, which are floats (write 1.0, not 1) or bools.';
    throw new WhereError('syntax', `The GLSL predicate does not compile: ${reason}. ${rule}`);
  }
  const locations = new Map<string, WebGLUniformLocation | null>();
  return {
    handle,
    uniform(name) {
      if (!locations.has(name)) locations.set(name, gl.getUniformLocation(handle, name));
      return locations.get(name) ?? null;
    }
  };
}

/** The most recently used programs, by their source. */
export class Programs {
  readonly #bySource = new Map<string, Program>();

  constructor(private readonly gl: WebGL2RenderingContext) {}

  get(shader: Shader): Program {
    const program = this.#bySource.get(shader.source) ?? link(this.gl, shader);
    this.#bySource.delete(shader.source);
    this.#bySource.set(shader.source, program);
    for (const [source, oldest] of this.#bySource) {
      if (this.#bySource.size <= MAX_PROGRAMS) break;
      this.gl.deleteProgram(oldest.handle);
      this.#bySource.delete(source);
    }
    return program;
  }
}
