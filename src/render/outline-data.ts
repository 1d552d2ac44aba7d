/** What the built-in outline draws, on the world square. Each part loads when a zoom first calls for it. */
import type {Box} from '../geometry/measures.js';
import {WORLD} from '../layers/fixed-point.js';
import {placeOfDegrees} from '../layers/mercator.js';
import {once} from '../types/on-demand.js';

/** Lines or rings, each as x and y in turn, and the box around them. */
export interface Trace {
  runs: number[][];
  box: Box;
}

export interface Place {
  name: string;
  place: number[];
}

/** As in scripts/atlas.py. */
const STEPS_PER_DEGREE = 200;
/** Borders and lakes are gathered in squares of this side, so that those out of view are not painted. */
const TILE = WORLD / 32;

function traceOf(runs: number[][]): Trace {
  const box: Box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const run of runs) {
    for (let i = 0; i < run.length; i++) {
      box[i % 2] = Math.min(box[i % 2], run[i]);
      box[2 + (i % 2)] = Math.max(box[2 + (i % 2)], run[i]);
    }
  }
  return {runs, box};
}

/** Google's encoded polyline format, with longitude first. */
function decode(text: string): number[][] {
  const places: number[][] = [];
  const steps = [0, 0];
  let [value, shift, axis] = [0, 0, 0];
  for (let i = 0; i < text.length; i++) {
    const chunk = text.charCodeAt(i) - 63;
    value |= (chunk & 31) << shift;
    shift += 5;
    if (chunk >= 32) continue;
    steps[axis] += value & 1 ? ~(value >> 1) : value >> 1;
    if (axis === 1) places.push(placeOfDegrees(steps.map(each => each / STEPS_PER_DEGREE)));
    [value, shift, axis] = [0, 0, 1 - axis];
  }
  return places;
}

function tiled(lines: string): Trace[] {
  const tiles = new Map<string, number[][]>();
  for (const run of lines.split(' ').map(line => decode(line).flat())) {
    const tile = `${Math.floor(run[0] / TILE)} ${Math.floor(run[1] / TILE)}`;
    tiles.set(tile, [...(tiles.get(tile) ?? []), run]);
  }
  return [...tiles.values()].map(traceOf);
}

/** d3 cuts the countries at the antimeridian, and closes Antarctica round the pole. */
async function countries(atlas: Promise<{default: unknown}>): Promise<Trace[]> {
  const [{geoMercator, geoPath}, {feature}, loaded] = await Promise.all([
    import('d3-geo'),
    import('topojson-client'),
    atlas
  ]);
  const topology = loaded.default as Parameters<typeof feature>[0];
  const all = feature(topology, topology.objects.countries);
  const projection = geoMercator()
    .scale(WORLD / (2 * Math.PI))
    .translate([WORLD / 2, WORLD / 2])
    .precision(0);
  return ('features' in all ? all.features : []).map(country => {
    const runs: number[][] = [];
    const lineTo = (x: number, y: number): void => void runs[runs.length - 1].push(x, WORLD - y);
    const moveTo = (x: number, y: number): void => void runs.push([x, WORLD - y]);
    const closePath = (): void => void runs[runs.length - 1].push(...runs[runs.length - 1].slice(0, 2));
    geoPath(projection, {moveTo, lineTo, closePath, beginPath() {}, arc() {}})(country);
    return traceOf(runs);
  });
}

/** From the bottom up. Each is drawn from the first of its `zooms` until the second. */
export const OUTLINE_PARTS = [
  {kind: 'land', zooms: [-Infinity, 2.5], load: once(() => countries(import('world-atlas/countries-110m.json')))},
  {kind: 'land', zooms: [2.5, Infinity], load: once(() => countries(import('world-atlas/countries-50m.json')))},
  {
    kind: 'borders',
    zooms: [2.5, Infinity],
    load: once(async () => tiled((await import('./atlas/water-and-states.js')).BORDERS))
  },
  {
    kind: 'borders',
    zooms: [4.5, Infinity],
    load: once(async () => tiled((await import('./atlas/provinces.js')).BORDERS))
  },
  {
    kind: 'lakes',
    zooms: [2.5, Infinity],
    load: once(async () => tiled((await import('./atlas/water-and-states.js')).LAKES))
  }
] as const;

/** The most important first. */
export const loadPlaces = once(async (): Promise<Place[]> => {
  const {NAMES, POSITIONS} = await import('./atlas/places.js');
  const places = decode(POSITIONS);
  return NAMES.split('|').map((name, i) => ({name, place: places[i]}));
});
