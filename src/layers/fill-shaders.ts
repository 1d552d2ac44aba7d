import {CLIP_TYPES} from './clip.js';

export const fillUniforms = {
  name: 'fill',
  vs: `layout(std140) uniform fillUniforms {
  vec4 clipOrigin;
  vec4 clipPerX;
  vec4 clipPerY;
  vec2 origin;
  float opacity;
} fill;`,
  uniformTypes: {...CLIP_TYPES, origin: 'vec2<f32>', opacity: 'f32'}
} as const;

// A shape has one colour, but `color` must not be `flat`. For lines and triangles with a flat varying, ANGLE rewrites
// the index buffer at every draw on Metal, and adds a geometry shader on Direct3D 11. Points are exempt.
export const vs = `#version 300 es
in vec4 positions;
in vec4 colors;
in float rowIndexes;
out vec4 color;

void main() {
  vec2 offset = (positions.xy - fill.origin) + positions.zw;
  gl_Position = fill.clipOrigin + fill.clipPerX * offset.x + fill.clipPerY * offset.y;
  color = vec4(colors.rgb, colors.a * fill.opacity);
}`;

export const fs = `#version 300 es
precision highp float;
in vec4 color;
out vec4 fragColor;

void main() {
  fragColor = color;
}`;
