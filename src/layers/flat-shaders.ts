/** Shaders for SolidPolygonLayer's attributes on a flat map. Its own also project, extrude, light and pick. */
import {CLIP_TYPES} from './clip.js';

export const flatUniforms = {
  name: 'plane',
  vs: `layout(std140) uniform planeUniforms {
  vec4 clipOrigin;
  vec4 clipPerX;
  vec4 clipPerY;
  vec2 origin;
} plane;`,
  uniformTypes: {...CLIP_TYPES, origin: 'vec2<f32>'}
} as const;

export const vs = `#version 300 es
in vec3 vertexPositions;
in vec3 vertexPositions64Low;
in vec4 fillColors;
in float rowIndexes;
flat out vec4 color;

void main() {
  vec2 offset = (vertexPositions.xy - plane.origin) + vertexPositions64Low.xy;
  gl_Position = plane.clipOrigin + plane.clipPerX * offset.x + plane.clipPerY * offset.y;
  color = vec4(fillColors.rgb, fillColors.a * layer.opacity);
}`;

export const fs = `#version 300 es
precision highp float;
flat in vec4 color;
out vec4 fragColor;

void main() {
  fragColor = color;
}`;
