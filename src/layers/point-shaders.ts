/** The shaders of round points: sprites for PointLayer, and squares on the ground for DiscLayer. */
import {WORDS_GLSL} from '../gpu/bitmap.js';
import {CLIP_TYPES} from './clip.js';
import {NO_POSITION, STEPS} from './fixed-point.js';

/** `fill` and `stroke` with a negative alpha stand for the row's own colour. Lengths are in device pixels. */
const BLOCK = `layout(std140) uniform pointsUniforms {
  highp vec4 clipOrigin;
  highp vec4 clipPerX;
  highp vec4 clipPerY;
  highp vec4 fill;
  highp vec4 stroke;
  highp uvec2 origin;
  highp vec2 sizes;
  highp float minSize;
  highp float opacity;
  highp float strokeWidth;
  highp float strokeFrom;
  highp int testBits;
  highp int hasOwnColors;
} points;`;

export const pointUniforms = {
  name: 'points',
  vs: BLOCK,
  fs: BLOCK,
  uniformTypes: {
    ...CLIP_TYPES,
    fill: 'vec4<f32>',
    stroke: 'vec4<f32>',
    origin: 'vec2<u32>',
    sizes: 'vec2<f32>',
    minSize: 'f32',
    opacity: 'f32',
    strokeWidth: 'f32',
    strokeFrom: 'f32',
    testBits: 'i32',
    hasOwnColors: 'i32'
  }
} as const;

/** `place` is GLSL that sets `diameter`, and may move `offset`, which is in steps from the origin. */
const vertexShader = (row: string, declarations: string, place: string): string => `#version 300 es
precision highp int;
in uvec2 positions;
in uint colorCodes;
uniform highp usampler2D bitmap;
uniform sampler2D palette;
flat out vec4 color;
flat out float diameter;
${declarations}
${WORDS_GLSL}

// Subtracted as integers, so that only the small difference is rounded to a float.
float fromOrigin(uint position, uint origin) {
  return position >= origin ? float(position - origin) : -float(origin - position);
}

void main() {
  bool hidden = positions.x == ${NO_POSITION}u;
  if (points.testBits != 0) hidden = hidden || (wordAt(bitmap, ${row} >> 5) >> (${row} & 31) & 1u) == 0u;
  if (hidden) {
    gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
    gl_PointSize = 1.0;
    return;
  }
  vec2 offset = vec2(fromOrigin(positions.x, points.origin.x), fromOrigin(positions.y, points.origin.y));
  ${place}
  gl_Position = points.clipOrigin + points.clipPerX * offset.x + points.clipPerY * offset.y;
  if (points.hasOwnColors != 0) color = vec4(uvec4(colorCodes) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
  else color = texelFetch(palette, ivec2(colorCodes, 0), 0);
}`;

const fragmentShader = (declarations: string, corner: string): string => `#version 300 es
precision highp float;
flat in vec4 color;
flat in float diameter;
${declarations}
out vec4 fragColor;

void main() {
  float inside = (0.5 - distance(${corner}, vec2(0.5))) * diameter;
  vec4 paint = color;
  if (points.strokeWidth > 0.0) {
    vec4 fill = points.fill.a < 0.0 ? color : points.fill;
    vec4 stroke = points.stroke.a < 0.0 ? color : points.stroke;
    float ring = clamp(points.strokeWidth - inside + 0.5, 0.0, 1.0) * min(points.strokeWidth, 1.0);
    float over = stroke.a * ring * smoothstep(points.strokeFrom, 2.0 * points.strokeFrom + 0.01, diameter);
    float alpha = over + fill.a * (1.0 - over);
    paint = vec4(mix(fill.rgb, stroke.rgb, over / max(alpha, 1e-4)), alpha);
  }
  fragColor = vec4(paint.rgb, paint.a * points.opacity * clamp(inside + 0.5, 0.0, 1.0));
}`;

export const SPRITE_SHADERS = {
  vs: vertexShader(
    'gl_VertexID',
    'in uint sizeCodes;',
    `diameter = max(points.minSize, mix(points.sizes.x, points.sizes.y, float(sizeCodes) / 255.0));
  gl_PointSize = diameter;`
  ),
  fs: fragmentShader('', 'gl_PointCoord')
};

/** `sizes` has the pixels in a meter at the equator, and the pixels in a step. Mercator stretches a meter by a cosh. */
export const DISC_SHADERS = {
  vs: vertexShader(
    'gl_InstanceID',
    'in float meters;\nout vec2 corner;',
    `float stretch = cosh((float(positions.y) / ${STEPS}.0 - 0.5) * 6.2831853);
  diameter = max(points.minSize, meters * stretch * points.sizes.x);
  corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  offset += (corner - 0.5) * diameter / points.sizes.y;`
  ),
  fs: fragmentShader('in vec2 corner;', 'corner')
};
