import {WORDS_GLSL} from '../gpu/bitmap.js';
import {CLIP_TYPES} from './clip.js';
import {NO_POSITION} from './fixed-point.js';

const BLOCK = `layout(std140) uniform pointsUniforms {
  vec4 clipOrigin;
  vec4 clipPerX;
  vec4 clipPerY;
  highp uvec2 origin;
  vec2 sizes;
  float opacity;
  highp int testBits;
} points;`;

export const pointUniforms = {
  name: 'points',
  vs: BLOCK,
  uniformTypes: {
    ...CLIP_TYPES,
    origin: 'vec2<u32>',
    sizes: 'vec2<f32>',
    opacity: 'f32',
    testBits: 'i32'
  }
} as const;

export const vs = `#version 300 es
precision highp int;
in uvec2 positions;
in uint colorCodes;
in uint sizeCodes;
uniform highp usampler2D bitmap;
uniform sampler2D palette;
flat out vec4 color;
flat out float diameter;
${WORDS_GLSL}

// Subtracted as integers, so that only the small difference is rounded to a float.
float fromOrigin(uint position, uint origin) {
  return position >= origin ? float(position - origin) : -float(origin - position);
}

void main() {
  bool hidden = positions.x == ${NO_POSITION}u;
  if (points.testBits != 0) hidden = hidden || (wordAt(bitmap, gl_VertexID >> 5) >> (gl_VertexID & 31) & 1u) == 0u;
  if (hidden) {
    gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
    gl_PointSize = 1.0;
    return;
  }
  gl_Position = points.clipOrigin
    + points.clipPerX * fromOrigin(positions.x, points.origin.x)
    + points.clipPerY * fromOrigin(positions.y, points.origin.y);
  diameter = mix(points.sizes.x, points.sizes.y, float(sizeCodes) / 255.0);
  gl_PointSize = diameter;
  color = texelFetch(palette, ivec2(colorCodes, 0), 0);
  color.a *= points.opacity;
}`;

export const fs = `#version 300 es
precision highp float;
flat in vec4 color;
flat in float diameter;
out vec4 fragColor;

void main() {
  float inside = (0.5 - distance(gl_PointCoord, vec2(0.5))) * diameter;
  fragColor = vec4(color.rgb, color.a * clamp(inside + 0.5, 0.0, 1.0));
}`;
